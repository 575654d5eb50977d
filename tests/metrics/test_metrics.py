import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau

from tgcm_tf import InputError, metrics
from tgcm_tf.metrics.calibration import TrueOrderLoss


def scores(true, predicted):
    return {metric.name: float(metric(true, predicted)) for metric in metrics.standard_metrics()}


@given(st.integers(2, 30).flatmap(lambda n: st.tuples(st.permutations(range(n)), st.permutations(range(n)))))
def test_tau_equals_scipys(orders):
    true, predicted = orders
    expected = kendalltau(np.argsort(true), np.argsort(predicted)).statistic
    assert float(metrics.KendallTau()([[*true, -1]], [[*predicted, -1]])) == pytest.approx(expected, abs=1e-6)


def test_each_measure_by_arithmetic():
    true = [[0, 1, 2, 3, 4], [0, 1, -1, -1, -1], [0, 1, 2, -1, -1], [0, -1, -1, -1, -1]]
    predicted = [[0, 3, 4, 1, 2], [0, 1, -1, -1, -1], [1, 0, 2, -1, -1], [0, -1, -1, -1, -1]]
    assert scores(true, predicted) == pytest.approx(
        {
            "tau": ((1 - 2 * 4 / 10) + 1 + (1 - 2 * 1 / 3)) / 3,
            "pmr": 1 / 3,
            "accuracy": (1 / 5 + 1 + 1 / 3) / 3,
            "accuracy_micro": (1 + 2 + 1) / 10,
            "head": 2 / 3,
            "tail": 2 / 3,
            "adjacent": (2 / 4 + 1 + 0) / 3,
        }
    )


def test_a_metric_accumulates_weighs_and_resets():
    metric = metrics.PerfectMatchRatio()
    metric.update_state([[0, 1]], [[0, 1]], sample_weight=[3])
    metric.update_state([[0, 1, 2]], [[0, 2, 1]])
    assert float(metric.result()) == 3 / 4
    metric.reset_state()
    assert float(metric([[0, 1]], [[1, 0]])) == 0


def test_identical_sentences_are_interchangeable():
    swapped = metrics.tally([["Stir.", "Wait.", "Stir.", "Serve."]], [[2, 1, 0, 3]])
    assert {metrics.estimate(tally) for tally in swapped.values()} == {1}
    # A B A B read as B A B A: two inversions of six pairs, and one of the two "A B" is lost.
    result = scores([[0, 1, 0, 1]], [[1, 0, 1, 0]])
    assert (result["tau"], result["adjacent"]) == pytest.approx((1 - 2 * 2 / 6, 2 / 3))


def test_the_interval_of_a_share_matches_the_normal_approximation():
    coin = metrics.Tally(np.arange(400) % 2, np.ones(400))
    half = 1.96 * np.sqrt(0.25 / 400)
    assert metrics.interval(coin) == pytest.approx((0.5 - half, 0.5 + half), abs=0.005)


def test_pairing_finds_a_steady_gain_that_separate_intervals_hide():
    values = np.random.default_rng(0).uniform(size=100)
    better, worse = ({"tau": metrics.Tally(values + gain, np.ones(100))} for gain in (0.01, 0))
    assert metrics.interval(better["tau"])[0] < metrics.interval(worse["tau"])[1]
    assert metrics.summarize(better, minus=worse)["intervals"]["tau"] == pytest.approx([0.01, 0.01])
    with pytest.raises(InputError, match="same paragraphs"):
        metrics.summarize(better, minus={"tau": metrics.Tally(values[:5], np.ones(5))})


def test_the_loss_of_a_true_order_leaves_out_what_is_placed():
    logits = np.log([[2, 1, 1], [99, 1, 3], [99, 99, 1]])
    assert TrueOrderLoss([logits, logits[:2, :2]])() == pytest.approx(-np.log(2 / 4 * 1 / 4 * 2 / 3))
    assert TrueOrderLoss([logits])(0.5) == pytest.approx(-np.log(4 / 6 * 1 / 10))


def test_the_best_temperature_makes_a_probability_the_share_right():
    right, wrong = np.log([[81, 1], [1, 1]]), np.log([[1, 81], [1, 1]])
    # Odds of 81 to 1 come true three times in four, and 81 ** (1 / 4) is 3.
    assert TrueOrderLoss([right] * 3000 + [wrong] * 1000).best_temperature() == pytest.approx(4, abs=0.05)
    assert 0.8 < TrueOrderLoss([right] * 3).best_temperature() < 1


def test_calibration_error_cancels_inside_a_bin_only():
    assert metrics.calibration_error([0.5, 0.5], [1, 0]) == 0
    assert metrics.calibration_error([0.0, 1.0], [1, 0]) == 1
    with pytest.raises(InputError, match="as many outcomes"):
        metrics.calibration_error([0.5], [1, 0])


@given(st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=7), min_size=1, max_size=4), st.randoms())
def test_numpy_and_keras_measure_alike_with_repeated_sentences(labels, random):
    paragraphs = [list(map(str, row)) for row in labels]
    orders = [random.sample(range(len(row)), len(row)) for row in labels]
    plain, in_keras = (metrics.tally(paragraphs, orders, each) for each in (None, metrics.standard_metrics()))
    assert list(plain) == list(in_keras)
    np.testing.assert_allclose(list(plain.values()), list(in_keras.values()), atol=1e-6)


def test_a_metric_traces_for_any_shape():
    spec = tf.TensorSpec([None, None], tf.int32)
    for metric in metrics.standard_metrics():
        traced = tf.function(metric.per_paragraph, [spec, spec], autograph=False)
        assert traced([[0, 1, 2]], [[0, 1, 2]])[0].numpy().tolist() == [1]
