"""Automatic numbering: the markers that a browser and Word show before list items."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from tgcm_tf.corpus.exams.labels import ROMAN
from tgcm_tf.corpus.markup.word_text import W, value

_TYPES = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}


def list_markers(tag: str, attributes: Mapping[str, str]) -> Iterator[str]:
    """The markers of an `<ol>` or a `<ul>`, without end."""
    styled = re.search(r"list-style(?:-type)?:\s*([\w-]+)", attributes.get("style", ""))
    style = styled[1] if styled else _TYPES.get(attributes.get("type", ""), "decimal" if tag == "ol" else "bullet")
    for count in itertools.count(_whole(attributes.get("start"), 1)):
        yield f"{name}." if (name := _numeral(count, style)) else "" if style == "none" else "-"


class WordMarkers:
    """Counts a document's numbered paragraphs, by the definitions in its numbering part."""

    def __init__(self, part: Any) -> None:
        self._part = part
        self._counts: dict[str, dict[int, int]] = {}

    def next(self, numbering: str | None, level: int) -> str:
        """The marker of the next paragraph at this level of a list. Deeper levels start again."""
        if self._part is None or not (numbering or "").isdecimal():
            return ""
        if (own := self._part.find(f"{W}num[@{W}numId='{numbering}']")) is None:
            return ""
        abstract, at = _whole(value(own, "abstractNumId"), -1), f"[@{W}ilvl='{level}']"
        found = own.findall(f"{W}lvlOverride{at}/{W}lvl")
        found += self._part.findall(f"{W}abstractNum[@{W}abstractNumId='{abstract}']/{W}lvl{at}")
        if not found:
            return ""
        restart = own.find(f"{W}lvlOverride{at}/{W}startOverride")
        start = _whole(value(found[0], "start") if restart is None else restart.get(f"{W}val"), 1)
        counts = {depth: count for depth, count in self._counts.get(str(numbering), {}).items() if depth <= level}
        self._counts[str(numbering)] = counts | {level: (count := counts.get(level, start - 1) + 1)}
        name = _numeral(count, value(found[0], "numFmt") or "decimal")
        return re.sub(r"(?:%\d\W?)*%\d", name, value(found[0], "lvlText") or "") if name else "-"


def _whole(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 9 else default


def _numeral(count: int, style: str) -> str:
    """A count in a style of CSS or Word. A bullet has none."""
    style = style.lower()
    if "enclosedcircle" in style and 0 < count <= 20:
        return chr(ord("①") + count - 1)
    if re.search("alpha|latin|letter", style) and 0 < count <= 26:
        name = chr(ord("a") + count - 1)
    elif "roman" in style and 0 < count <= len(ROMAN):
        name = ROMAN[count - 1]
    else:
        return "" if style in ("bullet", "disc", "circle", "square", "none") else str(count)
    return name.upper() if style.startswith("upper") else name
