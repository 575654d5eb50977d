"""Language models, and the judge that asks one."""

import itertools
import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import toy_language
from numpy.testing import assert_allclose

import tgcm_tf
import toy
from tgcm_tf import InputError, ModelError
from tgcm_tf.cli import main
from tgcm_tf.runtime.language.model import CausalModel
from tgcm_tf.runtime.language.trees import grow_trees

FOUR = ["Later the salt.", "First the oven spoon.", "Finally the rose hedge root.", "Next the bread."]
ORDERS = list(itertools.permutations(range(4)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    toy_language.save(folder := tmp_path_factory.mktemp("language"), "llama")
    return folder


@pytest.fixture(scope="module")
def judged(folder):
    return tgcm_tf.load(language_model=folder)


@pytest.mark.parametrize("family", ["llama", "gpt2"])
@pytest.mark.parametrize(("width", "tolerance"), [(16, 1e-3), (128, 0.3)], ids=["float32", "8 bits"])
def test_orders_read_together_score_as_each_text_does_alone(family, width, tolerance, tmp_path):
    log_prob = toy_language.save(tmp_path, family, width)
    expected = [log_prob(" ".join(FOUR[index] for index in order)) for order in ORDERS]
    assert np.ptp(expected) > 5 * tolerance
    assert_allclose(CausalModel(tmp_path).log_probs(FOUR, ORDERS, 1), expected, atol=tolerance)


def test_a_long_paragraph_is_read_in_stretches_that_count_each_sentence_once(tmp_path):
    log_prob, sentences = toy_language.save(tmp_path, "gpt2"), [s for p in toy.corpus(9) for s in p][:10]
    expected = log_prob(" ".join(sentences[:8])) + log_prob(" ".join(sentences[7:])) - log_prob(sentences[7])
    assert CausalModel(tmp_path).log_probs(sentences, [range(10)], 1) == pytest.approx([expected], abs=1e-3)


def test_a_shared_prefix_is_one_run_of_nodes_and_a_full_tree_starts_another():
    sequences = [(0, *order) for order in ORDERS]
    assert [len(tree.ids) for tree in grow_trees(sequences, 1000)] == [1 + 4 + 12 + 24 + 24]
    trees = list(grow_trees(sequences, 20))
    assert max(len(tree.ids) for tree in trees) < 25
    assert [tuple(tree.ids[node] for node in path) for tree in trees for path in tree.nodes.values()] == sequences


def test_the_judge_moves_probability_among_orders_and_loses_none(judged, light):
    found, plain = ([score.probability for score in model.score_orders(FOUR, ORDERS)] for model in (judged, light))
    assert sum(found) == pytest.approx(1, abs=1e-4)
    assert np.abs(np.log(found) - np.log(plain)).max() > 0.1
    best = judged.order(FOUR, top=24)
    ranked = [best, *best.alternatives]
    assert [each.probability for each in ranked] == pytest.approx(sorted(found, reverse=True), abs=1e-4)
    assert judged.score(FOUR).belongs == light.score(FOUR).belongs


def test_order_score_and_explain_agree_and_pins_hold(judged):
    best = judged.order(FOUR)
    assert judged.order(FOUR[::-1]).sentences == best.sentences
    assert [judged.score(best.sentences).log_prob, judged.explain(FOUR).log_prob] == pytest.approx(
        [best.log_prob] * 2, abs=1e-3
    )
    assert judged.order(FOUR, first=2, last=1).order[::3] == [2, 1]
    assert sum(judged.insert(FOUR[0], into=FOUR[1:]).probabilities) == pytest.approx(1)
    assert judged.order(["Alone."]).probability == judged.score(["Alone."]).flow == 1
    assert pickle.loads(pickle.dumps(judged)).order(FOUR) == best


def test_the_command_takes_one_in_place_of_the_presets(folder, save, capsys):
    arguments = ["--model", "thorough", "--language-model", str(folder), "--json"]
    assert main(["order", str(save("\n".join(FOUR))), *arguments]) == 0
    expected = tgcm_tf.load("careful", language_model=folder).order(FOUR)
    assert json.loads(capsys.readouterr().out)["log_prob"] == expected.log_prob


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "bert"}, "of the type bert. Choose"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "rope_type=llama3"),
        ({"hidden_act": "gelu"}, "hidden_act=gelu"),
        ({"num_hidden_layers": 3}, "not a whole language model"),
    ],
)
def test_a_model_that_it_would_misread_is_refused(changes, message, tmp_path):
    toy_language.save(tmp_path, "llama", **changes)
    with pytest.raises(ModelError, match=message):
        CausalModel(tmp_path)


def test_missing_files_and_the_keras_engine_are_refused(tmp_path):
    with pytest.raises(ModelError, match=r"has no config\.json"):
        tgcm_tf.load(language_model=tmp_path)
    with pytest.raises(InputError, match="ONNX engine alone"):
        tgcm_tf.load(engine="keras", language_model=tmp_path)
    with pytest.raises(ModelError, match="To train or export, use careful"):
        tgcm_tf.load("thorough", engine="keras")


def test_offline_and_uncached_thorough_says_so(tmp_path):
    env = {**os.environ, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "tgcm_tf", "order", "--model", "thorough"]
    process = subprocess.run(command, input="One.\nTwo.", capture_output=True, text=True, env=env)
    assert (process.returncode, process.stdout, process.stderr.count("\n")) == (2, "", 1)
    assert "SmolLM2-135M is not on this computer" in process.stderr
