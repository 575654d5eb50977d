"""A small gRPC server with TF Serving's Predict, metadata and status calls, for laptops and tests."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import grpc
from tensorflow_serving.apis import get_model_metadata_pb2, get_model_status_pb2
from tensorflow_serving.apis.model_service_pb2_grpc import ModelServiceServicer, add_ModelServiceServicer_to_server
from tensorflow_serving.apis.prediction_service_pb2_grpc import (
    PredictionServiceServicer,
    add_PredictionServiceServicer_to_server,
)

from tgcm_tf.core.caller import Abandoned
from tgcm_tf.core.files import StrPath
from tgcm_tf.errors import InputError, ModelError, ServingError
from tgcm_tf.models.export.layout import check_versions, served_name, versions
from tgcm_tf.serving.servable import Servable, UnknownSignature
from tgcm_tf.web.scheduler import MAX_REQUESTS, Scheduler

_POLL_SECONDS = 1.0
_GRACE_SECONDS = 5.0
# With `so_reuseport` on, a port that another server holds would be shared without an error.
_OPTIONS = [("grpc.max_receive_message_length", 64 * 2**20), ("grpc.so_reuseport", 0)]
_log = logging.getLogger("tgcm_tf")


class LocalServer(AbstractContextManager["LocalServer"]):
    """A gRPC server for the newest export in a folder, under the folder's name. It runs from construction to `stop`.

    A new version takes over once it has warmed up. One that cannot be loaded is logged, and the old one stays.

    Args:
        folder: The folder that holds the numbered versions.
        host: The address to listen on. There is no authentication, so the default is loopback.
        port: The port to listen on. 0 picks a free one.
        credentials: For TLS, from `grpc.ssl_server_credentials`.

    Attributes:
        name: The model's name, for a `Client`.
        address: `HOST:PORT`, for a `Client`.

    >>> with LocalServer("saved_models/abstracts", port=0) as server:  # doctest: +SKIP
    ...     Client(server.address, server.name).metadata()["version"]
    1
    """

    def __init__(
        self,
        folder: StrPath,
        host: str = "127.0.0.1",
        port: int = 8500,
        credentials: grpc.ServerCredentials | None = None,
    ) -> None:
        check_versions(folder)
        self._folder = Path(folder).absolute()
        self.name = served_name(folder)
        version, path = max(versions(folder).items())
        self._service = _Service(self.name, Servable(path, version))
        self._server = grpc.server(ThreadPoolExecutor(MAX_REQUESTS), options=_OPTIONS)
        add_PredictionServiceServicer_to_server(self._service, self._server)
        add_ModelServiceServicer_to_server(self._service, self._server)
        host = f"[{host}]" if ":" in host and not host.startswith("[") else host
        self.address = f"{host}:{self._listen(f'{host}:{port}', credentials)}"
        self._server.start()
        self._stopped = threading.Event()
        self._poller = threading.Thread(target=self._poll, daemon=True)
        self._poller.start()

    @property
    def servable(self) -> Servable:
        """The version that is being served."""
        return self._service.servable

    def wait(self) -> None:
        """Blocks until another thread stops the server."""
        self._server.wait_for_termination()

    def stop(self) -> None:
        """Lets running requests finish, and closes the port."""
        self._stopped.set()
        self._server.stop(_GRACE_SECONDS).wait()
        self._poller.join()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _listen(self, address: str, credentials: grpc.ServerCredentials | None) -> int:
        try:
            if credentials:
                return self._server.add_secure_port(address, credentials)
            return self._server.add_insecure_port(address)
        except RuntimeError as error:
            raise ServingError(f"Cannot listen on {address}: the port is taken, or the host is not local.") from error

    def _poll(self) -> None:
        complaint = None
        while not self._stopped.wait(_POLL_SECONDS):
            try:
                version, path = max(versions(self._folder).items(), default=(None, self._folder))
                if version is not None and version != self._service.servable.version:
                    self._service.servable = Servable(path, version)
                    _log.info("Serving version %d.", version)
            except (ModelError, OSError) as error:  # tried again, since it may be a copy that is not finished
                if str(error) != complaint:
                    _log.warning("Version %d stays. %s", self._service.servable.version, complaint := str(error))


class _Service(PredictionServiceServicer, ModelServiceServicer):
    """The gRPC methods. A call keeps the version that it began with, even if a newer one is loaded."""

    def __init__(self, name: str, servable: Servable) -> None:
        self.name, self.servable, self._scheduler = name, servable, Scheduler()

    def Predict(self, request: Any, context: grpc.ServicerContext) -> Any:
        servable = self._find(request.model_spec, context)
        try:
            with self._scheduler.running(request.ByteSize(), lambda: not context.is_active()):
                return self._with_model_spec(servable.predict(request, context.time_remaining()), servable)
        except Abandoned:
            context.abort(grpc.StatusCode.DEADLINE_EXCEEDED, "The caller no longer waits.")
        except UnknownSignature as error:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))
        except InputError as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))

    def GetModelMetadata(self, request: Any, context: grpc.ServicerContext) -> Any:
        servable = self._find(request.model_spec, context)
        if list(request.metadata_field) != ["signature_def"]:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "metadata_field must be signature_def.")
        response = get_model_metadata_pb2.GetModelMetadataResponse()
        signatures = get_model_metadata_pb2.SignatureDefMap(signature_def=dict(servable.signatures))
        response.metadata["signature_def"].Pack(signatures)
        return self._with_model_spec(response, servable)

    def GetModelStatus(self, request: Any, context: grpc.ServicerContext) -> Any:
        response = get_model_status_pb2.GetModelStatusResponse()
        response.model_version_status.add(version=self._find(request.model_spec, context).version, state="AVAILABLE")
        return response

    def _find(self, spec: Any, context: grpc.ServicerContext) -> Servable:
        servable = self.servable
        if not spec.name:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "model_spec has no name.")
        if spec.HasField("version_label"):
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "This server has no version labels.")
        if spec.name != self.name or (spec.HasField("version") and spec.version.value != servable.version):
            context.abort(grpc.StatusCode.NOT_FOUND, f"This server has only version {servable.version} of {self.name}")
        return servable

    def _with_model_spec(self, response: Any, servable: Servable) -> Any:
        response.model_spec.name, response.model_spec.version.value = self.name, servable.version
        return response
