"""What a model saw and chose, as plain values and as a page."""

from tgcm_tf.report.explanation import Explanation, Step, Topic, explain
from tgcm_tf.report.page import render_page

__all__ = ["Explanation", "Step", "Topic", "explain", "render_page"]
