"""A compact file that leaves its tokenizer and its table of pieces to a download."""

import zipfile

import pytest
from huggingface_hub import constants
from safetensors.numpy import load_file, save_file

import checkpoints
import tgcm_tf
from tgcm_tf.errors import ModelError
from tgcm_tf.presets.thin import whole_file, write_thin

SENTENCES = ["The rope was cut.", "Café first.", "Then it fell."]
TABLE = "embeddings.word_embeddings.weight"


def write_backbone(folder, noise=0.0):
    checkpoints.write("multilingual-minilm", folder, vocab_size=400)  # large enough to be rounded
    tensors = load_file(folder / "model.safetensors")
    tensors[TABLE][5, 0] += noise
    save_file(tensors, folder / "model.safetensors")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    write_backbone(folder := tmp_path_factory.mktemp("stored"))
    model = tgcm_tf.JointPointer.from_backbone(folder, max_tokens=32, width=16, heads=2, pair_width=8, seed=0)
    model.save_compact(folder / "whole.tgcm")
    return folder / "whole.tgcm"


@pytest.fixture
def thin(whole, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "cache"))
    write_backbone(tmp_path / "backbone")
    write_thin(whole, str(tmp_path / "backbone"), tmp_path / "toy.thin")
    return tmp_path / "toy.thin"


def members(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_it_is_completed_to_the_file_that_it_came_from(whole, thin):
    assert len(members(thin)["graph.onnx"]) < len(members(whole)["graph.onnx"]) - 100_000
    assert not [name for name in members(thin) if "backbone/pieces" in name]
    assert members(whole_file(thin)) == members(whole)
    assert sorted(tgcm_tf.load(whole_file(thin), engine="onnx").order(SENTENCES).order) == [0, 1, 2]


def test_the_download_is_needed_only_once(thin):
    first = whole_file(thin)
    (thin.parent / "backbone" / "model.safetensors").unlink()
    assert whole_file(thin) == first


def test_another_table_is_refused_both_ways(whole, thin):
    write_backbone(thin.parent / "backbone", noise=0.5)
    with pytest.raises(ModelError, match="not those that it was trained on"):
        whole_file(thin)
    assert not list((thin.parent / "cache").rglob("*.tgcm"))
    with pytest.raises(ModelError, match="another tokenizer or table"):
        write_thin(whole, str(thin.parent / "backbone"), thin)


def test_a_cache_that_cannot_be_written_is_named(thin):
    (thin.parent / "cache").write_text("")
    with pytest.raises(ModelError, match="Set HF_HOME"):
        whole_file(thin)
