"""Finding visible sentences in the source that they were read from, by aligning the words of the two."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

Range = tuple[int, int]

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")  # these scripts have no spaces
_INLINE = "a|abbr|b|cite|code|em|i|kbd|mark|q|s|samp|small|span|strong|sub|sup|tt|u|var"
# The punctuation and inline markup that touch a sentence's first word, and its last.
_BEFORE = re.compile(rf"(?:<(?:{_INLINE})\b[^<>]*>|&\w+;|[^\s<>|\ufeff])*\Z", re.IGNORECASE)
_AFTER = re.compile(rf"(?:</(?:{_INLINE})>|\\\w+\{{[^{{}}]*\}}|(?<![。！？])[^\s<|])*", re.IGNORECASE)
_REACH = 300  # characters


def align(sentences: Sequence[str], source: str, hidden: re.Pattern[str] | None = None) -> list[Range | None]:
    """Where each sentence starts and ends in the source, or None if none of its words is there.

    `hidden` matches the parts of the source that are never shown, such as tags.

    >>> align(["It is so.", "Go on."], "<p>It is <b>so</b>. <i>Go</i> on.</p>", re.compile("<.*?>"))
    [(3, 19), (20, 33)]
    """
    shown = hidden.sub(lambda found: " " * len(found[0]), source) if hidden else source
    theirs = list(_WORD.finditer(shown))
    ours = [(index, word) for index, sentence in enumerate(sentences) for word in _WORD.findall(sentence)]
    matcher = SequenceMatcher(None, [word for _, word in ours], [found[0] for found in theirs])
    found: dict[int, Range] = {}
    for first, other, size in matcher.get_matching_blocks():
        for (index, _), word in zip(ours[first : first + size], theirs[other : other + size], strict=True):
            found[index] = found.get(index, word.span())[0], word.end()
    ranges: list[Range | None] = [None] * len(sentences)
    last = 0
    for index, (start, end) in found.items():
        before, after = _BEFORE.search(source, max(start - _REACH, min(last, start)), start), _AFTER.match(source, end)
        start, last = before.start() if before else start, after.end() if after else end
        ranges[index] = start, last
    return ranges
