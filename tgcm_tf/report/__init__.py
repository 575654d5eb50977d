"""Explanations of a model's choices, as plain values and as an HTML page."""

from tgcm_tf.report.explanation import Explanation, Step, Topic

__all__ = ["Explanation", "Step", "Topic"]
