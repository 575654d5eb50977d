#!/usr/bin/env python3
"""Runs `tgcm` for pre-commit. On first use, it makes the slim install inside pre-commit's clone of this project."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).absolute().parents[1]
ENVIRONMENT = ROOT / ".venv-slim"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def main() -> int:
    if not (installed := ENVIRONMENT / "installed").exists():
        print("tgcm: installing, which is done once.", file=sys.stderr, flush=True)
        venv.create(ENVIRONMENT, with_pip=True)
        pip = "-m", "pip", "install", "--quiet", "--no-compile", "--disable-pip-version-check"
        if subprocess.call([SCRIPTS / "python", "-I", *pip, "--editable", ROOT / "slim"]):
            print("tgcm: error: the install failed. It needs python3 to be 3.11 or later.", file=sys.stderr)
            return 2
        installed.touch()
    return subprocess.call([SCRIPTS / "tgcm", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
