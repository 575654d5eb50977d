"""Imports run down the layout with no circle, and the documented names still resolve."""

import ast
import graphlib
import importlib
import json
from pathlib import Path

import keras
import pytest

import tgcm_tf

ROOT = Path(tgcm_tf.__file__).parent
# The names that the README, the manual and the notebooks show, and the Keras names that users' stored files can hold.
RELEASED = json.loads(Path(__file__).with_name("released_names.json").read_text(encoding="utf-8"))
# `*` marks those that may import TensorFlow.
LAYOUT = """
    __main__ cli runs* serving* web jobs loading models* training* decoding* layers* text* onnx_engine ordering report
    metrics corpus presets storage hub core errors
""".split()
PLACES = [name.rstrip("*") for name in LAYOUT]
MODULES = {
    ".".join(file.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for file in ROOT.rglob("*.py")
    if file != ROOT / "__init__.py"
}


def imported(file):
    """Every module that the file names, at any depth and for type checking too."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            yield from (
                name if (name := f"{node.module}.{each.name}") in MODULES else node.module for each in node.names
            )


IMPORTS = {module: set(imported(file)) for module, file in MODULES.items()}


def place(module):
    return PLACES.index(module.split(".")[1])


def test_no_import_points_up():
    assert [(a, b) for a, names in IMPORTS.items() for b in names & MODULES.keys() if place(b) < place(a)] == []


def test_there_is_no_circle():
    assert set(graphlib.TopologicalSorter(IMPORTS).static_order()) >= MODULES.keys()


def test_only_the_marked_packages_the_keras_metrics_and_the_graph_builder_import_what_the_slim_install_lacks():
    heavy = {"tensorflow", "tensorflow_text", "tensorflow_serving", "keras", "keras_hub", "onnx", "gensim", "nltk"}
    users = {module for module, names in IMPORTS.items() if heavy & {name.partition(".")[0] for name in names}}
    unmarked = {module for module in users if not LAYOUT[place(module)].endswith("*")}
    assert unmarked == {"tgcm_tf.metrics.order", "tgcm_tf.onnx_engine.graph.builder"}


def test_every_public_name_resolves():
    assert [name for name in dir(tgcm_tf) if not hasattr(tgcm_tf, name)] == []
    assert not hasattr(tgcm_tf, "absent")


@pytest.mark.parametrize("module", RELEASED["imports"])
def test_released_import_paths_work(module):
    found = importlib.import_module(module)
    assert [name for name in RELEASED["imports"][module].split() if not hasattr(found, name)] == []


@pytest.mark.parametrize("module", [name for name in RELEASED["imports"] if name.count(".") == 1])
def test_a_documented_package_is_an_attribute_before_it_is_imported(module, monkeypatch):
    found, name = importlib.import_module(module), module.removeprefix("tgcm_tf.")
    monkeypatch.delattr(tgcm_tf, name)  # importing it set this
    assert getattr(tgcm_tf, name) is found


def test_the_names_in_stored_files_are_registered():
    importlib.import_module("tgcm_tf.models")
    importlib.import_module("tgcm_tf.serving")
    names = RELEASED["registered"].split()
    assert [keras.saving.get_registered_object(f"tgcm_tf>{name}").__name__ for name in names] == names
