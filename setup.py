"""Packaging for tgcm-tf. `slim/setup.py` packs the same code without TensorFlow."""

import re
from pathlib import Path

from setuptools import find_packages, setup

ROOT = Path(__file__).parent

# The command, the ONNX engine and the HTTP server.
SLIM = [
    "chardet>=7.8,<8",
    "cssselect>=1.3,<2",
    "docutils>=0.21,<1",
    "fastapi>=0.115,<1",
    "huggingface-hub>=0.30",
    "ijson>=3.4,<4",
    "lxml>=6,<7",
    "markdown-it-py>=4,<5",
    "mdit-py-plugins>=0.5,<1",
    "numpy>=2,<3",
    "onnxruntime>=1.23,<2",
    "openpyxl>=3.1,<4",
    "pathspec>=0.12,<2",
    "platformdirs>=4,<5",
    "py3langid>=0.4,<0.5",
    "pydantic>=2.9,<3",
    "pylatexenc>=2.11,<3",
    "python-docx>=1.2,<2",
    "safetensors>=0.5",
    "sentencex>=1.0.32,<1.1",
    "sentencepiece>=0.2,<0.3",
    "starlette>=0.46",
    "tinycss2>=1.4,<2",
    "tokenizers>=0.22,<2",
    "tqdm>=4.66,<5",
    "uvicorn>=0.35,<1",
]
THOROUGH = ["onnx>=1.19,<2"]  # which writes a language model's graph
PARQUET = ["pyarrow>=18"]
# Training, exporting and serving.
TENSORFLOW = [
    "tensorflow>=2.22,<2.23",
    "tensorflow-text>=2.22,<2.23",
    "tensorflow-serving-api>=2.21,<2.23",
    "grpcio>=1.60",
    "tensorboard>=2.22,<2.23",
    # keras-nlp 0.32, which installs keras_hub, fails at import under Keras 3.16.
    "keras>=3.15.1,<3.16",
    "keras-nlp>=0.32,<0.33",
    "filelock>=3.15",
    "gensim>=4.4,<5",
    "nltk>=3.9.1,<4",
    "scipy>=1.13",
]
# Where all of those have wheels. tensorflow-text has none for Windows or Intel Macs, and gensim none for Python 3.14.
APPLE_SILICON = 'sys_platform == "darwin" and platform_machine == "arm64"'
HAS_WHEELS = f'python_version < "3.14" and (sys_platform == "linux" or ({APPLE_SILICON}))'
FULL = [*SLIM, *THOROUGH, *PARQUET, *(f"{requirement}; {HAS_WHEELS}" for requirement in TENSORFLOW)]
PLOTS = ["matplotlib>=3.8"]
CHECKS = "hypothesis ipykernel mypy nbclient pandas pytest pytest-xdist ruff selenium trustme uv".split()
DOCS = ["mkdocs>=1.6,<2", "mkdocstrings-python>=2,<3"]

COMMON = {
    "version": re.findall(r'__version__ = "(.+)"', (ROOT / "tgcm_tf" / "__init__.py").read_text(encoding="utf-8"))[0],
    "long_description": (ROOT / "README.md").read_text(encoding="utf-8"),
    "long_description_content_type": "text/markdown",
    "license": "Apache-2.0",
    "packages": find_packages(str(ROOT), include=["tgcm_tf", "tgcm_tf.*"]),
    "package_data": {
        "tgcm_tf": ["py.typed"],
        "tgcm_tf.jobs.review": ["calibration.json"],
        "tgcm_tf.presets": ["*.tgcm", "*.thin", "README.md"],
        "tgcm_tf.web": ["static/*"],
    },
    "python_requires": ">=3.11",
    "entry_points": {"console_scripts": ["tgcm = tgcm_tf.cli:main"]},
}

if __name__ == "__main__":
    setup(
        name="tgcm-tf",
        description="Put shuffled sentences into a coherent order, with Keras 3 on TensorFlow",
        install_requires=FULL,
        extras_require={
            "benchmark": ["torch>=2.4", "transformers>=4.41"],
            "gpu": ['tensorflow[and-cuda]; sys_platform == "linux" and python_version < "3.14"'],
            "plots": PLOTS,
            "notebooks": [*PLOTS, "jupyterlab>=4"],
            "dev": [*PLOTS, *CHECKS, *DOCS],
        },
        **COMMON,
    )
