"""With no model named, a paragraph's language chooses the model."""

import json

import pytest

import tgcm_tf
from numbered import Numbered
from tgcm_tf import InputError, ModelError
from tgcm_tf.cli import main, options
from tgcm_tf.corpus.text.languages import languages_of
from tgcm_tf.jobs import sources

# Model-written.
ENGLISH = "The dog ran off in the morning. It came back when night fell. Then it slept."
GERMAN = "Der Hund will am Morgen davonlaufen. Am Abend kommt er müde zurück. Danach schläft er."
HUNGARIAN = "A kutya reggel elszaladt otthonról. Este fáradtan jött vissza. Utána sokáig aludt."


@pytest.fixture
def models(monkeypatch):
    """A stand-in for each preset that is opened, which lists what it read."""
    opened = {}
    monkeypatch.setattr(options, "load", load := lambda name, **_: opened.setdefault(name, Numbered()))
    monkeypatch.setattr(sources, "load", load)
    monkeypatch.setattr(options, "choose_engine", lambda *_: "onnx")
    return opened


def test_languages():
    texts = [ENGLISH, GERMAN, "Er kam. Sie ging.", GERMAN, "他来了。她走了。", "请先打开 the 文件，然后保存。"]
    assert languages_of(texts) == ["en", "de", "de", "de", "zh", "zh"]
    assert languages_of(["Ana came. Tom left.", "pip_install --user numpy==2 scipy.linalg.eigh"]) == ["en", "en"]


@pytest.mark.parametrize("command", [["order"], ["score"], ["odd"], ["insert", "Ja."]])
def test_each_paragraph_goes_to_the_model_for_its_language(command, models, save, capsys):
    path = save("\n\n".join([GERMAN, HUNGARIAN, ENGLISH]))
    assert main([*command, str(path), "--json"]) == 2
    out, err = capsys.readouterr()
    assert [json.loads(line).get("model") for line in out.splitlines()] == ["multilingual", None]
    assert "line 1: answered by multilingual" in err
    assert "line 3: seems to be in the language 'hu'" in err
    assert {name: "Hund" in str(model.read) for name, model in models.items()} == {
        "multilingual": True,
        "careful" if command == ["odd"] else "bundled": False,
    }


@pytest.mark.filterwarnings("ignore:The model knows only English")
def test_a_named_model_is_not_overruled(models, save):
    assert main(["order", str(save(GERMAN)), "--model", "bundled"]) == 0
    assert list(models) == ["bundled"]


def test_a_model_that_cannot_be_fetched_costs_only_its_paragraphs(monkeypatch, save, capsys):
    def offline(file):
        raise ModelError("the network is down")

    monkeypatch.setattr("tgcm_tf.presets.thin.whole_file", offline)
    assert main(["order", str(save(text := f"{GERMAN}\n\nThe dog ran off. It came back.\n", "a.md"))]) == 2
    out, err = capsys.readouterr()
    assert out == text
    assert "line 1: seems to be in the language 'de', which needs the preset multilingual: the network is down" in err


def test_solve_says_which_model_answered(models):
    questions = (zip("ABC", tgcm_tf.split_sentences(text), strict=True) for text in (GERMAN, ENGLISH, HUNGARIAN))
    sheet = "\n\n".join("\n".join(f"{label}. {sentence}" for label, sentence in each) for each in questions)
    german, english, hungarian = tgcm_tf.solve(text=sheet)
    assert (german.model, english.model, english.error) == ("multilingual", None, None)
    assert "'hu'" in hungarian.error


def test_review_gives_no_all_clear_in_another_language(save, capsys):
    with pytest.raises(InputError, match="line 1: not reviewed"):
        tgcm_tf.review(text=GERMAN)
    assert main(["review", str(save(f"{GERMAN}\n\nEr kam. Sie ging.\n"))]) == 2
    assert "checked 0 paragraphs in 1 file: 0 findings. Skipped: 2 in another language." in capsys.readouterr().err


@pytest.mark.parametrize("words", [[], ["--model", "bundled"]])
def test_a_paragraphs_language_is_told_once(words, monkeypatch, save):
    told = []
    monkeypatch.setattr("tgcm_tf.corpus.text.languages._detect", lambda text: told.append(text) or "en")
    assert main(["order", str(save(json.dumps(["It came back.", "The dog ran off."]), "a.jsonl")), *words]) == 0
    assert told == ["It came back. The dog ran off."]
