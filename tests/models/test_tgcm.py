"""What is TGCM's own: the topic branches, the loss and `from_corpus`."""

import numpy as np
import pytest
import tensorflow as tf
from gensim.test.utils import datapath
from scipy.spatial.distance import pdist
from scipy.special import log_softmax

import toy
from tgcm_tf import TGCM, InputError, TgcmWarning, read_paragraphs
from tgcm_tf.core.paragraphs import as_text

build = toy.NETWORKS["tgcm"]


@pytest.mark.parametrize("branch", ["sentence_fusion", "prefix_fusion"])
def test_each_topic_branch_changes_the_output_with_300_topics(branch):
    articles = read_paragraphs(datapath("lee_background.cor"), "paragraphs")[:30]
    model = build(articles, topics=300)
    inputs = model.preprocessor.network_inputs([as_text(articles[0][:5])], [[0, 1, 2, 3, 4]])
    before = model(inputs).numpy()
    kernel = getattr(model, branch).feed_forward.inner.kernel
    kernel.assign(np.zeros(kernel.shape))
    assert np.abs(model(inputs).numpy() - before).max() > 1e-3


FARM_AND_PORT = [["The goats grazed.", "A goat grazes."], ["The ships sailed.", "A ship sails.", "Ships sail."]] * 10


@pytest.mark.parametrize("stems", [True, False])
def test_with_stems_a_form_that_the_lda_never_saw_has_its_stems_topics(stems):
    model = build(FARM_AND_PORT, topics=2, lda_alpha=0.1, lda_stems=stems, extra_text=["Sailing."])
    seen, unseen, no_terms = model.infer_topics([["Sailed."], ["Sailing."], ["The."]])
    assert np.abs(seen - no_terms).max() > 0.2
    assert unseen == pytest.approx(seen if stems else no_terms)


def test_a_topic_is_named_by_the_most_frequent_word_of_each_stem():
    names = build(FARM_AND_PORT, topics=2).topic_names(0, count=10)
    assert sorted(name[:4] for name in names) == ["goat", "graz", "sail", "ship"]
    assert "ships" in names


def test_text_without_content_words_cannot_have_topics():
    with pytest.raises(InputError, match="no content words"):
        build([["It is 1.", "It was 2."]] * 3)


def test_a_model_stored_before_stemming_says_that_it_counts_whole_words():
    config = build(FARM_AND_PORT).get_config()
    assert TGCM.from_config(config).settings.lda_stems
    del config["lda_stems"]
    assert not TGCM.from_config(config).settings.lda_stems


def test_the_topics_of_each_sentence_reach_the_loss():
    articles = read_paragraphs(datapath("lee_background.cor"), "paragraphs")[:30]
    model, order = build(articles, topics=30), tf.constant([[0, 1, 2, 3, 4]])
    inputs = model.preprocessor.network_inputs([as_text(articles[0][:5])], order)
    topics = model.inspect(inputs, model.encode(inputs), order)["topics"][0].numpy()
    assert pdist(topics, "cityblock").min() > 0.05
    with tf.GradientTape() as tape:
        loss = model.loss(order, model(inputs))
    kernels = [branch.feed_forward.inner.kernel for branch in (model.sentence_fusion, model.prefix_fusion)]
    assert all(np.abs(gradient).max() > 1e-5 for gradient in tape.gradient(loss, kernels))


def test_equation_9_loss():
    model = build(toy.corpus(20), l2=0.01)
    order = np.array([[2, 0, 1], [1, 0, -1]])
    logits = np.random.default_rng(0).normal(size=(2, 3, 3)).astype("float32")
    p = log_softmax(logits, axis=-1)
    likelihood = (p[0, 0, 2] + p[0, 1, 0] + p[0, 2, 1]) + (p[1, 0, 1] + p[1, 1, 0])
    squares = sum((weight.numpy() ** 2).sum() for weight in model.trainable_weights)
    assert float(model.compute_loss(y=order, y_pred=logits)) == pytest.approx(-likelihood / 2 + 0.01 / 2 * squares)


def test_a_seed_fixes_vectors_topics_and_weights():
    first, again, other = (build(toy.corpus(20), seed=seed).get_weights() for seed in (1, 1, 2))
    assert all(map(np.array_equal, first, again))
    assert not all(map(np.array_equal, first, other))


def test_extra_text_adds_words():
    model = build(toy.corpus(20), extra_text=["A zebra grazes.", ["The yak sleeps."]])
    assert {"zebra", "yak"} <= set(model.preprocessor.vocabulary)


def test_glove_vectors_reach_the_embedding():
    with pytest.warns(TgcmWarning, match="covers only"):
        model = build(toy.corpus(20), vectors=datapath("test_glove.txt"))
    with open(datapath("test_glove.txt"), encoding="utf-8") as file:
        glove = {word: np.array(numbers, float) for word, *numbers in map(str.split, file)}
    ids = model.preprocessor(["the of"])["token_ids"][0, 0]
    the, of = model.embedding(ids).numpy()
    assert np.corrcoef(the - of, glove["the"] - glove["of"])[0, 1] == pytest.approx(1)  # centred and scaled


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"topic": 3}, "Unknown setting 'topic'"),
        ({"topics": -1}, "topics must be"),
        ({"width": 10, "heads": 3}, "does not divide"),
        ({"dropout": 1}, "dropout must be"),
        ({"max_tokens": 8}, "32 or more"),
        ({"extra_text": "notes.txt"}, "not one string"),
        ({"topics": 0, "vectors": "v.txt", "extra_text": ["more"]}, "cannot be used with a vectors file"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        TGCM.from_corpus(toy.corpus(5), **settings)
