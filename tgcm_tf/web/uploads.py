"""Files that are opened in the page. A Word file becomes plain text there, and findings go back into it as comments."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.formats import read_document
from tgcm_tf.corpus.markup.document import Document, Paragraph
from tgcm_tf.corpus.markup.word import WordDocument
from tgcm_tf.corpus.names import format_of
from tgcm_tf.corpus.text.lines import Text
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.findings import Finding
from tgcm_tf.jobs.review.mending import commented


def read_upload(name: str, content: bytes) -> dict[str, Any]:
    """The file's `text`, the `format` that its name stands for, and whether it is a `word` file."""
    document = read_document(Text(content, name), Choices())
    if document.source:
        return {"text": document.source.written, "format": format_of(name), "word": False}
    return {"text": _plain_text(document)[0], "format": None, "word": True}


def with_findings(name: str, content: bytes, findings: Sequence[Finding]) -> bytes:
    """The Word file with a comment for each finding in its plain text."""
    document = read_document(Text(content, name), Choices())
    _, starts, paragraphs = _plain_text(document)
    if not isinstance(document, WordDocument):
        raise InputError(f"{name}: is not a Word file.")

    def placed(finding: Finding) -> tuple[Paragraph, Finding]:
        paragraph = paragraphs[max(bisect_right(starts, finding.span.line) - 1, 0)]
        same = [index for index, sentence in enumerate(paragraph.sentences) if finding.sentence in sentence]
        return paragraph, replace(finding, index=min(same, key=lambda index: abs(index - finding.index), default=0))

    return commented(document, map(placed, findings))


def _plain_text(document: Document) -> tuple[str, list[int], list[Paragraph]]:
    """A Word file as plain text, the line on which each paragraph starts, and the paragraphs."""
    lines, starts, paragraphs = list[str](), list[int](), list[Paragraph]()
    for block in document.blocks:
        if isinstance(block, InputError):
            raise block
        if isinstance(block, Paragraph):
            if paragraphs and (block.list_key is None or paragraphs[-1].list_key is None):
                lines.append("")
            first, *rest = filter(None, (" ".join(text.split()) for text in block.lines or block.sentences))
            starts.append(len(lines) + 1)
            paragraphs.append(block)
            lines += f"{block.number} {first}".lstrip(), *rest
    if not paragraphs or not isinstance(document, WordDocument):
        cause = "is not a document. Save it as text" if paragraphs else "there is no text"
        raise InputError(f"{document.name}: {cause}.")
    return "\n".join(lines) + "\n", starts, paragraphs
