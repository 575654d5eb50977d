"""Measures of a predicted order, as Keras metrics, their bootstrap intervals, and calibration."""

from tgcm_tf.metrics.calibration import calibration_error
from tgcm_tf.metrics.intervals import Tally, estimate, interval, summarize, tally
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
    "interval",
    "standard_metrics",
    "summarize",
    "tally",
]
