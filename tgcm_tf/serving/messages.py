"""The Predict request that the client sends and that warm-up records hold."""

from collections.abc import Sequence

import tensorflow as tf
from tensorflow_serving.apis import predict_pb2


def predict_request(
    name: str, signature: str, rows: Sequence[str | bytes], first: int | None = None, last: int | None = None
) -> predict_pb2.PredictRequest:
    """A request for one of an export's signatures. The pins, which only `beam_search` takes, hold for every row."""
    request = predict_pb2.PredictRequest()
    request.model_spec.name, request.model_spec.signature_name = name, signature
    inputs = {"text": tf.make_tensor_proto(list(rows), tf.string, [len(rows)])}
    if signature == "beam_search":
        for end, pin in (("first", first), ("last", last)):
            inputs[end] = tf.make_tensor_proto([-1 if pin is None else int(pin)] * len(rows), tf.int32)
    for key, tensor in inputs.items():
        request.inputs[key].CopyFrom(tensor)
    return request
