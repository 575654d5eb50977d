"""A package that is built on TensorFlow imports this first, so that an install that cannot run it says why."""

from tgcm_tf.core.install import require_tensorflow, require_tensorflow_backend

require_tensorflow()
require_tensorflow_backend()
