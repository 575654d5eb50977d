"""What is the conditional pointer's own: its variants, settings and schedule."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

import tgcm_tf
import toy
from tgcm_tf import ConditionalPointer, InputError
from tgcm_tf.training.adamw import BackboneAdamW
from tgcm_tf.training.batches import training_batches

TRAIN = toy.corpus(8)  # one batch
SENTENCES = ["First the rope mast.", "Next the salt.", "Later the seed soil leaf.", "Finally the deck."]


def on_the_papers_schedule(**settings):
    sizes = {name: value for name, value in toy.CONDITIONAL_SIZES.items() if name != "learning_rate"}
    return ConditionalPointer.from_backbone(toy.backbone_folder(), "baseline", seed=0, **sizes, **settings)


def values(weights):
    return [weight.numpy() for weight in weights]


def largest_moves(before, after):
    return np.array([np.abs(new - old).max() for old, new in zip(before, after, strict=True)])


@pytest.mark.parametrize(
    ("fusion", "pointer", "sees"),
    [("baseline", "printed", False), ("baseline", "additive", True), ("only", "printed", True)],
)
def test_only_the_printed_baseline_is_blind_to_what_was_placed(fusion, pointer, sees):
    model = toy.conditional(fusion, pointer=pointer)
    inputs = model.preprocessor.network_inputs(["\n".join(SENTENCES)] * 2, [[0, 1, 2, 3], [1, 0, 2, 3]])
    one_way, other_way = tf.nn.softmax(model(inputs))[:, 2].numpy()
    assert (np.abs(one_way - other_way).max() > 1e-5) == sees


def test_words_are_projected_once_and_not_at_each_step(monkeypatch):
    model = toy.conditional("add")
    memory = model.encode(model.preprocessor(["\n".join(SENTENCES)]))
    monkeypatch.setattr(model.conditional.attention, "project", None)
    del memory["words"]
    scores, _ = model.decode_step(memory, model.initial_state(memory), tf.constant([[-1]]), None)
    assert scores.shape == (1, 1, 4)


def test_the_backbone_is_frozen_for_two_epochs_and_each_rate_reaches_its_weights(tmp_path):
    model = on_the_papers_schedule(weight_decay=0)
    backbone = model.backbone.weights
    rest = [weight for weight in model.trainable_weights if not any(weight is other for other in backbone)]
    states = [(values(backbone), values(rest))]
    record = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: states.append((values(backbone), values(rest))))
    model.fit(TRAIN, epochs=3, callbacks=[record], verbose=0)

    # Adam's first step moves a weight by the rate itself.
    assert not largest_moves(states[0][0], states[2][0]).any()
    assert_allclose(largest_moves(states[0][1], states[1][1]), 1e-4, rtol=0.03)
    assert_allclose(largest_moves(states[2][0], states[3][0]), 1e-5, rtol=0.03)

    # A reloaded model still tells the two groups apart, and does not freeze again.
    model.save(tmp_path / "model.keras")
    reloaded = tgcm_tf.load(tmp_path / "model.keras")
    reloaded.fit(TRAIN, epochs=2, verbose=0)
    moves = largest_moves(states[3][0], values(reloaded.backbone.weights))
    assert 1e-5 < moves.max() < 2.1e-5


def test_a_frozen_step_has_no_backward_pass_through_the_backbone():
    model = on_the_papers_schedule()
    model.optimizer.build(model.trainable_variables)
    spec = training_batches(TRAIN, model.preprocessor, 8, seed=0).element_spec

    def backward_ops(frozen):
        model.optimizer.frozen = frozen
        graph = tf.function(model.train_step, autograph=False).get_concrete_function(spec).graph
        return [op for op in graph.get_operations() if op.name.startswith("gradient") and "backbone" in op.name]

    assert not backward_ops(frozen=True)
    assert backward_ops(frozen=False)


@pytest.mark.parametrize(
    ("frozen_epochs", "fits", "expected"),
    [(None, [4], "FF.."), (None, [2], "F."), (None, [1, 3], "...."), (2, [1, 1, 1], "FF."), (0, [2], "..")],
)
def test_which_epochs_are_frozen(frozen_epochs, fits, expected):
    model, seen = on_the_papers_schedule(frozen_epochs=frozen_epochs), ""
    for epochs in fits:
        callbacks = keras.callbacks.CallbackList(model.optimizer.callbacks(epochs, 0), model=model)
        for epoch in range(epochs):
            callbacks.on_epoch_begin(epoch)
            seen += "F" if model.optimizer.frozen else "."
            callbacks.on_epoch_end(epoch, {})
    assert seen == expected


def test_rates_halve_on_a_plateau_and_fit_still_runs_every_epoch_and_keeps_the_last(monkeypatch):
    model, taus, weights = on_the_papers_schedule(frozen_epochs=9), iter([0.1, 0.1, 0.3, 0.2, 0.3, 0.1, 0.2]), []
    monkeypatch.setattr(model, "_validate", lambda *_: {"tau": next(taus)})
    record = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: weights.append(model.get_weights()))
    history = model.fit(TRAIN, validation_data=TRAIN, epochs=7, callbacks=[record], verbose=0).history
    assert history["learning_rate"] == pytest.approx([1e-4, 1e-4, 5e-5, 5e-5, 2.5e-5, 1.25e-5, 6.25e-6])
    assert not largest_moves(weights[-1], model.get_weights()).any()
    assert largest_moves(weights[2], model.get_weights()).any()


def test_a_users_optimizer_replaces_the_schedule():
    model = on_the_papers_schedule(tune_pieces=False)
    model.compile(keras.optimizers.Adam(1e-3))
    before = values(model.backbone.weights)
    model.fit(TRAIN, epochs=3, verbose=0)
    moved = largest_moves(before, values(model.backbone.weights)) > 5e-4
    assert [weight.name for weight, move in zip(model.backbone.weights, moved, strict=True) if not move] == ["pieces"]


def test_a_backbone_that_the_user_froze_reloads_frozen(tmp_path):
    model = on_the_papers_schedule()
    model.backbone.trainable = False
    model.save(tmp_path / "model.keras")
    assert len(tgcm_tf.load(tmp_path / "model.keras").trainable_weights) == len(model.trainable_weights)


def test_the_optimizer_is_adamw_with_a_rate_for_each_group():
    random = np.random.default_rng(0)
    start = random.normal(size=(2, 5)).astype("float32")
    ours, theirs = ([keras.Variable(start) for _ in range(2)] for _ in range(2))
    optimizer = BackboneAdamW(0.1, backbone_ratio=0.3, decoupled_weight_decay=0.2, warmup=0)
    with pytest.raises(InputError, match="needs a model with a backbone"):
        optimizer.build(ours)
    optimizer.mark_backbone(ours[1:])
    references = [keras.optimizers.AdamW(rate, weight_decay=0.2, epsilon=1e-8) for rate in (0.1, 0.03)]
    for gradient in map(tf.constant, random.normal(size=(6, 2, 5)).astype("float32")):
        optimizer.apply([gradient, gradient], ours)
        for reference, variable in zip(references, theirs, strict=True):
            reference.apply([gradient], [variable])
    assert_allclose(values(ours), values(theirs), atol=1e-5)


def test_a_recipe_gives_table_2_and_settings_override_it():
    model = ConditionalPointer.from_backbone(toy.backbone_folder(), recipe="sind", max_tokens=32, depth=1)
    assert (model.set_encoder.depth, model.word_encoder.width, model.lstm.units) == (1, 64, 128)
    dropouts = model.word_encoder.dropout, model.conditional.attention.dropout, model.pointer.dropout
    assert [dropout.rate for dropout in dropouts] == [0.5, 0.2, 0.3]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fusion": "sum"}, "fusion must be 'add', 'cat', 'only' or 'baseline', not 'sum'"),
        ({"pointer": "dot"}, "pointer must be 'additive' or 'printed', not 'dot'"),
        ({"recipe": "aan"}, "Unknown recipe 'aan'"),
        ({"topics": 3}, "Unknown setting 'topics'"),
        ({"width": 10}, "does not divide"),
        ({"frozen_epochs": -1}, "frozen_epochs must be"),
        ({"learning_rate": 0}, "above 0"),
        ({"plateau_factor": 2}, "1 or less"),
        ({"tune_pieces": "no"}, "true or false"),
    ],
)
def test_bad_settings_are_named_before_any_download(settings, message):
    with pytest.raises(InputError, match=message):
        ConditionalPointer.from_backbone("absent", **settings)
