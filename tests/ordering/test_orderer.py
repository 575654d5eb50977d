"""What the answering methods do whatever the engine."""

import numpy as np
import pytest

from tgcm_tf import InputError, ModelError
from tgcm_tf.cli import main
from tgcm_tf.core import paragraphs

STORY = ["Ana came home cold.", "She made tea.", "It warmed her."]
TWENTY = [f"Step {number}." for number in range(20)]


@pytest.mark.parametrize("method", ["order", "score", "explain", "order_many", "score_many", "predict", "assess"])
def test_a_paragraph_is_checked_once(light, monkeypatch, method):
    seen = []
    monkeypatch.setattr(paragraphs, "check_sentence", lambda sentence, _: seen.append(sentence) or 1)
    answer = getattr(light, method)(STORY if method in ("order", "score", "explain") else [STORY])
    if method.endswith("many"):
        list(answer)
    assert seen == STORY


def test_a_beam_wider_than_the_number_of_orders_costs_nothing(light, exported):
    for model in (light, exported.model):
        assert model.order(STORY, beam=1_000_000) == model.order(STORY, beam=6)


def test_a_search_that_would_exhaust_memory_is_refused_after_the_paragraphs_before_it(light):
    results = light.order_many([STORY, TWENTY], top=100_000)
    assert len(next(results).alternatives) == 5
    with pytest.raises(InputError, match=r"paragraph 2: .* 100,000 orders of 20 sentences.* 50,000 or less"):
        next(results)


@pytest.mark.parametrize("beam", [100_000, 10**9, 10**30])
@pytest.mark.parametrize("command", ["order", "order --engine keras", "evaluate", "explain --out page.html"])
def test_an_absurd_beam_gets_one_message(command, beam, save, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main([*command.split(), str(save("\n".join(TWENTY))), "--beam", str(beam)]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), "beam" in err) == ("", 1, True)


def test_scores_that_are_not_finite_are_refused_in_any_order(light, monkeypatch):
    monkeypatch.setattr(light._engine, "score_orders", lambda *_: {"log_steps": np.array([[0, 0], [np.nan, 0]])})
    with pytest.raises(ModelError, match="not finite"):
        light.insert(STORY[0], into=STORY[1:2])
