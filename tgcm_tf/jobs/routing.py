"""Choosing a model for each paragraph by its language, where the user has named none."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from tgcm_tf.core.batching import windows
from tgcm_tf.core.paragraphs import MAX_BYTES
from tgcm_tf.corpus import Record
from tgcm_tf.corpus.text.languages import ENGLISH, languages_of
from tgcm_tf.errors import InputError, TgcmError
from tgcm_tf.presets import MULTILINGUAL, MULTILINGUAL_LANGUAGES, DefaultPreset

if TYPE_CHECKING:
    from tgcm_tf.ordering import Orderer  # which `tgcm --help` should not wait for

Each = TypeVar("Each")

_NEIGHBOURS = 200  # the paragraphs that show a file's language


class WrongLanguage(InputError):
    """No model at hand is fit for a paragraph's language."""


def with_languages(items: Iterable[Each]) -> Iterator[Each]:
    """The items of one file, with the `language` of each record filled in."""
    texts = ((item, " ".join(map(str, item.sentences)) if isinstance(item, Record) else "") for item in items)
    for window in windows(texts, _NEIGHBOURS, lambda each: len(each[1]), MAX_BYTES):
        for (item, _), language in zip(window, languages_of([text for _, text in window]), strict=True):
            yield replace(item, language=language) if isinstance(item, Record) else item


class Router:
    """Opens the model that answers a record. Only a `DefaultPreset` gives way to `multilingual`.

    Args:
        model: A name, a path or an open model.
        open_model: Opens one. It is called at most once for each.
    """

    def __init__(self, model: Any, open_model: Callable[[Any], "Orderer"]) -> None:
        self._model, self._open = model, open_model
        self._opened: dict[bool, Orderer | Exception] = {}

    def with_languages(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records of one file, with their languages if those choose the model."""
        return with_languages(records) if isinstance(self._model, DefaultPreset) else iter(records)

    def answering(self) -> AbstractContextManager[None]:
        """A context in which to use its models. Those that it chose by language need not tell that again."""
        from tgcm_tf.ordering.cautions import language_known

        return language_known(isinstance(self._model, DefaultPreset))

    def reroutes(self, record: Record) -> bool:
        """Whether `multilingual` is to answer."""
        return isinstance(self._model, DefaultPreset) and record.language not in (None, ENGLISH)

    def model_for(self, record: Record) -> "Orderer":
        """Raises `WrongLanguage` if `multilingual` is not fit for the record's language, or cannot be fetched."""
        rerouted, seems = self.reroutes(record), f"{record.where}: seems to be in the language {record.language!r}"
        if rerouted and record.language not in MULTILINGUAL_LANGUAGES:
            advice = f"To try one all the same, name it: --model {MULTILINGUAL}."
            raise WrongLanguage(f"{seems}, in which no preset is known to do better than chance. {advice}")
        if rerouted not in self._opened:
            try:
                self._opened[rerouted] = self._open(DefaultPreset(MULTILINGUAL) if rerouted else self._model)
            except (TgcmError, OSError) as error:
                if not rerouted:
                    raise
                self._opened[rerouted] = error
        if isinstance(model := self._opened[rerouted], Exception):
            raise WrongLanguage(f"{seems}, which needs the preset {MULTILINGUAL}: {model}")
        return model

    def describe(self, record: Record) -> dict[str, Any]:
        """The `model` and `language` fields of an answer. There are none unless the language chose the model."""
        return {"model": MULTILINGUAL, "language": record.language} if self.reroutes(record) else {}
