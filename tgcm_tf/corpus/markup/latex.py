"""The LaTeX reader, on pylatexenc's parser. Macros are not expanded, and `\\input` is not followed."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import dropwhile, pairwise
from typing import Any

from pylatexenc import latexwalker as tex
from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.macrospec import std_macro

from tgcm_tf.corpus.markup.document import CODE, IGNORE_COMMENT, Block, Document, Run, Skipped, paragraph_of
from tgcm_tf.corpus.markup.source import Source
from tgcm_tf.errors import InputError

_HEADINGS = "part chapter section subsection subsubsection paragraph subparagraph".split()
_ASIDES = "footnote caption title".split()
_STYLES = "emph textbf textit textsc textsf textrm textsl underline mbox href".split()
_CODE = "texttt url code path".split()
_REFERENCES = "ref eqref pageref autoref cref Cref citet textcite".split()
_NOT_SHOWN = """cite citep parencite autocite label index includegraphics input include vspace hspace author date
    usepackage documentclass bibliography bibliographystyle""".split()
_LISTS = "itemize", "enumerate", "description"
_NOT_PROSE = re.compile(
    r"(?:equation|align|alignat|gather|multline|eqnarray|displaymath|tabular|tabularx|longtable|array|tikzpicture"
    r"|algorithmic|thebibliography)\*?"
)
# Their content need not be valid LaTeX, so the parser must not see it.
_VERBATIM = re.compile(r"(\\begin\{(lstlisting|minted|Verbatim|alltt|comment)\})(.*?)(?=\\end\{\2\})", re.DOTALL)
_ADDRESS = re.compile(r"(?<=\\url\{)[^{}]*|(?<=\\href\{)[^{}]*")
_SECTION = re.compile(r"^\\(?:chapter|(?:sub)*section)\b", re.MULTILINE)
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n\s*")


def read_latex(source: Source) -> Document:
    text = _VERBATIM.sub(lambda found: found[1] + re.sub(".", " ", found[3]), source.text)
    text = _ADDRESS.sub(lambda found: re.sub("[%$]", "_", found[0]), text)
    body = re.search(r"(?m)^[^%\n]*?\\begin\{document\}", text)
    reader, start = _Reader(source.name, text), body.end() if body else 0
    end = last if (last := text.rfind(r"\end{document}")) >= start else len(text)
    if reader.parse(start, end):  # it failed, so parse by section, and lose only those with an error
        cuts = [start, *(found.start() for found in _SECTION.finditer(text, start, end)), end]
        for section in pairwise(cuts):
            reader.blocks += filter(None, [reader.parse(*section)])
    return Document(source.name, reader.blocks)


@cache
def _macros() -> Any:
    """pylatexenc's macro table, with the arguments of the macros that this reader handles itself."""
    known = dict.fromkeys((*_HEADINGS, *_ASIDES, *_STYLES, *_CODE, *_REFERENCES, *_NOT_SHOWN), "*[[{")
    context = tex.get_default_latex_context_db()
    macros = [std_macro(name, arguments) for name, arguments in (known | {"href": "{{"}).items()]
    context.add_context_category("prose", macros=macros, prepend=True)
    return context


class _Reader:
    """Collects blocks during a walk over the nodes."""

    def __init__(self, name: str, text: str) -> None:
        self.blocks: list[Block] = []
        self._name, self._source, self._ends = name, text, [end.end() for end in re.finditer("\n", text)]
        self._plain = LatexNodes2Text(math_mode="verbatim", strict_latex_spaces="based-on-source")
        self._runs: list[Run] = []
        self._asides: list[Any] = []  # such as footnotes, which are read after their paragraph
        self._fields: dict[str, Any] = {}
        self._offset, self._first_line, self._ignore = 0, 0, False

    def parse(self, start: int, end: int) -> InputError | None:
        """Reads a part of the source, or returns the reason why it cannot."""
        self._offset, walker = start, tex.LatexWalker(self._source[start:end], _macros(), tolerant_parsing=False)
        try:
            nodes = walker.get_latex_nodes()[0]
        except (tex.LatexWalkerError, RecursionError) as error:
            cause = getattr(error, "msg", None) or "it ends too soon, or is nested too deeply"
            line = self._line(getattr(error, "pos", None) or 0)
            return InputError(
                f"{self._name}, line {line}: not valid LaTeX ({cause[:100]}), so its section is not read."
            )
        self._read(nodes)
        return None

    def _line(self, position: int) -> int:
        return bisect_right(self._ends, self._offset + position) + 1

    def _read(self, nodes: Iterable[Any], **fields: Any) -> None:
        """Reads nodes that make paragraphs of their own, which get these fields."""
        self._end_paragraph()
        outer, self._fields = self._fields, self._fields | fields
        self._walk(nodes)
        self._end_paragraph()
        self._fields = outer

    def _walk(self, nodes: Iterable[Any]) -> None:
        for node in nodes:
            if isinstance(node, tex.LatexCharsNode):
                self._text(node.chars, node.pos)
            elif isinstance(node, tex.LatexCommentNode):
                self._ignore |= bool(IGNORE_COMMENT.search(node.comment))
                self._text(node.comment_post_space, node.pos)
            elif isinstance(node, tex.LatexGroupNode):
                self._walk(node.nodelist)
            elif isinstance(node, tex.LatexMacroNode):
                self._macro(node)
            elif isinstance(node, tex.LatexEnvironmentNode):
                self._environment(node)
            elif isinstance(node, tex.LatexMathNode) and node.displaytype == "display":
                self._skip()
            else:
                self._add(Run(self._plain.node_to_text(node), isinstance(node, tex.LatexMathNode)), node.pos)

    def _macro(self, node: Any) -> None:
        name, last = node.macroname, list(filter(None, getattr(node.nodeargd, "argnlist", None) or ()))[-1:]
        if name in _HEADINGS:
            self._read(last, aside=True, heading=True)
        elif name in _ASIDES:
            self._asides += last
        elif name in _STYLES:
            self._walk(last)
        elif name in ("item", "par"):
            self._end_paragraph()
            self._fields |= {"item_key": node.pos} if name == "item" else {}
        elif name in _CODE:
            self._add(Run(self._plain.nodelist_to_text(last), atomic=True), node.pos)
        elif name == "verb":
            self._add(Run(node.nodeargd.verbatim_text, atomic=True), node.pos)
        elif name in _REFERENCES:
            self._add(Run("#", atomic=True), node.pos)
        elif name in _NOT_SHOWN:
            if "cite" in name:  # so that no space is left before a stop
                self._runs = list(dropwhile(lambda run: run.text.isspace(), self._runs[::-1]))[::-1]
        else:
            self._add(Run(self._plain.node_to_text(node)), node.pos)
            self._text(node.macro_post_space, node.pos)

    def _environment(self, node: Any) -> None:
        name = node.environmentname
        if _NOT_PROSE.fullmatch(name) or not any(each.latex_verbatim().strip() for each in node.nodelist):
            self._skip()
            return
        self._end_paragraph()
        fields = {"list_key": node.pos} if name in _LISTS else {"aside": True} if name[:5] in ("figur", "table") else {}
        ignored, self._ignore = self._ignore or self._fields.get("ignored", False), False
        self._read(node.nodelist, ignored=ignored, **fields)

    def _skip(self) -> None:
        self._end_paragraph()
        self.blocks.append(Skipped(CODE))

    def _text(self, text: str, position: int) -> None:
        start = 0
        for gap in _PARAGRAPH_BREAK.finditer(text):
            self._add(Run(text[start : gap.start()]), position + start)
            self._end_paragraph()
            start = gap.end()
        self._add(Run(text[start:]), position + start)

    def _add(self, run: Run, position: int) -> None:
        self._runs.append(run)
        if not self._first_line and run.text.strip():
            self._first_line = self._line(position + len(run.text) - len(run.text.lstrip()))

    def _end_paragraph(self) -> None:
        runs, line, asides = self._runs, self._first_line, self._asides
        self._runs, self._first_line, self._asides = [], 0, []
        if line:
            fields, self._ignore = self._fields | ({"ignored": True} if self._ignore else {}), False
            self.blocks += paragraph_of(runs, f"{self._name}, line {line}", line, **fields)
        for aside in asides:
            self._read([aside], aside=True)
