"""tools/results/run.py and topics.py on a toy corpus, and the alterations of altered.py."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import toy
from tgcm_tf import runs

TOOLS = Path(__file__).parents[2] / "tools" / "results"


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.syspath_prepend(TOOLS)
    return lambda name: runpy.run_path(str(TOOLS / f"{name}.py"))


@pytest.fixture
def data(tmp_path, write_jsonl):
    (folder := tmp_path / "data" / "toy").mkdir(parents=True)
    for seed, split in enumerate(["train", "valid", "test"]):
        write_jsonl(folder / f"{split}.jsonl", toy.corpus(24, seed))
    return folder.parent


def test_studies_name_only_rows_that_they_have_and_agree_on_those_that_they_share(tool):
    found, alterations = tool("studies"), tool("altered")["ALTERATIONS"]
    commands = {}
    for name, study in found["STUDIES"].items():
        subtracted = {title for pair in study.differences for title in pair}
        assert {*subtracted, *study.parts, *study.own_vectors, *study.altered} <= study.rows.keys()
        assert set(study.altered.values()) <= alterations.keys()
        for title, flags in study.rows.items():
            vectors = study.own_vectors.get(title, study.vectors)
            assert vectors in (None, *found["VECTORS"])
            command = study.corpus, study.flags, flags, vectors, study.parts.get(title, study.part)
            assert commands.setdefault((study.folder or name, title), command) == command


def test_the_control_gives_a_paragraph_its_neighbours_topics(tool):
    model, paragraphs = toy.NETWORKS["tgcm"](toy.corpus(20)), [p[:3] for p in toy.corpus(20) if len(p) > 2][:3]
    own = model.infer_topics(paragraphs)
    with tool("altered")["shuffled"](Path()):
        shuffled = model.infer_topics(paragraphs)
    assert shuffled == pytest.approx(np.roll(own, 1, axis=0), abs=1e-6)
    assert shuffled != pytest.approx(own, abs=1e-3)


def test_the_described_vectors_are_those_of_equation_5(tool):
    model, (sentences, *others) = toy.NETWORKS["tgcm"](toy.corpus(20)), toy.corpus(4)
    product = model.infer_topics([sentences]) * model.infer_topics([[each] for each in sentences])
    first, *_ = tool("topics")["shared_topics"](model, [sentences, *others])
    assert first == pytest.approx(product / np.linalg.norm(product, axis=1, keepdims=True), abs=1e-5)


@pytest.mark.slow
def test_a_study_trains_its_vectors_and_a_row_once_and_prints_the_tables(tool, data, tmp_path, monkeypatch, capfd):
    main, out = tool("run")["main"], tmp_path / "runs"
    studies = sys.modules["studies"]
    rows, flags = {"Half": "tgcm", "Other": "tgcm-s"}, "--epochs 1 --set width=8 heads=2 topics=3"
    study = studies.Study("toy", flags, rows, [("Half", "Other")], parts={"Half": slice(12)}, vectors="toy")
    monkeypatch.setitem(studies.STUDIES, "toy", study)
    monkeypatch.setitem(studies.VECTORS, "toy", ("toy",))
    monkeypatch.setattr(sys, "argv", ["run.py", "toy", "--data", str(data), "--out", str(out), "--rows", "Half"])
    main()
    printed, folder = capfd.readouterr().out, runs.RunFolder(out / "toy" / "half-0")
    assert "| Half | 0 |" in printed
    assert "Other" not in printed
    settings = folder.read_settings()
    assert settings.vectors == str(out / "toy.bin")
    assert len(Path(settings.train[0]).read_text().splitlines()) == 12
    folder.model.unlink()
    main()
    assert capfd.readouterr().out == printed
    assert not folder.model.exists()
