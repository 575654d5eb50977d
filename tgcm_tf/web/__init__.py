"""The presets over HTTP, and the page that uses them. It needs no TensorFlow."""

from tgcm_tf.web.app import create_app
from tgcm_tf.web.server import HttpServer

__all__ = ["HttpServer", "create_app"]
