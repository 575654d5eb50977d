"""One version of an export, loaded and run as TF Serving does it: in a session, by its signatures' tensor names."""

import time
from collections.abc import Collection, Generator
from pathlib import Path

import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401 (registers the ops that a server links)
from tensorflow.core.framework.tensor_pb2 import TensorProto
from tensorflow_serving.apis import predict_pb2, prediction_log_pb2

from tgcm_tf.core.batching import windows
from tgcm_tf.core.caller import Abandoned, run_steps
from tgcm_tf.errors import InputError, ModelError
from tgcm_tf.models.export.layout import WARM_UP, check_export

# The size of a batch. Cancellation is checked between batches.
_PART_ROWS, _PART_BYTES = 64, 8000
_MAX_SECONDS = 1e6  # for a request with no deadline


class UnknownSignature(InputError):
    """A request names a signature that the export lacks."""


class Servable:
    """A loaded and warmed-up version of an export.

    Attributes:
        signatures: Its `SignatureDef`s by name.
    """

    def __init__(self, path: Path, version: int) -> None:
        check_export(path)
        self.version = version
        self._session = tf.compat.v1.Session(graph=tf.Graph())
        try:
            self.signatures = tf.compat.v1.saved_model.loader.load(self._session, ["serve"], str(path)).signature_def
            for record in tf.data.TFRecordDataset(str(path / WARM_UP)).as_numpy_iterator():
                self.predict(prediction_log_pb2.PredictionLog.FromString(record).predict_log.request)
        except (tf.errors.OpError, OSError, RuntimeError, ValueError) as error:
            raise ModelError(f"{path}: cannot be loaded ({' '.join(str(error).split())[:300]}).") from error

    def predict(self, request: predict_pb2.PredictRequest, seconds: float | None = None) -> predict_pb2.PredictResponse:
        """Runs a request within `seconds`, or raises an `InputError` if it does not fit its signature."""
        name = self.check_names(request.model_spec.signature_name, request.inputs)
        inputs, rows = self.signatures[name].inputs, len(request.inputs["text"].string_val)
        for key, tensor in request.inputs.items():
            if tensor.dtype != inputs[key].dtype or [axis.size for axis in tensor.tensor_shape.dim] != [rows]:
                raise InputError(f"{key} must be {tf.as_dtype(inputs[key].dtype).name}[batch], a value for each row.")
        try:
            arrays = {key: tf.make_ndarray(tensor) for key, tensor in request.inputs.items()}
        except ValueError as error:
            raise InputError(f"An input does not match its shape: {error}.") from error
        outputs = run_steps(self.run(name, arrays, request.output_filter, seconds))
        response = predict_pb2.PredictResponse(outputs={key: _in_typed_field(array) for key, array in outputs.items()})
        response.model_spec.signature_name = name
        return response

    def check_names(self, name: str, inputs: Collection[str]) -> str:
        """Checks the names of a signature and its inputs, and returns the signature's name, or the default's."""
        name = name or "serving_default"
        if name.startswith("__") or name not in self.signatures:
            raise UnknownSignature(f"There is no signature {name!r}.")
        if set(inputs) != set(expected := self.signatures[name].inputs):
            raise InputError(f"{name} takes the inputs {sorted(expected)}, not {sorted(inputs)}.")
        return name

    def run(
        self, name: str, arrays: dict[str, np.ndarray], wanted: Collection[str] = (), seconds: float | None = None
    ) -> Generator[None, None, dict[str, np.ndarray]]:
        """Runs a signature on small batches of similar length, yielding after each, and returns its outputs."""
        signature, texts = self.signatures[name := self.check_names(name, arrays)], arrays["text"]
        if not set(wanted) <= set(signature.outputs):
            raise InputError(f"{name} has the outputs {sorted(signature.outputs)}, not {sorted(wanted)}.")
        if len(set(wanted)) < len(wanted):
            raise InputError(f"The output filter names an output twice: {list(wanted)}.")
        if any(len(array) != len(texts) for array in arrays.values()):
            raise InputError("Every input must have a value for each row.")
        fetches = {key: signature.outputs[key].name for key in wanted or signature.outputs}
        rows = sorted(range(len(texts)), key=lambda row: texts[row].count(b"\n"))
        deadline, parts = time.monotonic() + min(_MAX_SECONDS if seconds is None else seconds, _MAX_SECONDS), []
        for part in list(windows(rows, _PART_ROWS, lambda row: len(texts[row]), _PART_BYTES)) or [[]]:
            feeds = {signature.inputs[key].name: array[part] for key, array in arrays.items()}
            limit = tf.compat.v1.RunOptions(timeout_in_ms=max(1, round(1000 * (deadline - time.monotonic()))))
            try:
                parts.append(self._session.run(fetches, feeds, limit))
            except tf.errors.DeadlineExceededError as error:
                raise Abandoned from error
            yield
        return {key: _joined([part[key] for part in parts])[np.argsort(rows)] for key in fetches}


def _in_typed_field(array: np.ndarray) -> TensorProto:
    """Encodes an array as TF Serving does, in a typed field. `tf.make_tensor_proto` would use `tensor_content`."""
    field = {"int32": "int_val", "float32": "float_val", "bool": "bool_val"}[array.dtype.name]
    shape, dtype = tf.TensorShape(array.shape).as_proto(), tf.as_dtype(array.dtype).as_datatype_enum
    return TensorProto(dtype=dtype, tensor_shape=shape, **{field: array.ravel().tolist()})


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    """Concatenates batches, padding as the signatures do: orders with -1, and the rest with 0."""
    shape, blank = np.max([part.shape for part in parts], axis=0), -1 if parts[0].dtype.kind == "i" else 0
    missing = ([(0, 0), *((0, n) for n in (shape - part.shape)[1:])] for part in parts)
    return np.concatenate(
        [np.pad(part, each, constant_values=blank) for part, each in zip(parts, missing, strict=True)]
    )
