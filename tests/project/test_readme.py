"""The README's commands print what it shows. Its Python example runs as a doctest."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np

import tgcm_tf
from tgcm_tf.cli import main

ROOT = Path(__file__).parents[2]


def test_its_commands(bundled, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks), re.MULTILINE):
        program, *arguments = shlex.split(command, comments=True)
        assert (program, main(arguments)) == ("tgcm", 0)
        printed = capsys.readouterr().out
        assert printed == shown or not shown

    # The last one fine-tunes, which must start from the bundled weights.
    pairs = zip(tgcm_tf.load("runs/mine").trainable_weights, bundled.trainable_weights, strict=True)
    assert 0 < max(np.abs(tuned.numpy() - stored.numpy()).max() for tuned, stored in pairs) < 0.01
