"""The engine behind `Client`, which makes TF Serving's gRPC calls."""

from collections.abc import Sequence
from typing import Any, NoReturn, Protocol

import grpc
import numpy as np
import tensorflow as tf
from tensorflow_serving.apis import get_model_metadata_pb2, prediction_service_pb2_grpc

from tgcm_tf.core.batching import windows
from tgcm_tf.core.paragraphs import as_text
from tgcm_tf.core.search import Search
from tgcm_tf.errors import InputError, ServingError
from tgcm_tf.models.export.messages import predict_request
from tgcm_tf.ordering import Question, Row
from tgcm_tf.serving.channels import Channels

_REQUEST_BYTES = 3_000_000  # under the 4 MiB that gRPC servers and proxies accept by default
# Sent for a paragraph of one sentence, whose order and score do not depend on its text. An export would refuse a
# sentence that looks like several.
_ONE_SENTENCE = "."
_ADVICE = {
    grpc.StatusCode.UNAVAILABLE: "Check that the server runs, that this is its gRPC port, and whether it wants TLS.",
    grpc.StatusCode.DEADLINE_EXCEEDED: "Raise timeout, or lower batch_size.",
    grpc.StatusCode.NOT_FOUND: "Check the model's name and version.",
    grpc.StatusCode.RESOURCE_EXHAUSTED: "Lower batch_size, or try again later.",
}


class Target(Protocol):
    """The settings of a `Client`: which model to call, and how. They are read again for each request."""

    address: str
    name: str
    version: int | None
    timeout: float
    retries: int
    batch_size: int


class ServerEngine:
    """An `Engine` that calls the signatures of a served export."""

    def __init__(self, channels: Channels, target: Target) -> None:
        self._channels, self._target = channels, target

    @property
    def read_ahead(self) -> int:
        return self._target.batch_size

    def search(self, questions: Sequence[Question], search: Search, batch_size: int | None) -> list[Row]:
        pins = [(question.first, question.last) for question in questions]
        if search.beam is not None and (search.beam != 1 or set(pins) != {(-1, -1)}):
            raise InputError("An export fixes its beam. Leave beam out to use that, or pass beam=1 and no pins.")
        if search.aim is not None or search.top != 1:
            raise InputError("An export fixes its aim and gives one order. Leave aim and top out.")
        signature = "beam_search" if search.beam is None else "serving_default"
        rows = self.predict(signature, [question.sentences for question in questions], pins, batch_size)
        return [{"orders": row["order"][None], "log_probs": row["log_prob"][None], **_shortened(row)} for row in rows]

    def score(self, paragraphs: Sequence[list[str]], batch_size: int | None) -> list[Row]:
        rows = self.predict("score", paragraphs, None, batch_size)
        return [
            {"log_steps": _log_steps(row)[None], **_belonging([row], slice(None)), **_shortened(row)} for row in rows
        ]

    def score_orders(self, sentences: list[str], orders: list[list[int]]) -> Row:
        rows = self.predict("score", [[sentences[index] for index in order] for order in orders])
        log_steps = np.array(list(map(_log_steps, rows)))
        return {"log_steps": log_steps, **_belonging(rows, np.argsort(orders[0])), **_shortened(rows[0])}

    def embed(self, paragraphs: Sequence[list[str]], batch_size: int | None) -> list[Row]:
        return self.predict("embed", paragraphs, None, batch_size)

    def inspect(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError("An export cannot explain or evaluate. Open the model itself with tgcm_tf.load.")

    assess = inspect

    def predict(
        self,
        signature: str,
        paragraphs: Sequence[list[str]],
        pins: Sequence[tuple[int, int]] | None = None,
        batch_size: int | None = None,
    ) -> list[Row]:
        """Calls a signature in as many requests as are needed, and returns a row of outputs for each paragraph."""
        target, rows = self._target, []
        texts = [as_text(each) if len(each) > 1 or signature == "embed" else _ONE_SENTENCE for each in paragraphs]
        most = batch_size or target.batch_size
        for batch in windows(range(len(texts)), most, lambda index: len(texts[index].encode()), _REQUEST_BYTES):
            part = slice(batch[0], batch[-1] + 1)
            request = predict_request(target.name, signature, texts[part], pins and pins[part])
            outputs = {key: tf.make_ndarray(t) for key, t in self._call("Predict", request).outputs.items()}
            if not np.array_equal(outputs.get("num_sentences", []), list(map(len, paragraphs[part]))):
                where = f"{target.name} at {target.address}"
                raise ServingError(f"{where} did not read the paragraphs as a tgcm export does.")
            rows += [{key: array[index] for key, array in outputs.items()} for index in range(len(batch))]
        return rows

    def metadata(self) -> dict[str, Any]:
        """Returns the served `version` and the names of its `signatures`."""
        request = get_model_metadata_pb2.GetModelMetadataRequest(metadata_field=["signature_def"])
        request.model_spec.name = self._target.name
        response = self._call("GetModelMetadata", request)
        signatures = get_model_metadata_pb2.SignatureDefMap.FromString(response.metadata["signature_def"].value)
        names = sorted(name for name in signatures.signature_def if not name.startswith("__"))
        return {"version": response.model_spec.version.value, "signatures": names}

    def _call(self, method: str, request: Any) -> Any:
        target = self._target
        if target.version is not None:
            request.model_spec.version.value = target.version
        stub = prediction_service_pb2_grpc.PredictionServiceStub(self._channels.retrying(target.retries))
        try:
            return getattr(stub, method)(request, timeout=target.timeout)
        except grpc.RpcError as error:
            cause = f"{target.name} at {target.address}: {error.code().name} ({error.details()})."
            raise ServingError(f"{cause} {_ADVICE.get(error.code(), '')}".strip()) from error


def _shortened(row: Row) -> Row:
    """Whether the export cut a sentence. Those of earlier releases do not say."""
    return {"shortened": row.get("shortened", False)}


def _belonging(rows: list[Row], as_given: Any) -> Row:
    """Converts an export's `belongs` back to log-odds, and adds each order's flow. Empty if it has no `belongs`."""
    if "belongs" not in rows[0]:
        return {}
    belongs = np.clip(rows[0]["belongs"][as_given].astype(float), 1e-30, 1 - 1e-8)
    return {"belonging": np.log(belongs) - np.log1p(-belongs), "flows": [row["flow"] for row in rows]}


def _log_steps(row: Row) -> np.ndarray:
    """The log of each step's probability. Steps that underflowed to 0 share the rest of the total log-probability."""
    steps = row["steps"][: row["num_sentences"]].astype(float)
    logs = np.log(steps, out=np.zeros_like(steps), where=steps != 0)
    if lost := np.count_nonzero(steps == 0):
        logs[steps == 0] = (row["log_prob"] - logs.sum()) / lost
    return logs
