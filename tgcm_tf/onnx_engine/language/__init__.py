"""Causal language models from Hugging Face on ONNX Runtime. This needs the `thorough` extra, and no TensorFlow."""

from importlib.util import find_spec

from tgcm_tf.errors import MissingExtraError

if not find_spec("onnx"):
    raise MissingExtraError.of("thorough", "A language model needs a library that this install leaves out", "./slim")
