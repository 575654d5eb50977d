import ast
import os
from pathlib import Path

import pytest

import tgcm_tf
from tgcm_tf.files import write_text, written_aside

LAYOUT = """__main__ cli runs serving report models training decoding layers text metrics corpus
presets results files errors"""


def test_imports_point_down_the_layout_but_for_export_and_explain():
    root, places, upward = Path(tgcm_tf.__file__).parent, LAYOUT.split(), set()
    for file in set(root.rglob("*.py")) - {root / "__init__.py"}:
        home = Path(file.relative_to(root).parts[0]).stem
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("tgcm_tf"):
                for name in node.names:
                    target = f"{node.module}.{name.name}".split(".")[1]
                    if target in places[: places.index(home)]:
                        upward.add((file.name, target))
    assert upward == {("task.py", "serving"), ("orderer.py", "report")}


def test_every_public_name_resolves():
    assert [name for name in dir(tgcm_tf) if not hasattr(tgcm_tf, name)] == []
    assert not hasattr(tgcm_tf, "absent")


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_behind(tmp_path):
    write_text(tmp_path / "file", "old")
    with pytest.raises(OSError, match="full"), written_aside(tmp_path / "file") as aside:
        aside.write_text("ne")
        raise OSError("The disk is full")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"file": "old"}


def test_a_pipe_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(tgcm_tf.InputError, match="device or a pipe"):
        write_text(tmp_path / "pipe", "text")
    assert (tmp_path / "pipe").is_fifo()
