"""Telling a sheet of questions from prose, so that the page can point to the right job."""

from tgcm_tf.corpus.exams.grammar import Block, has_slots, read_blocks
from tgcm_tf.corpus.exams.labels import find_label
from tgcm_tf.corpus.guessing import guess_json
from tgcm_tf.corpus.markup.sheet import without_markup
from tgcm_tf.corpus.text.lines import Line
from tgcm_tf.corpus.text.sentences import holds_several

_LINES, _CHARACTERS = 400, 2000  # that are looked at


def looks_like_sheet(text: str) -> bool:
    """Whether it asks about labelled sentences, offers options or slots, or is mostly lettered lines.

    >>> looks_like_sheet("A. It rained.\\nB. We got wet."), looks_like_sheet("It rained. We got wet.")
    (True, False)
    """
    lines = _first_lines(text)
    blocks = (each for each in read_blocks(lines) if isinstance(each, Block))
    if any((len(each.parts) > 1 or has_slots(each.body)) and (each.asks or each.options) for each in blocks):
        return True
    labels = [find_label(line.text) for line in lines if not line.blank]
    return 2 * sum(bool(label and label.name[:1].isalpha()) for label in labels) > max(len(labels), 2)


def looks_like_prose(text: str) -> bool:
    """Whether it is no sheet or table, and has lines of several sentences that have no label."""
    texts = [line.text for line in _first_lines(text) if not line.blank]
    is_running = any(holds_several(each) and not find_label(each) for each in texts)
    return is_running and not guess_json([Line(texts[0], "text", 1)]) and not looks_like_sheet(text)


def _first_lines(text: str) -> list[Line]:
    raws = text.split("\n", _LINES)[:_LINES]
    return list(without_markup(Line(raw[:_CHARACTERS], "text", number) for number, raw in enumerate(raws, 1)))
