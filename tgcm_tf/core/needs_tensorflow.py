"""A package that is built on TensorFlow imports this first, so that the slim install says how to get it."""

from tgcm_tf.core.install import require_tensorflow

require_tensorflow()
