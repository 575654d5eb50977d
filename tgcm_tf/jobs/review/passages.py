"""Selecting the paragraphs of a document that a review checks, and counting those that it skips."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.exams.labels import hide_labels
from tgcm_tf.corpus.formats import read_document
from tgcm_tf.corpus.markup.document import IGNORED, NOT_PROSE, Block, Document, Paragraph, Skipped, is_prose
from tgcm_tf.corpus.markup.spans import Locator
from tgcm_tf.corpus.records import Record
from tgcm_tf.corpus.text.languages import ENGLISH, language_of, languages_of
from tgcm_tf.corpus.text.sentences import is_finished, split_sentences
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.context import Context, contexts

ONE_SENTENCE = "with one sentence or less"

_POINTS_ON = re.compile(r"(?i)\b(?:below(?! \w+\b(?<! is)(?<! are))|the following|as follows|like (?:this|so)\W*$)")
_SIGNPOST = re.compile(r"(?i)\b(?:this|these|here|above|next|previous|see|let['’]s|we['’]ll)\b")


class Passage(NamedTuple):
    """A paragraph to review. In a Word file, `line` is the paragraph's number."""

    file: str
    line: int
    sentences: list[str]
    language: str
    context: Context
    paragraph: Paragraph
    locator: Locator

    @property
    def body(self) -> range:
        """The places of its sentences, less a first or last one that belongs to the block beside it."""
        first, last = self.sentences[0], self.sentences[-1]
        start = self.context.follows_display and is_signpost(first)
        return range(start, len(self.sentences) - (leads_on(last) or not is_finished(last)))


Part = Passage | Skipped | InputError


class Draft(NamedTuple):
    """A document, and for each of its blocks a passage to review, the cause for skipping it, or its refusal."""

    document: Document
    parts: list[Part]

    @property
    def passages(self) -> list[Passage]:
        return [part for part in self.parts if isinstance(part, Passage)]


def read_draft(source: Any, choices: Choices) -> Draft:
    return draft_of(read_document(source, choices))


def draft_of(document: Document) -> Draft:
    blocks, locator = [each for block in document.blocks for each in _items(block)], Locator(document)
    parts: list[Part] = []
    for block, context in zip(blocks, contexts(blocks), strict=True):
        if not isinstance(block, Paragraph):
            parts.append(block)
        elif cause := _cause_to_skip(block, context):
            parts.append(Skipped(cause))
        else:
            parts.append(Passage(document.name, block.line, block.sentences, ENGLISH, context, block, locator))
    return Draft(document, _with_languages(parts))


def _items(block: Block) -> Iterator[Block]:
    """Sentences that all have labels are a list. Its items stand alone, since most lists have no order."""
    if isinstance(block, Paragraph):
        with suppress(InputError):  # of labels that an exam could not have
            if (record := hide_labels(Record(block.sentences, ""))).written:
                item = block._replace(node=None, list_key=block.line)
                return (item._replace(sentences=split_sentences(text)) for text in record.sentences)
    return iter([block])


def _cause_to_skip(paragraph: Paragraph, context: Context) -> str | None:
    """A sentence alone is reviewed only in running text, after other text of its section."""
    sentences = paragraph.sentences
    if paragraph.ignored:
        return IGNORED
    if len(sentences) > 1:
        return None if is_prose(sentences) else NOT_PROSE
    is_running = sentences and not paragraph.aside and paragraph.list_key is None and context.before
    return None if is_running and is_finished(sentences[0]) and not leads_on(sentences[0]) else ONE_SENTENCE


def leads_on(sentence: str) -> bool:
    """Whether it belongs to the list or the code that follows it."""
    return sentence.endswith((":", "：")) or bool(_POINTS_ON.search(sentence[-300:]))


def is_signpost(sentence: str) -> bool:
    """Whether it points to something outside itself."""
    return bool(_SIGNPOST.search(sentence))


def _with_languages(parts: list[Part]) -> list[Part]:
    """A sentence alone is often too short to tell, so it has the language of its file."""
    texts = {index: " ".join(part.sentences) for index, part in enumerate(parts) if isinstance(part, Passage)}
    longer = [index for index, part in enumerate(parts) if isinstance(part, Passage) and len(part.sentences) > 1]
    told = dict(zip(longer, languages_of([texts[index] for index in longer]), strict=True))
    usual = Counter(told.values()).most_common(1)[0][0] if told else language_of(" ".join(texts.values()))
    return [
        part._replace(language=told.get(index, usual)) if isinstance(part, Passage) else part
        for index, part in enumerate(parts)
    ]
