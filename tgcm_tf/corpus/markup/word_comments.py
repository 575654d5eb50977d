"""Adding comments to the sentences of a Word file."""

import io
from collections.abc import Iterable
from copy import deepcopy
from itertools import accumulate
from typing import Any, NamedTuple

from docx.text.paragraph import Paragraph as WordParagraph
from docx.text.run import Run as WordRun

from tgcm_tf.corpus.markup.alignment import align
from tgcm_tf.corpus.markup.document import Paragraph
from tgcm_tf.corpus.markup.word import WordDocument
from tgcm_tf.corpus.markup.word_text import W

_KEEP_SPACES = "{http://www.w3.org/XML/1998/namespace}space"


class Comment(NamedTuple):
    """A remark on the sentences of a paragraph from `first` to `last`."""

    paragraph: Paragraph
    first: int
    last: int
    text: str


def with_comments(document: WordDocument, comments: Iterable[Comment], author: str) -> bytes:
    """The file with the comments added. One on a note, a header or a text box goes to the nearest paragraph."""
    package = document.package
    for paragraph, first, last, text in comments:
        element = package.element.body.add_p() if paragraph.element is None else paragraph.element
        owner = WordParagraph(element, package)
        shown = "".join(each.text or "" for each in _texts(element))
        ranges = align(paragraph.sentences, shown)
        if (start := ranges[first]) and (end := ranges[last]) and _is_in(paragraph.sentences[first], shown):
            runs = [WordRun(run, owner) for run in _isolated(element, start[0], end[1])]
        else:
            runs, text = owner.runs or [owner.add_run()], f'"{paragraph.sentences[first]}" {text}'
        package.add_comment(runs, text, author=author)
    package.save(file := io.BytesIO())
    return file.getvalue()


def _is_in(sentence: str, shown: str) -> bool:
    """Whether most of the sentence's words are in `shown`. A footnote may share a few with its paragraph."""
    words = sentence.split()
    return 4 * sum(word in shown for word in words) >= 3 * len(words)


def _texts(paragraph: Any) -> list[Any]:
    """A paragraph's `w:t` elements, without those of a text box."""
    return [each for each in paragraph.iter(f"{W}t") if next(each.iterancestors(f"{W}p")) is paragraph]


def _isolated(paragraph: Any, start: int, end: int) -> list[Any]:
    """The runs that hold this range of a paragraph's text, after those at its ends have been split there."""
    for offset in start, end:
        for text, at in _placed(paragraph):
            if at <= offset < at + len(text.text or ""):
                _split(text, offset - at)
    return [text.getparent() for text, at in _placed(paragraph) if start <= at < end]


def _placed(paragraph: Any) -> list[tuple[Any, int]]:
    texts = _texts(paragraph)
    return list(zip(texts, accumulate((len(each.text or "") for each in texts), initial=0), strict=False))


def _split(text: Any, offset: int) -> None:
    """Moves the characters from `offset` on, and whatever follows them in their run, to a new run of that style."""
    run, rest = text.getparent(), [text, *text.itersiblings()]
    if offset:
        rest[0] = deepcopy(text)
        text.text, rest[0].text = text.text[:offset], text.text[offset:]
        for each in text, rest[0]:
            each.set(_KEEP_SPACES, "preserve")
    elif all(each.tag == f"{W}rPr" for each in text.itersiblings(preceding=True)):
        return
    new = run.makeelement(run.tag, run.attrib)
    new.extend([*map(deepcopy, run.findall(f"{W}rPr")), *rest])
    run.addnext(new)
