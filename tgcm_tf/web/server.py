"""An HTTP server that runs the application on a background thread."""

import socket
import threading
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import uvicorn

from tgcm_tf.errors import ServingError
from tgcm_tf.web.origins import check_host_names, with_origin_checks

_GRACE_SECONDS = 5


class HttpServer(AbstractContextManager["HttpServer"]):
    """An HTTP server for an ASGI application. It runs from construction to `stop`, and blocks cross-site requests.

    Args:
        app: The application, from `create_app`.
        host: The address to listen on. There is no authentication, so the default is loopback.
        port: The port to listen on. 0 picks a free one.
        allowed_hosts: Further names to accept in `Host` and `Origin`, such as a proxy's.

    Attributes:
        url: Such as `http://127.0.0.1:8501`.

    >>> from tgcm_tf.web import create_app
    >>> with HttpServer(create_app(), port=8501) as server:  # doctest: +SKIP
    ...     server.wait()
    """

    def __init__(self, app: Any, host: str = "127.0.0.1", port: int = 8501, allowed_hosts: Sequence[str] = ()) -> None:
        check_host_names(allowed_hosts)
        host = host.strip("[]")
        shown, family = (f"[{host}]", socket.AF_INET6) if ":" in host else (host, socket.AF_INET)
        try:
            listener = socket.create_server((host, port), family=family, backlog=1024)
        except (OSError, TypeError) as error:
            raise ServingError(
                f"Cannot listen on {shown}:{port}: the port is taken, or the host is not local."
            ) from error
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        self.url, app = f"http://{shown}:{port}", with_origin_checks(app, shown, address, allowed_hosts)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=_GRACE_SECONDS
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Blocks until another thread stops the server."""
        while self._thread.is_alive():
            time.sleep(0.2)  # not `join`, which after Ctrl-C marks the thread as ended

    def stop(self) -> None:
        """Gives running requests a few seconds to finish, and closes the port."""
        self._server.should_exit = True
        self._thread.join()

    def __exit__(self, *_: object) -> None:
        self.stop()
