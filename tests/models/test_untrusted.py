"""`load` builds only what it knows, from whole files."""

import json
import zipfile

import pytest

import tgcm_tf
import tgcm_tf.serving  # registers SavedModelLayer, which must still be refused
import toy
from tgcm_tf import ModelError


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "model.keras"
    toy.joint().save(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("module", "name", "config", "registered"),
    [
        ("keras.layers", "Lambda", {"function": {"class_name": "__lambda__", "config": {"code": ""}}}, None),
        ("keras.layers", "TFSMLayer", {"filepath": "elsewhere"}, None),
        ("keras.layers", "TorchModuleWrapper", {"module": ""}, "tgcm_tf>Bert"),
        ("tgcm_tf.serving.layer", "SavedModelLayer", {"paths": ["elsewhere"]}, "tgcm_tf>SavedModelLayer"),
        ("os", "function", "getcwd", "function"),
        ("other.package", "Adam", {}, None),
    ],
)
def test_a_config_that_names_anything_else_is_refused(members, tmp_path, module, name, config, registered):
    stored = json.loads(members["config.json"])
    stored["config"]["backbone"] = {
        "module": module,
        "class_name": name,
        "config": config,
        "registered_name": registered,
    }
    with pytest.raises(ModelError, match="which is not built from a file"):
        tgcm_tf.load(pack(tmp_path / "model.keras", {**members, "config.json": json.dumps(stored)}))


def test_weights_that_are_altered_or_in_a_format_that_can_pickle_are_refused(members, tmp_path):
    renamed = {name.replace(".h5", ".npz"): content for name, content in members.items()}
    flipped = bytearray(pack(tmp_path / "flipped.keras", members).read_bytes())
    flipped[len(flipped) // 2] ^= 1
    (tmp_path / "flipped.keras").write_bytes(flipped)
    for path in (pack(tmp_path / "renamed.keras", renamed), tmp_path / "flipped.keras"):
        with pytest.raises(ModelError, match="weights are missing or damaged"):
            tgcm_tf.load(path)


def test_a_config_nested_too_deeply_is_refused(members, tmp_path):
    with pytest.raises(ModelError, match="not a whole model"):
        tgcm_tf.load(pack(tmp_path / "model.keras", {**members, "config.json": "[" * 100_000}))
