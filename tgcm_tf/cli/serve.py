"""Serve a folder of exported versions over gRPC, under the folder's name."""

import argparse
import os
import shutil
import signal
import sys
import warnings
from pathlib import Path

from tgcm_tf.cli import options
from tgcm_tf.cli.console import import_tensorflow_quietly, progress_on_stderr
from tgcm_tf.core.errors import InputError, TgcmWarning

_BINARY = "tensorflow_model_server"
_EVERY_INTERFACE = ("0.0.0.0", "::", "[::]")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="FOLDER", type=Path, help="such as saved_models/abstracts")
    add("--host", metavar="H", help="the built-in server's address (default: 127.0.0.1)")
    add("--port", metavar="P", type=options.whole_number(0), default=8500, help="default: %(default)s")
    add("--built-in", action="store_true", help=f"use the built-in server even where {_BINARY} is on the PATH")


def run(args: argparse.Namespace) -> None:
    if args.port >= 2**16:
        raise InputError(f"--port must be below 65536, not {args.port}.")
    if args.host == "":
        raise InputError("--host is empty. Name an address, such as 127.0.0.1, or 0.0.0.0 for every interface.")
    import_tensorflow_quietly()
    from tgcm_tf.export.layout import check_versions, served_name
    from tgcm_tf.serving import LocalServer

    check_versions(args.folder)
    if not args.built_in and (binary := shutil.which(_BINARY)):
        _become_tf_serving(binary, served_name(args.folder), args)
    with LocalServer(args.folder, args.host or "127.0.0.1", args.port) as server:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        print(f"Serving {server.name} on {server.address} with the built-in server.", flush=True)
        with progress_on_stderr():
            server.wait()


def _become_tf_serving(binary: str, name: str, args: argparse.Namespace) -> None:
    if args.host is None:
        warnings.warn(f"{_BINARY} listens on every interface. --built-in stays on loopback.", TgcmWarning, stacklevel=1)
    elif args.host not in _EVERY_INTERFACE:
        raise InputError(f"{_BINARY} listens on every interface, not only on {args.host}. Pass --built-in for that.")
    flags = {"port": args.port, "model_name": name, "model_base_path": args.folder.resolve()}
    os.execv(binary, [binary, *(f"--{flag}={value}" for flag, value in flags.items())])
