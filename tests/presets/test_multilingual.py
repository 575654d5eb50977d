"""The preset for other languages. The slow tests download its backbone."""

import os
import subprocess
import sys

import pytest

import tgcm_tf
from tgcm_tf.presets import MULTILINGUAL_FILE

# Model-written.
STORIES = {
    "de": [
        "Anna wollte am Samstag einen Kuchen backen.",
        "Zuerst kaufte sie Mehl und Eier.",
        "Am Ende aßen ihn alle mit großer Freude.",
    ],
    "es": [
        "El pulpo es un animal marino con ocho brazos.",
        "Con ellos atrapa cangrejos y peces.",
        "Por eso estos animales huyen cuando lo ven.",
    ],
    "zh": ["小明有一只小狗。", "有一天，小狗不见了。", "最后，他终于在公园里找到了它。"],
}
STRAY = "Der Kupferpreis ist im März an der Londoner Börse stark gefallen."


def test_it_fits_in_25_megabytes():
    assert MULTILINGUAL_FILE.stat().st_size <= 25_000_000


def test_offline_and_uncached_it_names_the_network(tmp_path):
    env = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "tgcm_tf", "order", "--model", "multilingual"]
    process = subprocess.run(command, capture_output=True, text=True, env=env, input=" ".join(STORIES["de"]))
    assert (process.returncode, process.stdout, process.stderr.count("\n")) == (2, "", 1)
    assert "the network does not reach Hugging Face" in process.stderr


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["onnx", "keras"])
def test_it_orders_other_languages_without_a_warning_and_finds_a_stray(engine):
    model = tgcm_tf.load("multilingual", engine=engine)
    assert [each.sentences for each in model.order_many(s[::-1] for s in STORIES.values())] == list(STORIES.values())
    sound, spoilt = model.score_many([STORIES["de"], [*STORIES["de"], STRAY]])
    assert spoilt.flow < sound.flow - 0.2
    assert model.odd([*STORIES["de"], STRAY]).sentence == STRAY
