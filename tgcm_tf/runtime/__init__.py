"""The ONNX engine: a tokenizer, ONNX Runtime sessions and a search in NumPy. This needs no TensorFlow."""

from tgcm_tf.runtime.model import OnnxOrderer

__all__ = ["OnnxOrderer"]
