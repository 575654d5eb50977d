"""The servers that the client's tests run against: TF Serving where it is on the PATH, and the built-in one."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager

from tgcm_tf.serving import Client, LocalServer

BINARY = shutil.which("tensorflow_model_server")


@contextmanager
def built_in(folder):
    with LocalServer(folder, port=0) as server:
        yield server.address


@contextmanager
def tf_serving(folder):
    # It would listen on every interface, so it gets a socket file and no port.
    with tempfile.TemporaryDirectory() as short:
        flags = {"port": 0, "grpc_socket_path": f"{short}/grpc", "model_name": folder.name, "model_base_path": folder}
        with subprocess.Popen([BINARY, *(f"--{name}={value}" for name, value in flags.items())]) as process:
            try:
                with Client(f"unix:{short}/grpc", folder.name, retries=30) as client:
                    client.metadata()
                yield client.address
            finally:
                process.terminate()


SERVERS = [built_in, tf_serving] if BINARY else [built_in]
