"""tools/results/average.py, and the callbacks of a run, which it relies on."""

import runpy
import sys
from pathlib import Path

import keras
import numpy as np
import pytest

import tgcm_tf
import toy
from tgcm_tf import InputError, runs
from tgcm_tf.runs.checkpoint import read_progress

TOOL = Path(__file__).parents[2] / "tools" / "results" / "average.py"


def weights(model):
    return np.concatenate([weight.numpy().ravel() for weight in model.trainable_weights])


def test_the_saved_model_is_the_mean_that_validates_best(tmp_path, write_jsonl, monkeypatch, capsys):
    train = write_jsonl(tmp_path / "train.jsonl", toy.corpus(40))
    changes = {**toy.SIZES, "depth": 1, "batch_size": 12, "epochs": 3}
    settings, steps = runs.resolve_settings([train], "tgcm-s", changes=changes), []
    keeper = keras.callbacks.LambdaCallback(on_train_batch_end=lambda batch, logs: steps.append(weights(keeper.model)))
    whole = runs.train(settings, tmp_path / "whole", verbose=0, callbacks=[keeper])
    assert len(steps) == 9

    class Stopper(keras.callbacks.Callback):
        def on_epoch_begin(self, epoch, logs=None):
            if epoch == 1:
                raise KeyboardInterrupt

    run, out = tmp_path / "run", tmp_path / "mean.keras"
    with pytest.raises(KeyboardInterrupt):
        runs.train(settings, run, verbose=0, callbacks=[Stopper()])

    evaluate, scored = tgcm_tf.TGCM.evaluate, []

    def watched(model, *args, **kwargs):
        scores = evaluate(model, *args, **kwargs)
        scored.append((scores["tau"], weights(model)))
        return scores

    monkeypatch.setattr(tgcm_tf.TGCM, "evaluate", watched)
    monkeypatch.setattr(sys, "argv", ["average.py", str(run), "--out", str(out)])
    main = runpy.run_path(str(TOOL))["main"]
    main()
    assert read_progress(run / "checkpoint.npz").history == [pytest.approx(logs, abs=1e-5) for logs in whole.history]
    printed = capsys.readouterr().out
    for first, (tau, mean) in zip((3, 2), scored[-2:], strict=True):
        assert f"| {first} to 3 | {tau:.4f} |" in printed
        np.testing.assert_allclose(mean, np.mean(steps[3 * (first - 1) :], axis=0), atol=1e-5)
    np.testing.assert_array_equal(weights(tgcm_tf.load(out)), max(scored[-2:], key=lambda pair: pair[0])[1])

    monkeypatch.setattr(sys, "argv", ["average.py", str(tmp_path / "whole"), "--out", str(out)])
    with pytest.raises(InputError, match="nothing to average"):
        main()
