"""One training step, which gives the same update however a batch is divided among replicas."""

from typing import Any

import keras
import tensorflow as tf

from tgcm_tf.core.caller import scoped
from tgcm_tf.training.loss import SAMPLE_WEIGHT
from tgcm_tf.training.replicas import spans_workers


def train_step(model: keras.Model, weights: list[keras.Variable], data: Any) -> dict[str, Any]:
    """Updates `weights` and returns the logs. The backward pass skips the model's other weights."""
    inputs, order, sample_weight = keras.utils.unpack_x_y_sample_weight(data)
    replica = tf.distribute.get_replica_context()
    sentences = tf.math.count_nonzero(inputs["token_ids"][:, :, 0], axis=1)
    count = tf.math.count_nonzero(sentences > 1, dtype=tf.float32)  # leaves out dummy paragraphs
    total = replica.all_reduce("SUM", count)
    with tf.GradientTape(watch_accessed_variables=False) as tape, scoped(SAMPLE_WEIGHT, sample_weight):
        tape.watch([weight.value for weight in weights])
        logits = model(inputs, training=True)
        # Keras divides a replica's mean by the number of replicas, which is right only for an even split.
        share = count * replica.num_replicas_in_sync / tf.maximum(total, 1.0)
        loss = share * model.compute_loss(inputs, order, logits, sample_weight, training=True)
        scaled = model.optimizer.scale_loss(loss)
    gradients = tape.gradient(scaled, [weight.value for weight in weights])
    if replica.num_replicas_in_sync > 1:
        loss, gradients = replica.all_reduce("SUM", loss), _on_first_replica(replica, gradients)
    model.optimizer.apply(gradients, weights)
    next(metric for metric in model.metrics if metric.name == "loss").update_state(loss, sample_weight=total)
    logs = model.compute_metrics(inputs, order, logits, sample_weight)
    # Across workers, Keras averages each log along its first axis, which a scalar lacks.
    return {name: value[None] for name, value in logs.items()} if spans_workers(replica.strategy) else logs


def _on_first_replica(replica: tf.distribute.ReplicaContext, gradients: list[Any]) -> list[Any]:
    """Puts the whole batch's gradients on the first replica, and those gradients times 0 on the others.

    Keras clips, and looks for overflow, before it sums over replicas. This way it clips the sum, and since
    0 times infinity is not finite, every replica skips the same steps.
    """
    present = {index: tf.convert_to_tensor(g) for index, g in enumerate(gradients) if g is not None}
    sums = replica.all_reduce("SUM", present)
    first = tf.cast(tf.equal(replica.replica_id_in_sync_group, 0), tf.float32)
    return [first * sums[index] if index in sums else None for index in range(len(gradients))]
