import importlib
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import toy
from tgcm_tf import InputError, TgcmError
from tgcm_tf.metrics.evaluation import Evaluation
from tgcm_tf.report import Explanation, Step, plots

FORMULA = r"It costs $\unknown{ or 5$."


def explanation(gates=((0.1, 0.2), (0.6, 0.0))):
    tokens, attention = [r"$\unknown{$", "b"], [[0.25, 0.75]]
    steps = [
        Step(1, [0.3, 0.7], tokens, attention, [[1.0, 0.0], [0.5, 0.5]], list(gates[0]), []),
        Step(0, [1.0, 0.0], tokens, attention, [], list(gates[1]), []),
    ]
    return Explanation("network", ["word " * 20, FORMULA], np.log(0.7), steps, [])


def drawn(figure):
    assert figure._repr_png_().startswith(b"\x89PNG")
    return figure.axes


def texts(labels):
    return [label.get_text() for label in labels]


def test_steps_follow_the_order_and_sentences_stay_text():
    (axes,) = drawn(plots.plot_steps(explanation()))
    assert axes.images[0].get_array().tolist() == [[0.7, None], [0.3, 1.0]]
    assert texts(axes.get_yticklabels()) == [FORMULA, ("word " * 12)[:59] + "…"]


def test_attention_has_a_panel_for_each_kind():
    encoder, conditional, *_ = drawn(plots.plot_attention(explanation()))
    assert encoder.images[0].get_array().tolist() == [[0.25, 0.75]]
    assert conditional.images[0].get_array().tolist() == [[1.0, 0.0], [0.5, 0.5]]
    assert sum(bool(axes.images) for axes in plots.plot_attention(explanation(), 1).axes) == 1


def test_gates_are_those_of_the_picks_averaged_by_position():
    (axes,) = plots.plot_gates([explanation(), explanation(((0.0, 0.4), (0.8, 0.0)))]).axes
    assert_allclose(axes.lines[0].get_xydata(), [[1, 0.3], [2, 0.7]])


def test_history_shows_what_was_logged():
    losses, scores = plots.plot_history({"loss": [3, 2], "val_loss": [4, 3], "val_tau": [0.1, 0.5]}).axes
    assert [line.get_label() for line in losses.lines] == ["loss", "val_loss"]
    assert scores.lines[0].get_xydata().tolist() == [[1, 0.1], [2, 0.5]]
    assert len(plots.plot_history({"loss": [3]}).axes) == 1


def test_a_measure_is_averaged_within_each_length():
    evaluation = Evaluation([list("ab"), list("abc"), list("cd")], [[0, 1], [0, 2, 1], [1, 0]], [], [])
    (axes,) = plots.plot_by_length(evaluation).axes
    assert_allclose(axes.lines[0].get_xydata(), [[2, 0], [3, 1 / 3]], atol=1e-6)
    assert texts(axes.get_xticklabels()) == ["2\n(2)", "3\n(1)"]


def test_the_network_shows_each_layer_and_is_left_as_it_was(model):
    before = model.get_config()
    (axes,) = plots.plot_network(model).axes
    names = texts(axes.texts)
    arrows = {(text.xyann[1], text.xy[1]) for text in axes.texts if hasattr(text, "xyann")}
    rows = {text.get_text(): text.get_position()[1] for text in axes.texts}
    assert {"token_ids", "order", "pointer"} <= set(names)
    assert (rows["pointer"], rows["logits"]) in arrows
    assert model.get_config() == before


def test_topics_are_those_of_the_paragraphs_given():
    model = toy.NETWORKS["tgcm"](toy.corpus(150), topics=3, lda_alpha=0.1)
    sailing = [[" ".join(toy.THEMES[1]), "The rope."], ["The mast deck."]]
    assert model.infer_topics(sailing)[0].max() == pytest.approx(model.explain(sailing[0]).topics[0].share, abs=1e-5)
    (axes,) = plots.plot_topics(model, sailing, count=2).axes
    first, _ = texts(axes.get_yticklabels())
    assert sum(word in first for word in toy.THEMES[1]) >= 3


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.plot_steps(["A."]), "what model.explain returns"),
        (lambda: plots.plot_attention(explanation(), 2), "below the paragraph's 2"),
        (lambda: plots.plot_gates(explanation(((), ()))), "has no gate"),
        (lambda: plots.plot_gates([]), "one explanation or more"),
        (lambda: plots.plot_history({}), "what model.fit returns"),
        (lambda: plots.plot_history({"loss": [2, 1], "val_tau": [0.5]}), "validation_freq=1"),
        (lambda: plots.plot_by_length({"tau": 1}), "what model.assess returns"),
    ],
)
def test_the_wrong_thing_to_plot_is_named(draw, message):
    with pytest.raises(InputError, match=message):
        draw()


def test_a_missing_extra_names_the_command_that_adds_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    monkeypatch.delitem(sys.modules, "tgcm_tf.report.plots.figure")
    with pytest.raises(ImportError, match=r'pip install "\.\[plots\]"') as raised:
        importlib.import_module("tgcm_tf.report.plots.figure")
    assert isinstance(raised.value, TgcmError)
