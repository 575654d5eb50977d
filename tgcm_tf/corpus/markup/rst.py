"""The reStructuredText reader, on docutils' parser. It reads the prose inside Sphinx's directives too."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from tgcm_tf.corpus.markup.document import CODE, IGNORE_COMMENT, Block, Document, Run, Skipped, paragraph_of
from tgcm_tf.corpus.markup.source import Source
from tgcm_tf.errors import InputError

_DIRECTIVE = re.compile(r"\.\. +([\w:.+-]+?) ?::(.*)")
# Of the directives that docutils does not know, those that hold prose. Any other is counted as code.
_PROSE = re.compile(
    r"seealso|version\w+|deprecated|todo|only|ifconfig|glossary|tabs?|tab-\w+|dropdown|card|grid[\w-]*|option|envvar"
    r"|describe|confval|(?:\w+:)?(?:function|method|classmethod|decorator|attribute|property|data|exception)|\w+:class"
)
_ROLE = re.compile(r":[\w:.+-]+:`[~!]?([^`]*?)(?:\s*<[^`<>]*>)?`")
_ASIDES = nodes.table, nodes.footnote, nodes.citation, nodes.caption, nodes.field_list, nodes.term, nodes.line
_NEVER = 5  # a level of message above any that the parser gives


def read_rst(source: Source) -> Document:
    try:
        return Document(source.name, list(_Reader(source.name).blocks(source.text)))
    except RecursionError:
        raise InputError(f"{source.name}: is nested too deeply to read.") from None


class _Reader:
    def __init__(self, name: str, offset: int = 0) -> None:
        self._name, self._offset, self._line = name, offset, 1

    def blocks(self, text: str, ignored: bool = False) -> Iterator[Block]:
        """Parses a text into blocks. `include` and `raw` are off, so no other file is opened."""
        settings = frontend.get_default_settings(Parser)
        settings.file_insertion_enabled = settings.raw_enabled = False
        settings.report_level = settings.halt_level = _NEVER
        settings.syntax_highlight, settings.line_length_limit = "none", len(text) * 8
        # docutils would also end a line at these.
        Parser().parse(
            re.sub("[\x1c-\x1e\x85\u2028\u2029]", " ", text), tree := utils.new_document(self._name, settings)
        )
        return self._children(tree, False, ignored)

    def _children(self, parent: Any, aside: bool, ignored: bool) -> Iterator[Block]:
        after_comment = False
        for node in parent.children:
            yield from self._node(node, aside or isinstance(node, _ASIDES), ignored or after_comment)
            after_comment = isinstance(node, nodes.comment) and bool(IGNORE_COMMENT.match(node.astext()))

    def _node(self, node: Any, aside: bool, ignored: bool) -> Iterator[Block]:
        if isinstance(node, nodes.system_message):
            yield from self._unparsed(node, ignored)
        elif isinstance(node, nodes.Invisible | nodes.label):
            return
        elif isinstance(node, nodes.FixedTextElement):
            yield Skipped(CODE)
        elif isinstance(node, nodes.TextElement):
            heading = isinstance(node, nodes.title) and isinstance(node.parent, nodes.section)
            self._line = node.line - heading if node.line else self._line  # a title's line is that of its underline
            fields = {"aside": aside or not isinstance(node, nodes.paragraph), "ignored": ignored, "heading": heading}
            if isinstance(item := node.parent, nodes.list_item):
                fields |= {"list_key": item.parent, "item_key": item}
            line = self._offset + self._line
            yield from paragraph_of(list(_runs(node)), f"{self._name}, line {line}", line, **fields)
        else:
            yield from self._children(node, aside, ignored)

    def _unparsed(self, message: Any, ignored: bool) -> Iterator[Block]:
        """Reads the source that docutils could not parse, such as a Sphinx directive, from its error message."""
        line = self._offset + (message.get("line") or self._line)
        for block in message.findall(nodes.literal_block):
            first, _, body = block.astext().partition("\n")
            if not (directive := _DIRECTIVE.match(first)):
                if "table" in (cause := message[0].astext().partition("\n")[0]):
                    yield InputError(f"{self._name}, line {line}: not valid reStructuredText: {cause}")
            elif _PROSE.fullmatch(directive[1]) or directive[1] == "class":
                body = re.sub(r"(?m)^:[\w-]+:(?: .*)?$", "", textwrap.dedent(body))
                yield from _Reader(self._name, line).blocks(body, ignored)
            else:
                yield Skipped(CODE)


def _runs(node: Any) -> Iterator[Run]:
    for child in node.children:
        if isinstance(child, nodes.Text):
            yield Run(child.astext())
        elif isinstance(child, nodes.problematic):  # such as a role of Sphinx's
            yield Run(_ROLE.sub(r"\1", child.astext()), atomic=True)
        elif isinstance(child, nodes.literal | nodes.math):
            yield Run(child.astext(), atomic=True)
        elif not isinstance(child, nodes.footnote_reference | nodes.citation_reference):
            yield from _runs(child)
