"""One version of an export, loaded and run as TF Serving does it: in a session, by its signatures' tensor names."""

from pathlib import Path

import tensorflow as tf
import tensorflow_text  # noqa: F401 (registers the ops that a server links)
from tensorflow_serving.apis import predict_pb2, prediction_log_pb2

from tgcm_tf.core.errors import InputError, ModelError
from tgcm_tf.export.layout import WARM_UP, check_export


class Servable:
    """A loaded version that has answered its warm-up records.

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

    def predict(self, request: predict_pb2.PredictRequest) -> predict_pb2.PredictResponse:
        """Runs a request, or raises an `InputError` if it does not fit its signature."""
        name = request.model_spec.signature_name or "serving_default"
        if name.startswith("__") or name not in self.signatures:
            raise InputError(f"There is no signature {name!r}.")
        inputs, outputs = self.signatures[name].inputs, self.signatures[name].outputs
        if set(request.inputs) != set(inputs):
            raise InputError(f"{name} takes the inputs {sorted(inputs)}, not {sorted(request.inputs)}.")
        wanted = request.output_filter or outputs
        if not set(wanted) <= set(outputs):
            raise InputError(f"{name} has the outputs {sorted(outputs)}, not {sorted(wanted)}.")
        rows = len(request.inputs["text"].string_val)
        for key, tensor in request.inputs.items():
            if tensor.dtype != inputs[key].dtype or [axis.size for axis in tensor.tensor_shape.dim] != [rows]:
                raise InputError(f"{key} must be {tf.as_dtype(inputs[key].dtype).name}[batch], a value for each row.")
        try:
            feeds = {inputs[key].name: tf.make_ndarray(tensor) for key, tensor in request.inputs.items()}
        except ValueError as error:
            raise InputError(f"An input does not match its shape: {error}.") from error
        arrays = self._session.run({key: outputs[key].name for key in wanted}, feeds)
        response = predict_pb2.PredictResponse(outputs={key: tf.make_tensor_proto(a) for key, a in arrays.items()})
        response.model_spec.signature_name = name
        return response
