"""A paragraph's context: its heading and the paragraphs before and after it."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from tgcm_tf.corpus.markup.document import CODE, Block, Paragraph, Skipped
from tgcm_tf.jobs.words import key_words

_SENTENCES = 3  # how many a model reads on each side
_PARAGRAPHS = 2  # how many on each side give key words


class Context(NamedTuple):
    """A paragraph's surroundings. Neighbours are in its own section.

    Attributes:
        heading: The heading of its section, or an empty string.
        before, after: The nearest sentences on each side.
        words: The key words of the heading and of the nearest paragraphs.
        counts: How many paragraphs of the whole document have each key word.
        follows_display: Whether it comes straight after code, mathematics or the end of a list.
    """

    heading: str
    before: list[str]
    after: list[str]
    words: set[str]
    counts: Counter[str]
    follows_display: bool = False

    @property
    def sides(self) -> list[list[str]]:
        """The heading and the sentences before the paragraph, then those after it. An empty side is left out."""
        sides = [*filter(None, [self.heading]), *self.before], self.after
        return [side for side in sides if side]

    def heading_covers(self, words: set[str]) -> bool:
        """Whether a sentence's key words include two of the heading's, or its only one."""
        wanted = key_words(self.heading)
        return bool(wanted) and len(wanted & words) >= min(len(wanted), 2)


def contexts(blocks: Sequence[Block]) -> list[Context]:
    """The context of each block. Headings and blocks that are not paragraphs get an empty one."""
    paragraphs = {index: block for index, block in enumerate(blocks) if isinstance(block, Paragraph)}
    words = {index: key_words(" ".join(each.sentences)) for index, each in paragraphs.items()}
    counts = Counter(chain.from_iterable(words.values()))
    found = [Context("", [], [], set(), counts)] * len(blocks)
    sections: list[tuple[str, list[int]]] = [("", [])]
    for index, paragraph in paragraphs.items():
        if paragraph.heading:
            sections.append((" ".join(paragraph.sentences), []))
        else:
            sections[-1][1].append(index)
    for heading, members in sections:
        for place, index in enumerate(members):
            sides = members[max(place - _PARAGRAPHS, 0) : place], members[place + 1 : place + 1 + _PARAGRAPHS]
            before, after = ([each for near in side for each in paragraphs[near].sentences] for side in sides)
            near_words = key_words(heading).union(*(words[near] for near in chain(*sides)))
            follows = index > 0 and _is_display(blocks[index - 1], paragraphs[index])
            found[index] = Context(heading, before[-_SENTENCES:], after[:_SENTENCES], near_words, counts, follows)
    return found


def _is_display(block: Block, following: Paragraph) -> bool:
    if isinstance(block, Paragraph):
        return block.list_key is not None and following.list_key is None
    return block == Skipped(CODE)
