"""Choosing a review's two models: the judge that the user names, and the fast one that screens for it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from tgcm_tf import __version__
from tgcm_tf.core.files import StrPath
from tgcm_tf.jobs.review.cache import Cache, digest
from tgcm_tf.jobs.review.diagnosis import Examiner
from tgcm_tf.loading import load
from tgcm_tf.presets import BUNDLED, CAREFUL, THOROUGH, find_preset, model_file, preset_language_model

if TYPE_CHECKING:
    from tgcm_tf.ordering import Orderer

SCREENED = CAREFUL, THOROUGH  # the presets that `bundled` screens for


def examiners(
    model: "Orderer | StrPath", open_model: Callable[[], "Orderer"], cache: Cache | None = None, variant: str = ""
) -> tuple[Examiner, Examiner]:
    """Returns the screening model and the judging one. Any model but those in `SCREENED` does both jobs.

    Args:
        cache: Where to keep their answers. Then `model` must be a name or a path.
        variant: Whatever else changes the judge's answers, such as its engine.
    """
    judge = Examiner(open_model, _identity(model, variant) if cache else "", cache)
    if model not in SCREENED or not find_preset(str(model)):
        return judge, judge
    return Examiner(partial(load, BUNDLED, engine="onnx"), _identity(BUNDLED) if cache else "", cache), judge


def _identity(model: "Orderer | StrPath", variant: str = "") -> str:
    name = model if isinstance(model, str) else str(model)  # a `DefaultPreset` stays one
    return f"{__version__} {digest([model_file(name)])} {preset_language_model(name)} {variant}"
