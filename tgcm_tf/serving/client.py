"""A gRPC client for an export under TF Serving or `tgcm serve`."""

from contextlib import AbstractContextManager
from typing import Any

import grpc

from tgcm_tf.core.checks import check_number, check_whole_number
from tgcm_tf.core.files import StrPath
from tgcm_tf.errors import InputError
from tgcm_tf.ordering import Orderer
from tgcm_tf.serving.channels import MAX_RETRIES, Channels
from tgcm_tf.serving.engine import ServerEngine


class _ServersTokenizer:
    """What a client knows of its server's tokenizer, for the warning that a sentence was shortened."""

    def describe_limit(self) -> str:
        return "part of a long sentence"


class Client(Orderer, AbstractContextManager["Client"]):
    """A gRPC client for a served export. It orders, scores, inserts and embeds as a local model does.

    The export fixes the beam and the aim, so leave those out, or pass `beam=1` and no pins for a greedy order. A
    server gives no alternatives, explanations or evaluations.

    Args:
        address: `HOST:PORT`, or any other gRPC target.
        name: The model's name on the server.
        version: By default, the newest.
        timeout: The seconds that one request may take, with its retries.
        retries: How often gRPC retries after a transient error, with waits that double from 0.2 s. Its limit is
            four; a higher number also waits, until `timeout`, for a server that cannot be reached.
        batch_size: The maximum number of paragraphs in a request.
        tls: True to trust gRPC's default certificate authorities, a PEM file, or any `grpc.ChannelCredentials`.

    Raises:
        ServingError: From any call, when the server cannot be reached or does not answer.

    >>> with Client("localhost:8500", "abstracts") as client:  # doctest: +SKIP
    ...     client.order(["We then test it.", "We propose a model."]).order
    [1, 0]
    """

    preprocessor = _ServersTokenizer()

    def __init__(
        self,
        address: str,
        name: str,
        *,
        version: int | None = None,
        timeout: float = 60.0,
        retries: int = MAX_RETRIES,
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
        self._channels = Channels(address, tls)
        self._engine: ServerEngine = ServerEngine(self._channels, self)

    def metadata(self) -> dict[str, Any]:
        """Returns the served `version` and the names of its `signatures`."""
        return self._engine.metadata()

    def close(self) -> None:
        """Closes the connection."""
        self._channels.close()

    def __exit__(self, *_: object) -> None:
        self.close()
