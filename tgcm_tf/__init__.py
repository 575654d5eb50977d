"""Puts shuffled sentences into a coherent order.

Names are imported on first use, so `import tgcm_tf` does not wait for TensorFlow, or need it.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

from tgcm_tf.core.threads import limit_thread_pools

if TYPE_CHECKING:
    from tgcm_tf import layers, metrics, serving
    from tgcm_tf.core.results import Insertion, OddOne, Ordering, Score
    from tgcm_tf.corpus import read_paragraphs, split_sentences
    from tgcm_tf.errors import InputError, ModelError, ServingError, TgcmError, TgcmWarning
    from tgcm_tf.jobs.exams.printing import Quiz, QuizQuestion
    from tgcm_tf.jobs.exams.quiz import quiz
    from tgcm_tf.jobs.exams.solving import Solution, solve
    from tgcm_tf.jobs.review.findings import Finding
    from tgcm_tf.jobs.review.reviewing import review
    from tgcm_tf.loading import load
    from tgcm_tf.models import TGCM, ConditionalPointer, EnsemblePointer, JointPointer, JudgedPointer

__version__ = "0.1.0"

__all__ = [
    "TGCM",
    "ConditionalPointer",
    "EnsemblePointer",
    "Finding",
    "InputError",
    "Insertion",
    "JointPointer",
    "JudgedPointer",
    "ModelError",
    "OddOne",
    "Ordering",
    "Quiz",
    "QuizQuestion",
    "Score",
    "ServingError",
    "Solution",
    "TgcmError",
    "TgcmWarning",
    "layers",
    "load",
    "metrics",
    "quiz",
    "read_paragraphs",
    "review",
    "serving",
    "solve",
    "split_sentences",
]

# TensorFlow reads this once, at import, and leaves the faster kernels off on some processors.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
limit_thread_pools()

_MODULES = "corpus decoding errors layers metrics models presets report runs serving text training web".split()
_NAMES = {
    "core.results": ("Insertion", "OddOne", "Ordering", "Score"),
    "corpus": ("read_paragraphs", "split_sentences"),
    "errors": ("InputError", "ModelError", "ServingError", "TgcmError", "TgcmWarning"),
    "jobs.exams.printing": ("Quiz", "QuizQuestion"),
    "jobs.exams.quiz": ("quiz",),
    "jobs.exams.solving": ("Solution", "solve"),
    "jobs.review.findings": ("Finding",),
    "jobs.review.reviewing": ("review",),
    "loading": ("load",),
    "models": ("TGCM", "ConditionalPointer", "EnsemblePointer", "JointPointer", "JudgedPointer"),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_MODULES})
