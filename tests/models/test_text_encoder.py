"""A network's vectors: from `embed`, and from a layer that another Keras model trains."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

import toy
from tgcm_tf import InputError, ModelError
from tgcm_tf.core.paragraphs import as_text

PARAGRAPHS = toy.corpus(12, seed=2)
TEXT = tf.constant(list(map(as_text, PARAGRAPHS)))
MAKERS = {
    "tgcm": lambda: toy.NETWORKS["tgcm"](toy.corpus(60)),
    "conditional": lambda: toy.conditional("add"),
    "joint": lambda: toy.joint(strays=0.4),
    "ensemble": toy.ensemble,
}


@pytest.fixture(scope="module", params=MAKERS)
def network(request):
    model = MAKERS[request.param]()
    model.run_eagerly = True
    return model


def test_embed_follows_its_sentences_whatever_their_order_and_batch(network):
    sentences = max(PARAGRAPHS[1:], key=len)
    alone, backwards = network.embed(sentences), network.embed(sentences[::-1])
    assert {name: array.shape for name, array in alone.items()} == {
        "sentence_vectors": (len(sentences), 16),
        "paragraph_vector": (16,),
    }
    assert np.std(alone["sentence_vectors"], axis=0).min() > 0
    assert_allclose(backwards["sentence_vectors"], alone["sentence_vectors"][::-1], atol=1e-5)
    batched = list(network.embed_many(PARAGRAPHS))[PARAGRAPHS.index(sentences)]
    for name in alone:
        assert_allclose(batched[name], alone[name], atol=1e-5)
    with pytest.raises(InputError, match="got one string"):
        network.embed("One. Two.")


def test_the_layer_gives_the_vectors_of_embed_and_zeros_for_a_blank_string(network):
    encoder = network.text_encoder()
    found = encoder(tf.concat([TEXT, [" \n", "rope " * 99]], axis=0))
    for row, expected in enumerate(network.embed_many(PARAGRAPHS)):
        real = found["sentence_mask"][row]
        assert_allclose(found["sentence_vectors"][row][real], expected["sentence_vectors"], atol=1e-4)
        assert_allclose(found["paragraph_vector"][row], expected["paragraph_vector"], atol=1e-4)
        assert not np.any(found["sentence_vectors"][row][~real])
    assert found["shortened"].numpy().tolist() == [*[False] * 13, True]
    assert not any(np.any(value[-2]) for value in found.values())
    assert not np.any(encoder(tf.constant([[""]]))["paragraph_vector"])
    assert not np.allclose(encoder(TEXT, training=True)["paragraph_vector"], found["paragraph_vector"][:-2])


@pytest.mark.filterwarnings("error:Gradients do not exist")
def test_a_classifier_trains_its_own_copy_of_the_encoder_and_reloads_whole(network, tmp_path):
    encoder, original = network.text_encoder(), network.get_weights()
    text = keras.Input((), dtype="string")
    classifier = keras.Model(text, keras.layers.Dense(1)(encoder(text)["paragraph_vector"]))
    encoder.trainable = False
    assert len(classifier.trainable_weights) == 2
    encoder.trainable = True
    before = [weight.numpy() for weight in encoder.trainable_weights]
    classifier.compile(keras.optimizers.Adam(1e-3), "mse")
    losses = classifier.fit(TEXT, np.full(len(PARAGRAPHS), 3.0), epochs=10, verbose=0).history["loss"]
    assert losses[-1] < losses[0]
    assert before and not any(map(np.array_equal, before, encoder.trainable_weights))
    assert all(map(np.array_equal, original, network.get_weights()))

    classifier.save(tmp_path / "classifier.keras")
    reloaded = keras.saving.load_model(tmp_path / "classifier.keras")
    assert_allclose(reloaded(TEXT), classifier(TEXT), atol=1e-5)
    assert len(reloaded.trainable_weights) == len(classifier.trainable_weights)


def test_a_model_on_the_encoder_exports_with_its_tokenizer(network, tmp_path):
    text = keras.Input((), dtype="string")
    model = keras.Model(text, network.text_encoder()(text)["paragraph_vector"])
    model.export(tmp_path / "1", verbose=False)
    with tf.compat.v1.Session(graph=tf.Graph()) as session:  # as a server loads it
        served = tf.compat.v1.saved_model.loader.load(session, ["serve"], str(tmp_path / "1")).signature_def["serve"]
        (given,), (found,) = served.inputs.values(), served.outputs.values()
        vectors = session.run(found.name, {given.name: list(map(as_text, PARAGRAPHS))})
    assert_allclose(vectors, model(TEXT), atol=1e-5)


def test_the_onnx_engine_says_where_vectors_are(light):
    for call in lambda: light.embed(PARAGRAPHS[0]), light.text_encoder:
        with pytest.raises(ModelError, match='engine="keras"'):
            call()
