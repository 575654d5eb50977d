"""What `fit` needs: batches, the loss, optimizers and schedules."""

import tgcm_tf.core.needs_tensorflow  # noqa: F401
from tgcm_tf.decoding import order_log_prob
from tgcm_tf.training.adamw import BackboneAdamW
from tgcm_tf.training.batches import training_batches
from tgcm_tf.training.examples import read_examples, spool_examples
from tgcm_tf.training.loss import PointerLoss
from tgcm_tf.training.optimizers import Scheduled, ScheduledRMSprop
from tgcm_tf.training.validation import Validation

__all__ = [
    "BackboneAdamW",
    "PointerLoss",
    "Scheduled",
    "ScheduledRMSprop",
    "Validation",
    "order_log_prob",
    "read_examples",
    "spool_examples",
    "training_batches",
]
