"""Optimizers with a built-in learning rate schedule."""

from typing import Any

import keras
import tensorflow as tf

from tgcm_tf.core.checks import check_number


class Scheduled(keras.optimizers.Optimizer):
    """An optimizer whose learning rate warms up and then decays linearly, over the steps given to `plan`.

    `learning_rate` stays a plain number, the peak, so callbacks such as `ReduceLROnPlateau` can change it.
    The place in the schedule is among the optimizer's variables, so checkpoints hold it.

    Args:
        warmup: The share of the steps over which the learning rate rises.
        decay: Whether it falls afterwards.
    """

    def __init__(self, *args: Any, warmup: float = 0.05, decay: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        check_number("warmup", warmup, below=1)
        self.warmup, self.decay = warmup, decay
        self.first_step = self.add_variable((), dtype="int64", name="first_step")
        self.total_steps = self.add_variable((), dtype="int64", name="total_steps")

    def plan(self, done: int, total: int) -> None:
        """Stretches the schedule over `total` steps, of which `done` are finished."""
        self.first_step.assign(int(self.iterations.numpy()) - done)
        self.total_steps.assign(total)

    def rate_factor(self, back: int = 0) -> tf.Tensor:
        """The factor on `learning_rate` in the next step, or `back` steps before it. It is 1 until `plan` is called."""
        step = tf.cast(tf.cast(self.iterations, tf.int64) - self.first_step - back, tf.float32)
        total = tf.cast(self.total_steps, tf.float32)
        rising = (step + 1) / tf.maximum(self.warmup * total, 1.0)
        falling = (total - step) / tf.maximum((1 - self.warmup) * total, 1.0) if self.decay else 1.0
        return tf.where(total > 0, tf.clip_by_value(tf.minimum(rising, falling), 0.0, 1.0), 1.0)

    def last_rate(self) -> float:
        """The learning rate of the last step that was taken."""
        return float(self.learning_rate.numpy() * self.rate_factor(back=1))

    def callbacks(self, epochs: int, initial_epoch: int) -> list[keras.callbacks.Callback]:
        """The callbacks that the schedule needs in a `fit` with these arguments."""
        return []

    def apply(self, grads: Any, trainable_variables: Any = None) -> None:
        # Computed once a step. Computed for each variable, the schedule would be half of the training graph.
        self._terms = self._step_terms()
        try:
            super().apply(grads, trainable_variables)
        finally:
            self._terms = None

    def _step_terms(self) -> Any:
        """The values that every variable's update shares in this step."""
        return self.learning_rate * self.rate_factor()

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        super().update_step(gradient, variable, self._terms)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "warmup": self.warmup, "decay": self.decay}


@keras.saving.register_keras_serializable("tgcm_tf")
class ScheduledRMSprop(Scheduled, keras.optimizers.RMSprop):
    """RMSProp on the schedule of `Scheduled`.

    >>> optimizer = ScheduledRMSprop(0.01, warmup=0.5)
    >>> optimizer.plan(done=0, total=8)
    >>> float(optimizer.rate_factor())
    0.25
    """
