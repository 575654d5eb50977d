"""Keras's `evaluate` and `predict` on paragraphs, and calibration."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np

from tgcm_tf.metrics import Evaluation, OrderMetric
from tgcm_tf.models.forks import claim_tensorflow
from tgcm_tf.models.network import Network
from tgcm_tf.text.datasets import first_batches
from tgcm_tf.training.unsupported import refuse


class Evaluating(Network):
    """The methods of `OrderingModel` that evaluate, predict and calibrate."""

    default_batch_size = 16
    _extra_metrics: Callable[[], list[OrderMetric]]  # set by `compile`

    def evaluate(
        self,
        x: Any,
        y: None = None,
        batch_size: int | None = None,
        verbose: Any = "auto",
        sample_weight: None = None,
        steps: int | None = None,
        callbacks: Sequence[keras.callbacks.Callback] | None = None,
        return_dict: bool = False,
        *,
        beam: int | None = None,
        aim: str | None = None,
        seed: int = 0,
    ) -> dict[str, float] | list[float]:
        """Shuffles each paragraph with `seed`, decodes it and scores the result. It prints nothing.

        Returns:
            `loss`, `tau`, `pmr`, `accuracy`, `accuracy_micro`, `head`, `tail` and `adjacent`, as a list or
            by name. One-sentence paragraphs are left out.
        """
        claim_tensorflow()
        refuse("evaluate", y=y, sample_weight=sample_weight)
        x = first_batches(x, steps, batch_size or self.default_batch_size)
        callback_list = keras.callbacks.CallbackList(callbacks, model=self)
        callback_list.on_test_begin()
        scores = self._scores(self.assess(x, beam=beam, aim=aim, seed=seed, batch_size=batch_size))
        callback_list.on_test_end(scores)
        return scores if return_dict else list(scores.values())

    def predict(
        self,
        x: Any,
        batch_size: int | None = None,
        verbose: Any = "auto",
        steps: int | None = None,
        callbacks: Sequence[keras.callbacks.Callback] | None = None,
        *,
        beam: int | None = None,
        aim: str | None = None,
    ) -> np.ndarray:
        """The paragraphs' orders as `int32[paragraphs, n]`, padded with -1. It prints nothing."""
        claim_tensorflow()
        x = first_batches(x, steps, batch_size or self.default_batch_size)
        callback_list = keras.callbacks.CallbackList(callbacks, model=self)
        callback_list.on_predict_begin()
        orders = super().predict(x, batch_size, beam=beam, aim=aim)
        callback_list.on_predict_end()
        return orders

    def calibrate(self, x: Any) -> float:
        """Fits `temperature` to paragraphs that the model was not trained on, and returns it."""
        self._calibrate(x)
        return float(self.temperature.numpy())

    def _calibrate(self, x: Any, batch_size: int | None = None) -> Evaluation:
        """Fits the temperature, and returns the greedy evaluation that it used, which no temperature changes."""
        greedy = self.assess(x, beam=1, batch_size=batch_size)
        self.temperature.assign(greedy.best_temperature())
        return greedy

    def _scores(self, evaluation: Evaluation) -> dict[str, float]:
        return evaluation.scores(self._extra_metrics())
