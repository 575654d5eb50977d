"""A training run: named recipes, the run folder, resuming, strategies and the model card."""

import tgcm_tf.core.needs_tensorflow  # noqa: F401
from tgcm_tf.runs.devices import choose_strategy
from tgcm_tf.runs.folder import RunFolder
from tgcm_tf.runs.run import resume, train
from tgcm_tf.runs.settings import RunSettings, resolve_settings

__all__ = ["RunFolder", "RunSettings", "choose_strategy", "resolve_settings", "resume", "train"]
