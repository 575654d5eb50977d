"""The preset `careful`, and what it shares with `bundled`. The paragraphs are model-written."""

import json

import pytest
from numpy.testing import assert_allclose

import tgcm_tf
from tgcm_tf import InputError, ModelError
from tgcm_tf.cli import main
from tgcm_tf.presets import BUNDLED_FILE, CAREFUL_FILE

STORY = [
    "Ana was cycling to work one morning.",
    "Suddenly the chain of her bike snapped.",
    "She wheeled it to the repair shop on the corner.",
    "When she came back for it, the bike was as good as new.",
]
STRAY = "Glaciers store most of the fresh water on Earth."
MIXED = [STORY[2], STORY[0], STRAY, STORY[3], STORY[1]]
NONSENSE = [
    "Tom bought a dog.",
    "Then the volcano's tariffs were recompiled.",
    "Finally, purple Tuesday won the equation.",
]


@pytest.fixture(params=["light", "bundled", "careful"])
def preset(request):
    return request.getfixturevalue(request.param)


def test_flow_falls_for_a_shuffle_a_stray_and_nonsense(preset):
    sound, shuffled, stray, nonsense = preset.score_many([STORY, STORY[::-1], [*STORY, STRAY], NONSENSE])
    assert sound.flow > 0.8
    assert max(shuffled.flow, stray.flow) < 0.2
    # `careful` takes the two absurd sentences to belong together, as the card says, so it only leans against them.
    assert nonsense.flow < (0.5 if preset.name == "ensemble" else 0.3)
    assert [belongs > 0.5 for belongs in stray.belongs] == [True] * 4 + [False]


def test_flow_falls_for_a_repeated_sentence(careful):
    repeats = [STORY[:1] * 4, [*STORY[:2], *STORY[1:]], [*STORY, "Again, the chain of her bike snapped."]]
    assert [score.flow < 0.3 for score in careful.score_many(repeats)] == [True] * 3


def test_insert_knows_that_a_mechanic_speaks_at_the_shop(careful):
    assert careful.insert("The mechanic told her that it would be ready by Friday.", STORY).position == 3


def test_belongs_follows_each_sentence_to_its_place(preset):
    given, turned = preset.score_orders(MIXED, [range(5), [2, 0, 1, 4, 3]])
    assert turned.belongs == [given.belongs[index] for index in (2, 0, 1, 4, 3)]


def test_odd_finds_the_stray_in_any_place_and_orders_the_rest(preset):
    turns = [MIXED[start:] + MIXED[:start] for start in range(5)]
    for sentences, result in zip(turns, preset.odd_many(turns), strict=True):
        assert (sentences[result.odd], [sentences[index] for index in result.order]) == (STRAY, STORY)
        assert sum(result.probabilities) == pytest.approx(1)
    assert preset.odd(MIXED).sentences == STORY


def test_odd_needs_three_sentences_and_a_model_that_was_trained_for_it(careful, exported):
    with pytest.raises(InputError, match="paragraph 2"):
        list(careful.odd_many([STORY, STORY[:2]]))
    assert (exported.model.score(STORY).belongs, exported.model.score(STORY).flow) == (None, None)
    with pytest.raises(ModelError, match="not trained to tell"):
        exported.model.odd(STORY)


def test_the_commands_show_the_stray(save, capsys):
    file = str(save("\n".join(MIXED)))
    assert main(["odd", file]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == [STRAY, "# the rest, in order", *STORY]
    assert main(["odd", file, "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["odd"], answer["order"], len(answer["probabilities"])) == (2, [1, 4, 0, 3], 5)
    assert main(["score", file]) == 0
    figures, *lines = capsys.readouterr().out.splitlines()
    assert figures.startswith("flow 0.0")
    assert ["[stray" in line for line in lines] == [sentence == STRAY for sentence in MIXED]


def test_keras_comes_close_to_the_onnx_engine_and_saves_a_file_that_stands_alone(careful, careful_on_keras, tmp_path):
    found, expected = careful_on_keras.score(MIXED[:3]), careful.score(MIXED[:3])
    assert_allclose([found.steps, found.belongs], [expected.steps, expected.belongs], atol=0.08)
    careful_on_keras.save_compact(tmp_path / "alone.tgcm")
    assert tgcm_tf.load(tmp_path / "alone.tgcm", engine="onnx").order(STORY[::-1]).sentences == STORY


def test_a_file_of_a_new_presets_name_wins(light, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "careful").write_bytes(BUNDLED_FILE.read_bytes())
    assert tgcm_tf.load("careful", engine="onnx").score(MIXED) == light.score(MIXED)


def test_the_presets_leave_the_wheel_under_45_megabytes():
    assert BUNDLED_FILE.stat().st_size + CAREFUL_FILE.stat().st_size < 44_000_000
