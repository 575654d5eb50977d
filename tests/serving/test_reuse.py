"""An export inside another Keras model."""

import shutil

import keras
import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

import tgcm_tf
import toy
from tgcm_tf import InputError, ModelError
from tgcm_tf.core.paragraphs import as_text
from tgcm_tf.serving import SavedModelLayer


def test_a_head_trains_on_embed_and_reloads_beside_its_export(exported, tmp_path, monkeypatch):
    home = shutil.copytree(exported.folder, tmp_path / "home" / "toy").parent
    monkeypatch.chdir(home)
    text = keras.Input((), dtype="string")
    vectors = SavedModelLayer("toy/1", signature="embed")(text)["paragraph_vector"]
    classifier = keras.Model(text, keras.layers.Dense(3, "softmax")(vectors))
    classifier.compile(keras.optimizers.Adam(0.1), "sparse_categorical_crossentropy")
    rows = tf.constant([as_text(sentences) for sentences in toy.corpus(60)])
    themes = [
        [row.split()[2].strip(b".").decode() in theme for theme in toy.THEMES].index(True) for row in rows.numpy()
    ]
    losses = classifier.fit(rows, np.array(themes), epochs=20, verbose=0).history["loss"]
    assert losses[-1] < 0.7 * losses[0]
    assert len(classifier.weights) == 2

    classifier.save("classifier.keras")
    monkeypatch.chdir(moved := home.rename(tmp_path / "moved"))
    assert_allclose(keras.saving.load_model("classifier.keras")(rows), classifier(rows), atol=1e-6)

    (moved / "toy" / "1" / "variables" / "variables.index").write_bytes(b"other weights")
    with pytest.raises(ModelError, match="needs the export that it was built on"):
        keras.saving.load_model("classifier.keras")


def test_pins_and_other_signatures(exported):
    sentences = ["Next the rope.", "First the mast.", "Later the deck."]
    layer, rows = SavedModelLayer(exported.folder / "1", "beam_search"), tf.constant([[as_text(sentences)]])
    assert layer(rows)["order"].numpy().tolist() == [exported.model.order(sentences).order]
    assert layer(rows, first=np.array([2]), last=np.array([1]))["order"].numpy().tolist() == [[2, 0, 1]]
    with pytest.raises(InputError, match="Unknown signature 'order'"):
        SavedModelLayer(exported.folder / "1", "order")
    with pytest.raises(ModelError, match="Name one version"):
        SavedModelLayer(exported.folder)


def test_the_layer_refuses_to_be_trainable_and_opens_a_config_that_says_it_is(exported):
    layer, text = SavedModelLayer(exported.folder / "1"), keras.Input((), dtype="string")
    for holder in layer, keras.Model(text, layer(text)):
        holder.trainable = False
        with pytest.raises(InputError, match="text_encoder"):
            holder.trainable = True
    with pytest.raises(InputError, match="text_encoder"):
        SavedModelLayer(exported.folder / "1", trainable=True)
    assert not SavedModelLayer.from_config(layer.get_config() | {"trainable": True}).trainable


def test_load_says_that_an_export_is_one(exported):
    for path in exported.folder, exported.folder / "1":
        with pytest.raises(ModelError, match="is a SavedModel export"):
            tgcm_tf.load(path)


@pytest.mark.parametrize("signature", ["serving_default", "beam_search", "score", "embed"])
def test_every_signature_marks_a_shortened_row_and_only_embed_takes_unsplit_prose(exported, signature):
    rows = ["First the rope. Next the mast. Later the deck.\n", f"The mast.\n{'rope ' * 99}", "One. Two.\nThree."]
    found = SavedModelLayer(exported.folder / "1", signature)(tf.constant(rows))
    assert found["shortened"].numpy().tolist() == [False, True, False]
    assert found["status"].numpy().tolist() == [0 if signature == "embed" else 4, 0, 0]
    assert found["num_sentences"].numpy().tolist() == [int(signature == "embed"), 2, 2]
