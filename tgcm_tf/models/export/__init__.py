"""Writing a model for other runtimes: a SavedModel for servers, and an ONNX file for the ONNX engine."""
