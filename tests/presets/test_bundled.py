"""The model that comes with the package. It also goes through the contract and export tests."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tgcm_tf.presets import BUNDLED_FILE

ROOT = Path(__file__).parents[2]
# Model-written paragraphs, with the answers that tools/presets/pin_answers.py took from the stored weights.
ANSWERS = json.loads(Path(__file__).with_name("bundled_answers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("stored", ANSWERS, ids=lambda stored: stored["kind"])
def test_it_gives_its_stored_answers(bundled, stored):
    sentences = stored["sentences"]
    result = bundled.order(sentences)
    assert (result.order, result.probability) == (stored["order"], pytest.approx(stored["probability"], abs=1e-3))
    assert bundled.score(sentences).steps == pytest.approx(stored["steps"], abs=1e-3)
    assert bundled.insert(sentences[1], [sentences[0], *sentences[2:]]).probabilities == pytest.approx(
        stored["slots"], abs=1e-3
    )


@pytest.mark.parametrize("stored", ANSWERS, ids=lambda stored: stored["kind"])
def test_the_onnx_engine_comes_close_to_them(light, stored):
    sentences = stored["sentences"]
    assert light.order(sentences).order == stored["order"]
    # The 8-bit products differ by processor, and move an even chance the most: the recipe's by 0.064 on a Xeon.
    assert light.score(sentences).steps == pytest.approx(stored["steps"], abs=0.1)
    slots = light.insert(sentences[1], [sentences[0], *sentences[2:]]).probabilities
    assert slots == pytest.approx(stored["slots"], abs=0.06)


def test_it_fits_in_25_megabytes():
    assert BUNDLED_FILE.stat().st_size <= 25_000_000


def test_the_demo_runs_quietly_and_with_no_downloaded_backbone(tmp_path):
    env = {"PATH": "", "HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "PYTHONPATH": str(ROOT)}
    process = subprocess.run([sys.executable, ROOT / "tools" / "demo.py"], capture_output=True, text=True, env=env)
    assert (process.returncode, process.stderr) == (0, "")
    assert process.stdout.split("\n\n")[1].splitlines()[1].strip() == "Ana was cycling to work one morning."
