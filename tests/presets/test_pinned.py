"""`bundled` and `careful` give the log-probabilities that tools/presets/pin_answers.py stored for model-written text.

A float's last bits differ by processor, and can change how an activation is quantized. So the int8 answers get wide
limits, and the same graphs with float activations get Keras's narrow ones.
"""

import json

import numpy as np
import pytest

from tgcm_tf.onnx_engine import OnnxOrderer
from tools.presets.pin_answers import PRESETS, answers, answers_file
from unquantized import float_activations

# Two implementations in float32 differ by up to 5e-6 on `bundled`, and by 1.2e-5 on `careful`.
FLOAT_LIMIT = {"bundled": 1e-4, "careful": 2e-4}
# The largest and the mean difference: twice the worst seen after changing the last bit of every norm's weights.
INT8_LIMITS = {"bundled": (0.24, 0.012), "careful": (0.75, 0.08)}

pytestmark = pytest.mark.parametrize("preset", PRESETS)


def pinned(preset):
    return json.loads(answers_file(preset).read_text(encoding="utf-8"))


def differences(model, preset, engine):
    """How far each log-probability is from the one stored for `engine`. The orders must be the same."""
    each = []
    for row in pinned(preset):
        found, expected = answers(model, row["sentences"]), row[engine]
        assert found.pop("order") == expected["order"]
        each += [np.subtract(values, expected[name]) for name, values in found.items()]
    return np.abs(np.concatenate(each))


def test_keras_gives_its_answers(preset, request):
    model = request.getfixturevalue("bundled" if preset == "bundled" else "careful_on_keras")
    assert differences(model, preset, "keras").max() < FLOAT_LIMIT[preset]


def test_the_onnx_graph_with_float_activations_gives_them_too(preset):
    with float_activations() as replaced:
        model = OnnxOrderer(preset)
    assert replaced
    assert differences(model, preset, "keras").max() < FLOAT_LIMIT[preset]


def test_the_onnx_engine_gives_its_own_in_int8(preset, request):
    model = request.getfixturevalue("light" if preset == "bundled" else "careful")
    found, (largest, mean) = differences(model, preset, "onnx"), INT8_LIMITS[preset]
    assert found.max() < largest
    assert found.mean() < mean
