"""The one way in which a score is ruled out."""

import tensorflow as tf

# Finite, so that a softmax over nothing but padding gives numbers rather than NaN.
RULED_OUT = -1e9


def mask_scores(scores: tf.Tensor, allowed: tf.Tensor) -> tf.Tensor:
    """The scores in float32, with those not allowed too low to survive a softmax."""
    return tf.where(allowed, tf.cast(scores, tf.float32), RULED_OUT)


def masked_softmax(scores: tf.Tensor, allowed: tf.Tensor) -> tf.Tensor:
    """A softmax over the allowed entries of the last axis."""
    return tf.cast(tf.nn.softmax(mask_scores(scores, allowed)), scores.dtype)
