"""A gRPC client for an export under TF Serving or `tgcm serve`."""

import math
import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import grpc
import numpy as np
import tensorflow as tf
from tensorflow_serving.apis import get_model_metadata_pb2, prediction_service_pb2_grpc

from tgcm_tf.corpus.paragraphs import as_text, check_paragraph, check_paragraphs, check_pins, with_room_for_pins
from tgcm_tf.corpus.windows import windows
from tgcm_tf.errors import InputError, ServingError, check_number, check_whole_number
from tgcm_tf.files import StrPath
from tgcm_tf.results import Ordering, Score
from tgcm_tf.serving.messages import predict_request

Row = dict[str, np.ndarray]

_REQUEST_BYTES = 3_000_000  # under the 4 MiB that gRPC servers and proxies accept by default
_FIRST_WAIT, _LONGEST_WAIT = 0.1, 5.0
_CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
]
_PASSING = {grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.ABORTED, grpc.StatusCode.RESOURCE_EXHAUSTED}
_ADVICE = {
    grpc.StatusCode.UNAVAILABLE: "Check that the server runs, that this is its gRPC port, and whether it wants TLS.",
    grpc.StatusCode.DEADLINE_EXCEEDED: "Raise timeout, or lower batch_size.",
    grpc.StatusCode.NOT_FOUND: "Check the model's name and version.",
    grpc.StatusCode.RESOURCE_EXHAUSTED: "Lower batch_size, or try again later.",
}


class Client:
    """Orders and scores as a local model does, with the same checks and result types. Threads may share one.

    Args:
        address: `HOST:PORT`, or any other gRPC target.
        name: The model's name on the server.
        version: By default, the newest.
        timeout: The seconds that one request may take, with its retries.
        retries: How often a request is repeated after a passing fault, with waits that double from 0.1 s.
        batch_size: The most paragraphs in a request.
        tls: True to trust gRPC's usual authorities, a PEM file of one's own, or any `grpc.ChannelCredentials`.

    Raises:
        ServingError: From any call, when the server cannot be reached or does not answer.
    """

    def __init__(
        self,
        address: str,
        name: str,
        *,
        version: int | None = None,
        timeout: float = 60.0,
        retries: int = 5,
        batch_size: int = 32,
        tls: bool | StrPath | grpc.ChannelCredentials = False,
    ) -> None:
        if not isinstance(address, str) or address.startswith(("http://", "https://")):
            raise InputError(f"Expected a gRPC address such as localhost:8500, got {address!r}.")
        if version is not None:
            check_whole_number("version", version, least=0)
        check_number("timeout", timeout)
        check_whole_number("retries", retries, least=0)
        check_whole_number("batch_size", batch_size)
        self.address, self.name, self.version = address, name, version
        self.timeout, self.retries, self.batch_size = timeout, retries, batch_size
        self._channel = _open_channel(address, tls)
        self._stub = prediction_service_pb2_grpc.PredictionServiceStub(self._channel)

    def order(
        self, sentences: Sequence[str], *, beam: int | None = None, first: int | None = None, last: int | None = None
    ) -> Ordering:
        """Puts one paragraph in order, with the export's own beam or, with `beam=1` and no pins, greedily."""
        sentences = check_paragraph(sentences)
        check_pins(first, last, len(sentences))
        return next(self.order_many([sentences], beam=beam, first=first, last=last))

    def order_many(
        self,
        paragraphs: Iterable[Sequence[str]],
        *,
        beam: int | None = None,
        first: int | None = None,
        last: int | None = None,
    ) -> Iterator[Ordering]:
        """Orders any iterable of paragraphs lazily, a request at a time."""
        if beam is not None and (beam, first, last) != (1, None, None):
            raise InputError("An export fixes its beam. Leave beam out to use that, or pass beam=1 and no pins.")
        checked = with_room_for_pins(check_paragraphs(paragraphs), first, last)
        answers = self._answers("beam_search" if beam is None else "serving_default", checked, first, last)
        return (
            Ordering.of(sentences, row["order"][: len(sentences)].tolist(), float(row["log_prob"]))
            for sentences, row in answers
        )

    def score(self, sentences: Sequence[str]) -> Score:
        """Judges the order in which the sentences are given."""
        return next(self.score_many([check_paragraph(sentences)]))

    def score_many(self, paragraphs: Iterable[Sequence[str]]) -> Iterator[Score]:
        """Scores any iterable of paragraphs lazily."""
        return (_score(*answer) for answer in self._answers("score", check_paragraphs(paragraphs)))

    def embed(self, sentences: Sequence[str]) -> Row:
        """One paragraph's `sentence_vectors`, `float[n, d]`, and its `paragraph_vector`, `float[d]`."""
        sentences, row = next(self._answers("embed", [check_paragraph(sentences)]))
        return {
            "sentence_vectors": row["sentence_vectors"][: len(sentences)],
            "paragraph_vector": row["paragraph_vector"],
        }

    def metadata(self) -> dict[str, Any]:
        """The `version` that answers, and the names of its `signatures`."""
        request = get_model_metadata_pb2.GetModelMetadataRequest(metadata_field=["signature_def"])
        request.model_spec.name = self.name
        response = self._call(self._stub.GetModelMetadata, request)
        signatures = get_model_metadata_pb2.SignatureDefMap.FromString(response.metadata["signature_def"].value)
        names = sorted(name for name in signatures.signature_def if not name.startswith("__"))
        return {"version": response.model_spec.version.value, "signatures": names}

    def close(self) -> None:
        """Closes the connection."""
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answers(
        self, signature: str, paragraphs: Iterable[list[str]], first: int | None = None, last: int | None = None
    ) -> Iterator[tuple[list[str], Row]]:
        with_texts = ((sentences, as_text(sentences)) for sentences in paragraphs)
        for window in windows(with_texts, self.batch_size, lambda pair: len(pair[1].encode()), _REQUEST_BYTES):
            chunk, texts = zip(*window, strict=True)
            request = predict_request(self.name, signature, list(texts), first, last)
            outputs = {key: tf.make_ndarray(t) for key, t in self._call(self._stub.Predict, request).outputs.items()}
            if not np.array_equal(outputs.get("num_sentences", []), list(map(len, chunk))):
                raise ServingError(f"{self.name} at {self.address} did not read the paragraphs as a tgcm export does.")
            for index, sentences in enumerate(chunk):
                yield sentences, {key: array[index] for key, array in outputs.items()}

    def _call(self, method: Callable[..., Any], request: Any) -> Any:
        if self.version is not None:
            request.model_spec.version.value = self.version
        deadline, retries, wait = time.monotonic() + self.timeout, self.retries, _FIRST_WAIT
        while True:
            try:
                return method(request, timeout=deadline - time.monotonic())
            except grpc.RpcError as error:
                code = error.code()
                if code not in _PASSING or not retries or time.monotonic() + wait >= deadline:
                    cause = f"{self.name} at {self.address}: {code.name} ({error.details()})."
                    raise ServingError(f"{cause} {_ADVICE.get(code, '')}".strip()) from error
            time.sleep(wait * random.uniform(0.5, 1))  # so that clients which failed together do not return together
            retries, wait = retries - 1, min(2 * wait, _LONGEST_WAIT)


def _open_channel(address: str, tls: bool | StrPath | grpc.ChannelCredentials) -> grpc.Channel:
    if tls is False:
        return grpc.insecure_channel(address, _CHANNEL_OPTIONS)
    if not isinstance(tls, grpc.ChannelCredentials):
        try:
            tls = grpc.ssl_channel_credentials(None if tls is True else Path(tls).read_bytes())
        except (OSError, TypeError) as error:
            raise InputError(f"tls must be a flag, a PEM file or channel credentials: {error}.") from error
    return grpc.secure_channel(address, tls, _CHANNEL_OPTIONS)


def _score(sentences: list[str], row: Row) -> Score:
    # The totals are the server's, since a very unlikely step arrives rounded to 0.
    logs = [math.log(step) if step else -math.inf for step in row["steps"][: len(sentences)].tolist()]
    totals = {"log_prob": float(row["log_prob"]), "coherence": float(row["coherence"])}
    return replace(Score.from_log_steps(sentences, logs), **totals)  # type: ignore[arg-type]
