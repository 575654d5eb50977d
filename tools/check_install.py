"""Installs the last commit as users would, without the constraints file, and orders a paragraph with each install.

One install is of a wheel that is built from the sdist, and the other of a git URL.
"""

import argparse
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "examples" / "shuffled.txt"
DATA = ("py.typed", "presets/english.tgcm", "presets/README.md")


def new_environment(folder: Path, requirement: str) -> Path:
    """Returns the folder of its programs."""
    venv.create(folder, with_pip=True)
    subprocess.run([folder / "bin" / "pip", "install", "--quiet", "--no-compile", requirement], check=True)
    return folder / "bin"


def build_wheel(folder: Path) -> Path:
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "clone"], check=True)
    python = new_environment(folder / "builder", "build") / "python"
    subprocess.run([python, "-m", "build", "--outdir", folder, folder / "clone"], check=True, stdout=subprocess.DEVNULL)
    return next(folder.glob("*.whl"))


def flaws(folder: Path, requirement: str) -> list[str]:
    programs = new_environment(folder, requirement)
    found = [f"{name} is missing" for name in DATA if not any(folder.glob(f"lib/*/site-packages/tgcm_tf/{name}"))]
    env = {"HOME": str(folder), "HF_HUB_OFFLINE": "1"}  # so no cached download can help
    process = subprocess.run([programs / "tgcm", "order", SAMPLE], capture_output=True, text=True, cwd=folder, env=env)
    if process.returncode or process.stderr:
        found.append(f"tgcm order exits with {process.returncode} and says {process.stderr!r}")
    if sorted(process.stdout.splitlines()) != sorted(SAMPLE.read_text(encoding="utf-8").splitlines()):
        found.append(f"tgcm order prints {process.stdout!r}")
    return found


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for name, requirement in {"wheel": str(build_wheel(Path(scratch))), "git": f"git+{ROOT.as_uri()}"}.items():
            found = flaws(Path(scratch, name), requirement)
            print(f"{name}: {'; '.join(found) or 'orders a paragraph, with nothing on standard error'}.")
            failed |= bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
