"""What a model saw and chose, as plain values and as a page."""

from tgcm_tf.report.explanation import Explanation, explain
from tgcm_tf.report.page import render_page
from tgcm_tf.report.trace import Step, Topic

__all__ = ["Explanation", "Step", "Topic", "explain", "render_page"]
