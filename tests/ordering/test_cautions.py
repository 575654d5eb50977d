import pytest

import tgcm_tf
from tgcm_tf import TgcmWarning
from tgcm_tf.ordering.cautions import plainly_not_english

STORY = ["Ana came home cold.", "She made tea."]
GERMAN = ["Der Hund lief am Morgen davon.", "Am Abend kam er müde nach Hause zurück."]


@pytest.mark.parametrize(
    "text",
    [
        "Le chien est parti ce matin. Il est revenu très fatigué le soir.",
        "Pies uciekł rano z domu. Wieczorem wrócił bardzo zmęczony.",
        "Собака убежала утром. Вечером она вернулась домой.",
        "狗早上跑出去了。晚上它很累地回到了家。",
    ],
)
def test_other_languages_are_told(text):
    assert plainly_not_english([text])


@pytest.mark.parametrize(
    "text",
    [
        "Preheat oven. Mix flour, sugar, eggs. Bake 20 minutes. Cool before slicing.",
        "Her friend only said 'c'est la vie, mon ami' and went back to the café.",
        "Guten Tag.",
        "1. 2. 3. 40 50 60 700 800 900 1000 2000 3000 4000 5000 6000",
    ],
)
def test_terse_english_and_text_too_short_to_tell_are_not(text):
    assert not plainly_not_english([text])


@pytest.mark.parametrize("engine", ["onnx", "keras"])
def test_each_warning_comes_once_and_names_its_paragraph(engine):
    long = ["We walked " + "on and on " * 60, "Then we slept."]
    with pytest.warns(TgcmWarning) as caught:
        list(tgcm_tf.load(engine=engine).score_many([STORY, GERMAN, long, GERMAN, long]))
    language, shortened = (str(each.message) for each in caught if each.category is TgcmWarning)
    assert "only English" in language and language.endswith("Try the preset multilingual.")
    assert "paragraph 2 ('Der Hund" in language
    assert "shortened one in paragraph 3 ('We walked" in shortened


def test_a_model_that_does_not_claim_english_is_silent(exported, recwarn):
    exported.model.score(GERMAN)
    assert TgcmWarning not in [each.category for each in recwarn]
