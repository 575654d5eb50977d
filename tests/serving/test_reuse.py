"""An export inside another Keras model."""

import shutil

import keras
import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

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
