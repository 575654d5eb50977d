"""Checks that exports give the same orders under the older TensorFlow that a stock server is built from.

It makes an environment with that TensorFlow and tensorflow-text, and without this package.
"""

import argparse
import json
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any

import numpy as np

import tgcm_tf
from tgcm_tf.core.paragraphs import as_text

RUNNER = Path(__file__).parents[2] / "tests" / "support" / "load_like_a_server.py"
TOLERANCE = 1e-3


def older_python(version: str, folder: Path) -> Path:
    """The environment's interpreter. It is made on first use."""
    python = folder / "bin" / "python"
    if not python.exists():
        venv.create(folder, with_pip=True)
    wanted = [f"{package}=={version}.*" for package in ("tensorflow", "tensorflow-text")]
    wanted.append("setuptools<81")  # an old tensorflow-text imports `pkg_resources`
    subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], check=True)
    return python


def answers(python: Path | str, export: str, requests: list[Any]) -> list[dict[str, Any]]:
    process = subprocess.run([python, "-I", RUNNER, export], input=json.dumps(requests), capture_output=True, text=True)
    if process.returncode:
        sys.exit(f"{export} fails under {python}:\n{process.stderr[-2000:]}")
    return json.loads(process.stdout)["answers"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exports", metavar="EXPORT", nargs="+", help="such as saved_models/abstracts/1")
    parser.add_argument("--text", metavar="FILE", required=True, help="paragraphs in any input format")
    parser.add_argument("--version", default="2.20", help="default: %(default)s, which the image of compose.yaml links")
    parser.add_argument("--environment", type=Path, help="default: runs/tensorflow-VERSION")
    args = parser.parse_args()
    python = older_python(args.version, args.environment or Path("runs", f"tensorflow-{args.version}"))
    rows = {"text": [*map(as_text, tgcm_tf.read_paragraphs(args.text)), "", "Caf\udce9."]}
    free = {end: [-1] * len(rows["text"]) for end in ("first", "last")}
    requests = [("serving_default", rows), ("beam_search", rows | free), ("score", rows), ("embed", rows)]
    same = True
    for export in args.exports:
        ours, theirs = (answers(each, export, requests) for each in (sys.executable, python))
        for (signature, _), new, old in zip(requests, ours, theirs, strict=True):
            differences = (np.abs(np.subtract(new[k], old[k], dtype=float)) for k in new)
            gaps = np.max([each.reshape(len(each), -1).max(axis=1) for each in differences], 0)
            differing = int(np.sum(~(gaps <= TOLERANCE)))
            same &= not differing
            print(f"{export} {signature}: {differing} of {len(gaps)} rows differ; the largest gap is {gaps.max():.1e}")
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
