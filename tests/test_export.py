import json
import subprocess
import sys
from pathlib import Path

import pytest

import toy
from tgcm_tf import InputError
from tgcm_tf.serving import next_version

PARAGRAPHS = [*toy.corpus(12, seed=7), ["Alone."], ["Naïve  café,\u00a0東京.", "Next the rope.", "\u200b"]]
BAD_ROWS = {" \n\r\n": 1, "Word.\n" * 101: 2, "x" * 1_000_001: 2, "Caf\udce9.\nRope.": 3}


def test_a_fresh_process_loads_the_export_as_a_server_would(model, tmp_path):
    path = model.export(tmp_path / "toy" / "1")
    good = ["\r\n\n".join(sentences) for sentences in PARAGRAPHS]
    script = Path(__file__).with_name("load_like_a_server.py")
    batches = json.dumps([good, [*BAD_ROWS, *good], list(BAD_ROWS), []])
    process = subprocess.run(
        [sys.executable, script, path], input=batches, capture_output=True, text=True, cwd=tmp_path
    )
    assert process.returncode == 0, process.stderr
    clean, mixed, all_bad, empty = json.loads(process.stdout)

    expected = [model.order(sentences, beam=1) for sentences in PARAGRAPHS]
    assert clean["order"] == [[*result.order, *[-1] * (5 - len(result.order))] for result in expected]
    assert clean["log_prob"] == pytest.approx([result.log_prob for result in expected], abs=1e-4)
    assert clean["num_sentences"] == [len(sentences) for sentences in PARAGRAPHS]
    assert mixed["status"] == [*BAD_ROWS.values(), *[0] * len(good)]
    assert mixed["order"] == [[-1] * 5] * len(BAD_ROWS) + clean["order"]
    assert (all_bad["status"], all_bad["num_sentences"]) == (list(BAD_ROWS.values()), [0] * len(BAD_ROWS))
    assert empty == {"order": [], "num_sentences": [], "log_prob": [], "status": []}

    assert [entry.name for entry in path.parent.iterdir()] == ["1"]
    with pytest.raises(InputError, match="exists already"):
        model.export(path)


def test_versions_count_on_from_the_highest(tmp_path):
    assert next_version(tmp_path / "new").name == "1"
    for name in ("2", "10", "notes"):
        (tmp_path / name).mkdir()
    assert next_version(tmp_path).name == "11"
