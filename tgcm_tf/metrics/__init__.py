"""Measures of a predicted order, as Keras metrics, and their bootstrap intervals."""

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
    "estimate",
    "interval",
    "standard_metrics",
    "summarize",
    "tally",
]
