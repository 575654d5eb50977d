"""The model card that a training run writes."""

import json
import math
import re
from collections.abc import Iterable
from pathlib import Path

from tgcm_tf import __version__
from tgcm_tf.core.paragraphs import MAX_SENTENCES
from tgcm_tf.models import TGCM, OrderingModel
from tgcm_tf.runs.checkpoint import Progress
from tgcm_tf.runs.settings import RunSettings


def model_card(model: OrderingModel, settings: RunSettings, progress: Progress, sizes: tuple[int, int]) -> str:
    """Markdown for the run's best model. `sizes` counts the training and validation paragraphs."""
    best = progress.best
    trainable = sum(math.prod(weight.shape) for weight in model.trainable_weights)
    valid = _names([settings.valid]) if settings.valid else "from the same source"
    scores = [(name.removeprefix("val_"), f"{value:.3f}") for name, value in best.items() if name.startswith("val_")]
    return f"""# Sentence-ordering model: {settings.architecture}

Trained with tgcm-tf {__version__}. Open it with `tgcm_tf.load(FOLDER)`, or run `tgcm order --model FOLDER`.

| | |
|---|---|
| Training data | {sizes[0]:,} paragraphs, {_names(settings.train)} |
| Validation data | {sizes[1]:,} paragraphs, {valid} |
{_origin(settings)}
| Weights | {model.count_params():,}, of which {trainable:,} were trained |
| Epochs | {progress.epoch} of at most {settings.epochs}; the model is that of epoch {best["epoch"]} |
| Time | {progress.seconds / 60:.1f} minutes |

## Validation scores

Decoded from shuffled sentences with a beam of {settings.validation_beam}. These paragraphs chose the epoch, so
expect a little less on new ones.

{_table("Measure", scores)}

## Limits

The model knows the kind of text that it was trained on, and has not been scored on any other. It takes up to
{MAX_SENTENCES} sentences and reads {model.preprocessor.describe_limit()}. Its probabilities are calibrated
on the validation data.{" Its vocabulary holds words of training text." if isinstance(model, TGCM) else ""}

## Settings

{_table("Setting", [(name, json.dumps(value)) for name, value in settings.flat().items()])}
"""


def _origin(settings: RunSettings) -> str:
    """The table row that names the pretrained model or word vectors that training started from."""
    if settings.from_model:
        return f"| Started from | {_names([settings.from_model])} |"
    if settings.backbone:
        return f"| Backbone | {_names([settings.backbone])} |"
    if settings.vectors:
        return f"| Word vectors | {_names([settings.vectors])} |"
    return f"| Word vectors | trained on {_names([*settings.train, *settings.extra_text])} |"


def _names(paths: Iterable[str]) -> str:
    """File names with their folder, escaped so that Markdown shows them as text."""
    names = (" ".join("/".join(Path(path).parts[-2:]).split()) for path in paths)
    return ", ".join(re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", name) for name in names)


def _table(heading: str, rows: Iterable[tuple[str, str]]) -> str:
    return "\n".join([f"| {heading} | Value |", "|---|---|", *(f"| {name} | {value} |" for name, value in rows)])
