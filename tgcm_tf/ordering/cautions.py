"""Warnings that a model gives once: that it truncated a sentence, and that a text is not in its language."""

from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any

from tgcm_tf.core.caller import CALLER, scoped, warn
from tgcm_tf.core.paragraphs import as_line
from tgcm_tf.corpus.text.languages import ENGLISH, language_of
from tgcm_tf.presets import MULTILINGUAL

_QUOTED = 40  # characters
_LANGUAGE_KNOWN = ContextVar("language_known", default=False)


def language_known(known: bool = True) -> AbstractContextManager[None]:
    """A context for a caller that has detected each paragraph's language, so that no model does it again."""
    return scoped(_LANGUAGE_KNOWN, known)


class Cautions:
    """The warnings that one model has still to give. In a server, each caller gets its own."""

    def __init__(self) -> None:
        self._own: set[str] = set()

    @property
    def _given(self) -> set[str]:
        return caller.cautioned if (caller := CALLER.get()) else self._own

    def consider(self, model: Any, sentences: list[str], number: int | None, shortened: bool) -> None:
        """Warns of a paragraph that the model has read, which has a `number` if it was one of many."""
        if shortened and "shortened" not in self._given:
            limit, name = model.preprocessor.describe_limit(), _name(sentences, number)
            self._give(
                "shortened", f"The model reads only {limit}, and shortened one in {name}. Output keeps it whole."
            )
        is_in_doubt = model.english and not _LANGUAGE_KNOWN.get() and "language" not in self._given
        if is_in_doubt and plainly_not_english(sentences):
            cause = f"The model knows only English, and {_name(sentences, number)} seems to be in another language."
            self._give("language", f"{cause} Try the preset {MULTILINGUAL}.")

    def _give(self, kind: str, message: str) -> None:
        self._given.add(kind)
        warn(message, stacklevel=4)


def plainly_not_english(sentences: list[str]) -> bool:
    """Whether a paragraph is long enough to tell, and in another language."""
    return language_of(" ".join(sentences)) != ENGLISH


def _name(sentences: list[str], number: int | None) -> str:
    opening = as_line(sentences[0])
    quoted = repr(opening if len(opening) <= _QUOTED else f"{opening[:_QUOTED]}...")
    return f"paragraph {number} ({quoted})" if number else f"the paragraph with {quoted}"
