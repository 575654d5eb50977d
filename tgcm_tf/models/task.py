"""The task that every network shares: fit, evaluate, order, save and export."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import keras
import numpy as np
import tensorflow as tf

from tgcm_tf.corpus.paragraphs import check_order, check_paragraph
from tgcm_tf.decoding import Memory, State
from tgcm_tf.errors import InputError, check_format_version, check_whole_number
from tgcm_tf.files import StrPath
from tgcm_tf.metrics import OrderMetric
from tgcm_tf.models.evaluation import Evaluation, run_evaluation
from tgcm_tf.models.inference import Inference
from tgcm_tf.results import DEFAULT_BEAM, Ordering
from tgcm_tf.text.preprocessor import Features, Preprocessor
from tgcm_tf.training import PointerLoss, Scheduled, Validation, read_examples, training_batches
from tgcm_tf.training.examples import iterate_paragraphs, pad_orders, split_examples
from tgcm_tf.training.validation import evaluate_with_callbacks

if TYPE_CHECKING:
    from tgcm_tf.report import Explanation

FORMAT_VERSION = 1
_INFERENCE_BATCH = 64


class OrderingModel(keras.Model):
    """A `keras.Model` that takes paragraphs, as lists of sentences, wherever Keras takes arrays.

    A network subclasses it. It passes a functional graph from the preprocessor's tensors and an `order` to
    `float[batch, steps, n]` logits, and with the same layers implements `tgcm_tf.decoding.Decoder`.
    """

    default_batch_size = 16

    def __init__(self, preprocessor: Preprocessor, inputs: Any, outputs: Any, **kwargs: Any) -> None:
        super().__init__(inputs=inputs, outputs=outputs, **kwargs)
        self.preprocessor = preprocessor
        self.compile()

    # What a network supplies. `tgcm_tf.decoding.Decoder` describes the first three.

    def encode(self, features: Features) -> Memory:
        raise NotImplementedError

    def initial_state(self, memory: Memory) -> State:
        raise NotImplementedError

    def decode_step(
        self, memory: Memory, state: State, previous: tf.Tensor, placed: tf.Tensor
    ) -> tuple[tf.Tensor, State]:
        raise NotImplementedError

    def inspect(self, features: Features, memory: Memory, order: tf.Tensor) -> dict[str, tf.Tensor]:
        """What `explain` shows besides probabilities, along `order`. A network gives those of these that it has.

        `encoder_attention` and `conditional_attention` are `float[batch, n, heads, tokens]`, the second at the
        step that places each sentence. `gates` is `float[batch, steps, n]`. `topics`, `float[batch, n, topics]`,
        comes with `paragraph_topics`, `float[batch, topics]`, and a method `topic_names`.
        """
        return {}

    def default_optimizer(self) -> keras.optimizers.Optimizer:
        """A new optimizer on the network's own schedule."""
        raise NotImplementedError

    # Ordering

    def order(self, sentences: Sequence[str], *, beam: int = DEFAULT_BEAM) -> Ordering:
        """Puts one paragraph's sentences in order. A `beam` of 1 is greedy."""
        return next(self.order_many([check_paragraph(sentences)], beam=beam))

    def order_many(
        self, paragraphs: Iterable[Sequence[str]], *, beam: int = DEFAULT_BEAM, batch_size: int | None = None
    ) -> Iterator[Ordering]:
        """Orders any iterable of paragraphs lazily, batched by length, with results in the caller's order."""
        return self._inference.order(iterate_paragraphs(paragraphs), *_search_sizes(beam, batch_size))

    def predict(
        self, x: Any, batch_size: int | None = None, verbose: Any = "auto", *, beam: int = DEFAULT_BEAM
    ) -> np.ndarray:
        """The paragraphs' orders as `int32[paragraphs, n]`, padded with -1. It prints nothing."""
        return pad_orders([result.order for result in self.order_many(x, beam=beam, batch_size=batch_size)])

    def explain(
        self, sentences: Sequence[str], *, order: Iterable[int] | None = None, beam: int = DEFAULT_BEAM
    ) -> "Explanation":
        """What the model sees and chooses at each step of its own order, or of the `order` given."""
        from tgcm_tf.report import explain

        sentences = check_paragraph(sentences)
        order = self.order(sentences, beam=beam).order if order is None else check_order(order, len(sentences))
        return explain(self, sentences, order, self._inference.inspect(sentences, order))

    @cached_property
    def _inference(self) -> Inference:
        return Inference(self)

    # Training and evaluation

    def compile(
        self,
        optimizer: Any = "auto",
        loss: Any = "auto",
        *,
        metrics: Any = None,
        jit_compile: Any = False,
        **kwargs: Any,
    ) -> None:
        """As in Keras, with the network's own optimizer and loss for what is left out.

        An `OrderMetric` among `metrics` joins the standard ones, which `evaluate` and validation compute
        from decoded orders. Any other metric sees the teacher-forced logits of training.
        """
        given = keras.tree.flatten(metrics or [])
        super().compile(
            optimizer=self.default_optimizer() if optimizer == "auto" else optimizer,
            loss=PointerLoss() if loss == "auto" else loss,
            metrics=[metric for metric in given if not isinstance(metric, OrderMetric)] or None,
            jit_compile=jit_compile is True,  # "auto" would compile again for each batch shape on a GPU
            **kwargs,
        )
        # Behind a function, since Keras would log any metric that it finds on the model at each training step.
        self._extra_metrics = lambda: [metric for metric in given if isinstance(metric, OrderMetric)]

    def _schedule(self) -> Scheduled | None:
        """The compiled optimizer, if it has a schedule."""
        optimizer = getattr(self.optimizer, "inner_optimizer", self.optimizer)
        return optimizer if isinstance(optimizer, Scheduled) else None

    def fit(
        self,
        x: Any,
        *,
        epochs: int = 1,
        batch_size: int | None = None,
        validation_data: Any = None,
        validation_split: float = 0.0,
        validation_freq: int | Sequence[int] = 1,
        validation_beam: int = DEFAULT_BEAM,
        callbacks: Sequence[keras.callbacks.Callback] | None = None,
        verbose: Any = "auto",
        seed: int | None = None,
        initial_epoch: int = 0,
        initial_step: int = 0,
        steps_per_epoch: int | None = None,
    ) -> keras.callbacks.History:
        """Trains on paragraphs in their authors' order. Arguments not listed are as in Keras.

        Args:
            x: An iterable of paragraphs, or a finite `tf.data.Dataset` of them.
            validation_data: The same. It is shuffled and decoded after each epoch, which logs `val_tau`,
                `val_pmr`, `val_accuracy` and the other scores of `evaluate`.
            validation_beam: The beam for that decoding.
            seed: Fixes the batches. By default it comes from `keras.utils.set_random_seed`.
            initial_step: How many batches of `initial_epoch` are done, when resuming inside it. Callbacks
                then see two trainings: the rest of that epoch, and the epochs after it.
        """
        check_whole_number("epochs", epochs, least=0)
        batch_size = self.default_batch_size if batch_size is None else batch_size
        check_whole_number("batch_size", batch_size)
        train, valid = split_examples(x, validation_data, validation_split)
        steps = steps_per_epoch or math.ceil(len(train) / batch_size)
        if not 0 <= initial_step < steps:
            raise InputError(f"initial_step must be below the {steps} steps of an epoch, not {initial_step}.")
        callbacks = list(callbacks or [])
        if schedule := self._schedule():
            schedule.plan(done=initial_epoch * steps + initial_step, total=epochs * steps)
            callbacks = [*schedule.callbacks(epochs, initial_epoch, initial_step), *callbacks]
        if valid:
            check_whole_number("validation_beam", validation_beam)
            due = range(0, epochs + 1, validation_freq) if isinstance(validation_freq, int) else validation_freq
            validation = Validation(lambda: self._scores(self.assess(valid, beam=validation_beam)), callbacks, due)
            callbacks = [validation, *callbacks]
        seed = int(np.random.randint(2**31)) if seed is None else seed

        def run(first: int, last: int, skipped: int) -> keras.callbacks.History:
            batches = training_batches(train, self.preprocessor, batch_size, seed, skip=first * steps + skipped)
            options = {"callbacks": callbacks, "verbose": verbose, "shuffle": False}
            return super(OrderingModel, self).fit(
                batches, initial_epoch=first, epochs=last, steps_per_epoch=steps - skipped, **options
            )

        if not initial_step or initial_epoch >= epochs:
            return run(initial_epoch, epochs, 0)
        # Keras gives every epoch of a call the same length, so the rest of a begun one is a call of its own.
        begun = run(initial_epoch, initial_epoch + 1, initial_step)
        if self.stop_training or initial_epoch + 1 == epochs:
            return begun
        rest = run(initial_epoch + 1, epochs, 0)
        rest.epoch = begun.epoch + rest.epoch
        rest.history = {name: begun.history.get(name, []) + values for name, values in rest.history.items()}
        return rest

    def evaluate(
        self,
        x: Any,
        *,
        beam: int = DEFAULT_BEAM,
        seed: int = 0,
        batch_size: int | None = None,
        return_dict: bool = False,
        callbacks: Sequence[keras.callbacks.Callback] | None = None,
        verbose: Any = "auto",
    ) -> dict[str, float] | list[float]:
        """Shuffles each paragraph with `seed`, decodes it and scores the result. It prints nothing.

        Returns:
            `loss`, `tau`, `pmr`, `accuracy`, `accuracy_micro`, `head`, `tail` and `adjacent`, as a list or
            by name. One-sentence paragraphs are left out.
        """
        for callback in callbacks or []:
            callback.set_model(self)
        scores = evaluate_with_callbacks(
            lambda: self._scores(self.assess(x, beam=beam, seed=seed, batch_size=batch_size)), callbacks or []
        )
        return scores if return_dict else list(scores.values())

    def assess(self, x: Any, *, beam: int = DEFAULT_BEAM, seed: int = 0, batch_size: int | None = None) -> Evaluation:
        """What `evaluate` does, with each paragraph's answer kept, for intervals and error analysis."""
        return run_evaluation(
            self._inference, read_examples(x, "evaluation data"), *_search_sizes(beam, batch_size), seed
        )

    def _scores(self, evaluation: Evaluation) -> dict[str, float]:
        return evaluation.scores(self._extra_metrics())

    # Storing

    def export(self, filepath: StrPath) -> Path:
        """Writes a SavedModel whose `serving_default` orders strings greedily, and returns its path."""
        from tgcm_tf.serving.export import export_model

        return export_model(self, Path(filepath))

    def get_config(self) -> dict[str, Any]:
        preprocessor = keras.saving.serialize_keras_object(self.preprocessor)
        return {"format_version": FORMAT_VERSION, "name": self.name, "preprocessor": preprocessor}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> "OrderingModel":
        config = dict(config)
        check_format_version(config.pop("format_version", None), FORMAT_VERSION, "The model")
        return cls(**keras.saving.deserialize_keras_object(config, custom_objects))

    def get_compile_config(self) -> dict[str, Any]:
        config = super().get_compile_config()
        metrics = [*(config["metrics"] or []), *keras.saving.serialize_keras_object(self._extra_metrics())]
        return {**config, "metrics": metrics, "optimizer_built": self.optimizer.built}

    def compile_from_config(self, config: dict[str, Any]) -> None:
        config = keras.saving.deserialize_keras_object(config)
        built = config.pop("optimizer_built")
        self.compile(**config)
        if built:
            self.optimizer.build(self.trainable_variables)


def _search_sizes(beam: int, batch_size: int | None) -> tuple[int, int]:
    batch_size = _INFERENCE_BATCH if batch_size is None else batch_size
    check_whole_number("beam", beam)
    check_whole_number("batch_size", batch_size)
    return beam, batch_size
