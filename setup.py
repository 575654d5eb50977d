"""Packaging for tgcm-tf."""

import re
from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent
PLOTS = ["matplotlib>=3.8"]
CHECKS = ["hypothesis", "ipykernel", "mypy", "nbclient", "pytest", "pytest-xdist", "ruff", "tokenizers>=1", "trustme"]

setup(
    name="tgcm-tf",
    version=re.findall(r'__version__ = "(.+)"', (ROOT / "tgcm_tf" / "__init__.py").read_text(encoding="utf-8"))[0],
    description="Put shuffled sentences into a coherent order, with Keras 3 on TensorFlow",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    packages=find_packages(include=["tgcm_tf", "tgcm_tf.*"]),
    package_data={"tgcm_tf": ["py.typed"], "tgcm_tf.presets": ["*.tgcm", "README.md"]},
    python_requires=">=3.11",
    install_requires=[
        "tensorflow>=2.22,<2.23",
        "tensorflow-text>=2.22,<2.23",
        "tensorflow-serving-api>=2.21,<2.23",
        "grpcio>=1.60",
        "tensorboard>=2.22,<2.23",
        # keras-nlp 0.32, which installs keras_hub, fails at import under Keras 3.16.
        "keras>=3.15.1,<3.16",
        "keras-nlp>=0.32,<0.33",
        # KerasHub needs these two to read a Hugging Face model, and does not install them.
        "huggingface-hub>=0.30",
        "safetensors>=0.5",
        "gensim>=4.4,<5",
        "nltk>=3.9,<4",
        "numpy>=2,<3",
        "scipy>=1.13",
    ],
    extras_require={
        "benchmark": ["torch>=2.4", "transformers>=4.41"],
        "plots": PLOTS,
        "notebooks": [*PLOTS, "jupyterlab>=4"],
        "dev": [*PLOTS, *CHECKS],
    },
    entry_points={"console_scripts": ["tgcm = tgcm_tf.cli:main"]},
)
