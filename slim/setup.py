"""Packaging for tgcm-tf-slim: the whole of `tgcm_tf`, with only what its command and ONNX engine require."""

import runpy
from pathlib import Path

from setuptools import setup

SHARED = runpy.run_path(str(Path(__file__).absolute().parents[1] / "setup.py"))

setup(
    name="tgcm-tf-slim",
    description="Put shuffled sentences into a coherent order, without TensorFlow",
    package_dir={"tgcm_tf": "../tgcm_tf"},
    install_requires=SHARED["SLIM"],
    extras_require={name.lower(): SHARED[name] for name in ("PLOTS", "PARQUET", "THOROUGH")},
    **SHARED["COMMON"],
)
