"""Keras's `compile` and `fit` on paragraphs."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tgcm_tf.core.caller import warn
from tgcm_tf.core.checks import check_whole_number
from tgcm_tf.core.search import DEFAULT_BEAM
from tgcm_tf.errors import InputError
from tgcm_tf.metrics import OrderMetric
from tgcm_tf.models.forks import claim_tensorflow
from tgcm_tf.models.network import Network
from tgcm_tf.text.datasets import first_batches
from tgcm_tf.training.batches import training_batches
from tgcm_tf.training.examples import read_examples, split_examples, training_examples
from tgcm_tf.training.gpus import warn_of_unused_gpu
from tgcm_tf.training.loss import PointerLoss
from tgcm_tf.training.optimizers import Scheduled
from tgcm_tf.training.rate_log import with_rate_logged
from tgcm_tf.training.replicas import from_chief, spans_workers
from tgcm_tf.training.step import train_step
from tgcm_tf.training.unsupported import refuse, refuse_labelled
from tgcm_tf.training.validation import Validation


class Fitting(Network):
    """The methods of `OrderingModel` that compile and train it."""

    def default_optimizer(self) -> keras.optimizers.Optimizer:
        """A new optimizer on the network's own schedule."""
        raise NotImplementedError

    def compile(
        self,
        optimizer: Any = "auto",
        loss: Any = "auto",
        loss_weights: Any = None,
        metrics: Any = None,
        *,
        steps_per_execution: int = 1,
        jit_compile: Any = False,
        **kwargs: Any,
    ) -> None:
        """Configures training as in Keras. The optimizer and the loss default to the network's own.

        An `OrderMetric` among `metrics` joins the standard ones, which `evaluate` and validation compute
        from decoded orders. Any other metric sees the teacher-forced logits of training.
        """
        if jit_compile is True:
            warn("jit_compile is left off: XLA needs fixed shapes, and those of packed sentences change in each batch.")
        if steps_per_execution != 1:
            warn("steps_per_execution is left at 1: with more, epochs would overrun their ends and the schedule.")
        given = keras.tree.flatten(metrics or [])
        super().compile(
            optimizer=self.default_optimizer() if optimizer == "auto" else optimizer,
            loss=PointerLoss() if loss == "auto" else loss,
            metrics=[metric for metric in given if not isinstance(metric, OrderMetric)] or None,
            loss_weights=loss_weights,
            jit_compile=False,
            **kwargs,
        )
        # Behind a function, since Keras would log any metric that it finds on the model at each training step.
        self._extra_metrics = lambda: [metric for metric in given if isinstance(metric, OrderMetric)]

    def get_compile_config(self) -> dict[str, Any]:
        config = super().get_compile_config()
        metrics = [*(config["metrics"] or []), *keras.saving.serialize_keras_object(self._extra_metrics())]
        optimizer = keras.saving.serialize_keras_object(self.optimizer)  # with any loss scaling, whose state is stored
        return {**config, "optimizer": optimizer, "metrics": metrics, "optimizer_built": self.optimizer.built}

    def compile_from_config(self, config: dict[str, Any]) -> None:
        config = keras.saving.deserialize_keras_object(config)
        built = config.pop("optimizer_built")
        self.compile(**config)
        if built:
            self.optimizer.build(self.trainable_variables)

    def _schedule(self) -> Scheduled | None:
        """The compiled optimizer, if it has a schedule."""
        optimizer = getattr(self.optimizer, "inner_optimizer", self.optimizer)
        return optimizer if isinstance(optimizer, Scheduled) else None

    def fit(
        self,
        x: Any,
        y: None = None,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: Any = "auto",
        callbacks: Sequence[keras.callbacks.Callback] | None = None,
        validation_split: float = 0.0,
        validation_data: Any = None,
        shuffle: bool = True,
        class_weight: None = None,
        sample_weight: Any = None,
        initial_epoch: int = 0,
        steps_per_epoch: int | None = None,
        validation_steps: int | None = None,
        validation_batch_size: int | None = None,
        validation_freq: int | Sequence[int] = 1,
        *,
        validation_beam: int = DEFAULT_BEAM,
        seed: int | None = None,
        initial_step: int = 0,
    ) -> keras.callbacks.History:
        """Trains on paragraphs in their authors' order. Arguments not listed are as in Keras.

        It runs every epoch and keeps the last one's weights, unless a callback such as `EarlyStopping` says otherwise.

        Args:
            x: An iterable of paragraphs, or a `tf.data.Dataset` of them. It is read once, into a temporary file
                if it is large. One that never ends needs `steps_per_epoch`.
            batch_size: By default that of a batched dataset, or else the network's own.
            shuffle: Whether the paragraphs are shuffled. Their sentences always are.
            sample_weight: A number for each paragraph, which multiplies its losses.
            validation_data: Paragraphs, as for `x`. They are shuffled and decoded after each epoch, which logs
                `val_tau`, `val_pmr`, `val_accuracy` and the other scores of `evaluate`, and calibrates the model.
                Without it, the model's temperature goes back to 1.
            validation_beam: The beam for that decoding.
            seed: Fixes the batches. By default it comes from `keras.utils.set_random_seed`.
            initial_step: How many batches of `initial_epoch` are done, when resuming inside it. Callbacks
                then see two trainings: the rest of that epoch, and the epochs after it.
        """
        claim_tensorflow()
        refuse("fit", y=y, class_weight=class_weight)
        refuse_labelled(validation_data)
        check_whole_number("epochs", epochs, least=0)
        check_whole_number("steps_per_epoch", steps_per_epoch or 1)
        warn_of_unused_gpu()
        in_all = max(epochs, 1) * (steps_per_epoch or 0)
        train, batch_size = training_examples(x, sample_weight, batch_size, self.default_batch_size, in_all)
        if validation_data is None:
            train, held_out = split_examples(train, validation_split, x)
            validation_data = held_out or None
        steps = steps_per_epoch or math.ceil(len(train) / batch_size)
        if not 0 <= initial_step < steps:
            raise InputError(f"initial_step must be below the {steps} steps of an epoch, not {initial_step}.")
        callbacks = list(callbacks or [])
        if schedule := self._schedule():
            schedule.plan(done=initial_epoch * steps + initial_step, total=epochs * steps)
            callbacks = with_rate_logged(schedule, [*schedule.callbacks(epochs, initial_epoch), *callbacks])
        if validation_data is not None:
            check_whole_number("validation_beam", validation_beam)
            some = first_batches(validation_data, validation_steps, validation_batch_size or batch_size)
            valid = read_examples(some, "validation data")
            due = range(0, epochs + 1, validation_freq) if isinstance(validation_freq, int) else validation_freq
            validate = partial(self._validate, valid, validation_beam, validation_batch_size)
            callbacks = [Validation(validate, callbacks, due), *callbacks]
        seed = int(from_chief(self.distribute_strategy, np.random.randint(2**31) if seed is None else seed))
        if epochs and not (initial_epoch or initial_step):
            self._learn_from(train, seed)
        if spans_workers(self.distribute_strategy):  # each worker's topics and word vectors may differ slightly
            self.set_weights([from_chief(self.distribute_strategy, weight) for weight in self.get_weights()])

        def run(first: int, last: int, skipped: int) -> keras.callbacks.History:
            with self.distribute_strategy.scope():
                done = first * steps + skipped
                batches = training_batches(train, self.preprocessor, batch_size, seed, done, self.stray_share, shuffle)
            options = {"callbacks": callbacks, "verbose": verbose, "shuffle": False}
            with self._kernels():
                return super(Fitting, self).fit(
                    batches, initial_epoch=first, epochs=last, steps_per_epoch=steps - skipped, **options
                )

        if initial_epoch >= epochs:
            return run(initial_epoch, epochs, 0)
        if validation_data is None:  # the old temperature was fitted to other weights, and training fits these to 1
            self.temperature.assign(1.0)
        # Keras gives every epoch of a call the same length, so an unfinished epoch gets a separate call.
        history = run(initial_epoch, initial_epoch + 1 if initial_step else epochs, initial_step)
        if initial_step and not self.stop_training and initial_epoch + 1 < epochs:
            begun, history = history, run(initial_epoch + 1, epochs, 0)
            history.epoch = begun.epoch + history.epoch
            history.history = {name: begun.history.get(name, []) + values for name, values in history.history.items()}
        if validation_data is not None and history.epoch and history.epoch[-1] + 1 not in due:
            self._validate(valid, 1, validation_batch_size)
        return history

    def _learn_from(self, train: Sequence[list[str]], seed: int) -> None:
        """A hook for anything that the network fits to the whole corpus, before the first step."""

    def _kernels(self) -> AbstractContextManager[None]:
        """A scope with the TensorFlow options under which this network trains fastest."""
        return nullcontext()

    def train_step(self, data: Any) -> dict[str, Any]:
        return train_step(self, self._weights_to_update(), data)

    def _weights_to_update(self) -> list[keras.Variable]:
        """The weights that the training step updates. It is read when the step is traced."""
        return self.trainable_weights

    def _maybe_symbolic_build(self, iterator: Any = None, data_batch: Any = None) -> None:
        """Builds from a dummy batch. Keras's default fails when the replicas' batches differ in shape."""
        super()._maybe_symbolic_build(data_batch=(self.preprocessor.network_inputs(["."], [[0]]), tf.constant([[0]])))

    def _validate(self, valid: list[list[str]], beam: int, batch_size: int | None) -> dict[str, float]:
        greedy = self._calibrate(valid, batch_size)
        scores = self._scores(greedy if beam == 1 else self.assess(valid, beam=beam, batch_size=batch_size))
        # Every worker takes the chief's scores, so that all stop at the same epoch.
        *values, temperature = from_chief(self.distribute_strategy, [*scores.values(), self.temperature.numpy()])
        self.temperature.assign(temperature)
        return dict(zip(scores, map(float, values), strict=True))
