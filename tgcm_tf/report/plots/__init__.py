"""Matplotlib figures of a network, its training and its answers. They need the extra `plots`.

Each function returns a figure, which a notebook draws and `savefig` writes.
"""

from tgcm_tf.report.plots.answers import plot_attention, plot_gates, plot_steps
from tgcm_tf.report.plots.network import plot_network, plot_topics
from tgcm_tf.report.plots.training import plot_by_length, plot_history

__all__ = [
    "plot_attention",
    "plot_by_length",
    "plot_gates",
    "plot_history",
    "plot_network",
    "plot_steps",
    "plot_topics",
]
