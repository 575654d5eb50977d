"""What `fit` needs: batches, the loss, optimizers and schedules."""

from tgcm_tf.training.adamw import BackboneAdamW
from tgcm_tf.training.batches import training_batches
from tgcm_tf.training.examples import read_examples, spool_examples
from tgcm_tf.training.loss import PointerLoss, order_log_prob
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
