"""Measures of a predicted order, their bootstrap intervals, and calibration, in NumPy.

The Keras metrics, such as `KendallTau`, load on first use, since they need TensorFlow.
"""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from tgcm_tf.core.install import has_tensorflow, require_tensorflow
from tgcm_tf.metrics.calibration import calibration_error
from tgcm_tf.metrics.evaluation import Evaluation
from tgcm_tf.metrics.intervals import Tally, estimate, interval, p_value, summarize, tally
from tgcm_tf.metrics.tasks import insertion_test, shuffle_test

# Where Keras is in use already, importing this package lets it open a model that was compiled with these.
if TYPE_CHECKING or (sys.modules.get("keras") and has_tensorflow()):
    from tgcm_tf.metrics.order import (
        AdjacentPairs,
        HeadAccuracy,
        KendallTau,
        MicroAccuracy,
        OrderMetric,
        PerfectMatchRatio,
        PositionAccuracy,
        TailAccuracy,
        standard_metrics,
    )

__all__ = [
    "AdjacentPairs",
    "Evaluation",
    "HeadAccuracy",
    "KendallTau",
    "MicroAccuracy",
    "OrderMetric",
    "PerfectMatchRatio",
    "PositionAccuracy",
    "TailAccuracy",
    "Tally",
    "calibration_error",
    "estimate",
    "insertion_test",
    "interval",
    "p_value",
    "shuffle_test",
    "standard_metrics",
    "summarize",
    "tally",
]


def __getattr__(name: str) -> Any:
    if name in __all__:
        require_tensorflow()
        return getattr(importlib.import_module(f"{__name__}.order"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
