import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

import toy
from tgcm_tf import InputError
from tgcm_tf.models.export.layout import next_version
from tgcm_tf.models.export.prose import runs_on
from tgcm_tf.models.export.rows import Blank, answer_rows

ODD = [["Alone."], ["Naïve  café,\u00a0東京.", "Next the rope.", "\u200b"], [f"The {w}." for w in toy.PIECES[-11:]]]
PARAGRAPHS = [*toy.corpus(12, seed=7), *ODD]
GOOD = ["\r\n\n".join(sentences) for sentences in PARAGRAPHS]
BAD = {" \n\r\n": 1, "Word.\n" * 101: 2, "x" * 1_000_001: 2, "Caf\udce9.\nRope.": 3}
SIGNATURES = ("serving_default", "beam_search", "score", "embed")
# Of the ops of tensorflow-text 2.12.1, which stock servers link, those for normalising and for word pieces.
LINKED_TEXT_OPS = {"CaseFoldUTF8", "NormalizeUTF8", "FastWordpieceTokenizeWithOffsets"}


def request(signature, rows, pins=(-1, -1)):
    ends = {"first": [pins[0]] * len(rows), "last": [pins[1]] * len(rows)} if signature == "beam_search" else {}
    return signature, {"text": list(rows), **ends}


def padded(rows, value):
    return [[*row, *[value] * (11 - len(row))] for row in rows]


def check_bad_rows(clean, mixed, all_bad, empty):
    assert mixed["status"] == [*BAD.values(), *[0] * len(GOOD)]
    assert clean["num_sentences"] == [len(sentences) for sentences in PARAGRAPHS]
    assert (all_bad["status"], all_bad["num_sentences"]) == (list(BAD.values()), [0] * len(BAD))
    assert empty == {name: [] for name in clean}
    for name in clean.keys() - {"status"}:
        assert_allclose(mixed[name][len(BAD) :], clean[name], atol=1e-5)
        assert np.all(np.array(mixed[name][: len(BAD)]) == (-1 if name == "order" else 0))


def check_orders(answer, expected):
    assert answer["order"] == padded([result.order for result in expected], -1)
    assert answer["log_prob"] == pytest.approx([result.log_prob for result in expected], abs=1e-4)


def test_a_fresh_process_runs_every_signature_as_a_server_would(model, tmp_path):
    path = model.export(tmp_path / "toy" / "1", beam=5, aim="tau")
    requests = [request(name, rows) for name in SIGNATURES for rows in (GOOD, [*BAD, *GOOD], BAD, [])]
    pins = {"first": [2, -1, 1, 3, -2, 0], "last": [0, 1, 1, -1, -1, 0]}
    requests += [("beam_search", {"text": [*[GOOD[-2]] * 5, "Alone."], **pins})]
    requests += [request("embed", ["\n".join(ODD[1][::-1])])]
    command = [sys.executable, Path(toy.__file__).with_name("load_like_a_server.py"), path]
    process = subprocess.run(command, input=json.dumps(requests), capture_output=True, text=True, cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    report = json.loads(process.stdout)
    *answers, pinned, backwards = report["answers"]

    for start in range(0, len(answers), 4):
        check_bad_rows(*answers[start : start + 4])
    greedy, searched, scored, embedded = answers[::4]
    check_orders(greedy, list(model.order_many(PARAGRAPHS, beam=1)))
    check_orders(searched, list(model.order_many(PARAGRAPHS, beam=5, aim="tau")))
    if model.name == "joint":  # the aim must make a difference here, which on an untrained toy it need not
        assert searched["order"] != model.predict(PARAGRAPHS, beam=5).tolist()
    assert pinned["status"] == [0, 0, 3, 3, 3, 0]
    assert pinned["order"][:2] == [[2, 1, 0], model.order(ODD[1], beam=5, aim="tau", last=1).order]

    scores = list(model.score_many(PARAGRAPHS))
    assert_allclose(scored["steps"], padded([score.steps for score in scores], 0), atol=1e-4)
    for name in ("log_prob", "coherence"):
        assert scored[name] == pytest.approx([getattr(score, name) for score in scores], abs=1e-4)

    vectors = model.encode(model.preprocessor([GOOD[-2]]))["sentences"][0].numpy()
    assert_allclose(embedded["sentence_vectors"][-2], np.pad(vectors, [(0, 8), (0, 0)]), atol=1e-4)
    assert_allclose(backwards["sentence_vectors"][0], vectors[::-1], atol=1e-4)
    assert_allclose(backwards["paragraph_vector"][0], embedded["paragraph_vector"][-2], atol=1e-4)
    assert np.std(embedded["paragraph_vector"], axis=0).min() > 0

    assert set(report["other_ops"]) <= LINKED_TEXT_OPS
    assert not [op for op in report["ops"] if any(mark in op.lower() for mark in ("pyfunc", "xla", "cudnn"))]
    assert not [name for name in report["attributes"] if name in ("_XlaMustCompile", "api_implements")]
    assert not [device for device in report["devices"] if "GPU" in device]

    stored = tf.train.list_variables(str(path / "variables" / "variables"))
    only_for_training = sum(layer.count_params() for layer in model.layers if layer.name == "neighbour_loss")
    count = sum(np.prod(shape) for name, shape in stored if "VARIABLE_VALUE" in name)
    assert count == model.count_params() - only_for_training
    assert [entry.name for entry in path.parent.iterdir()] == ["1"]
    with pytest.raises(InputError, match="exists already"):
        model.export(path)


def test_rows_run_only_with_rows_of_their_own_size():
    def company(text):
        return {"rows": tf.fill(tf.shape(text), tf.size(text))}

    text = ["A.\nB.", "A.\n" * 100, "A.\nB.\nC.", "A.\n" + "long " * 99, "", *["A.\n" * 70] * 2, "A.\n" * 9]
    outputs = answer_rows(company, {"rows": Blank(0)}, tf.constant(text))
    assert outputs["rows"].numpy().tolist() == [2, 1, 2, 1, 0, 2, 2, 1]


def test_a_line_of_several_sentences_is_told_from_one_sentence():
    several = [
        "She came. She left.",
        'He said "No." "Why?"',
        "we test it . it works .",
        "Why?\rSo.",
        "她来了。她走了。",
    ]
    single = ["Dr. J. R. Lee, e.g. at 5 p.m. here.", '"Stop!" he said.', "1. Add 2.5 g.", "Well... no.", "她来了。", ""]
    assert runs_on(tf.constant(several + single)).numpy().tolist() == [True] * len(several) + [False] * len(single)


def test_versions_count_on_from_the_highest(tmp_path):
    assert next_version(tmp_path / "new").name == "1"
    for name in ("2", "10", "notes"):
        (tmp_path / name).mkdir()
    assert next_version(tmp_path).name == "11"
