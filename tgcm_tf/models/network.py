"""`Network`: a Keras model that answers and evaluates, with the methods that each architecture implements."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tgcm_tf.decoding import Memory, State
from tgcm_tf.metrics import Evaluation, OrderMetric
from tgcm_tf.models.engine import KerasEngine
from tgcm_tf.models.forks import claim_tensorflow
from tgcm_tf.models.promotion import refuse_new_promotion
from tgcm_tf.models.text_encoder import TextEncoder
from tgcm_tf.ordering import Orderer
from tgcm_tf.text.datasets import first_batches, iterate_paragraphs
from tgcm_tf.text.preprocessor import Features, Preprocessor
from tgcm_tf.training.unsupported import refuse


class Network(Orderer, keras.Model):
    """A `keras.Model` with the answering methods of `Orderer`. `OrderingModel` adds training and storing.

    Attributes:
        preprocessor: Turns strings into the network's inputs.
        settings: The network's own dataclass, whose `width` is the size of its sentence vectors.
        temperature: The calibration weight that divides the logits, in search and in every reported probability.
    """

    default_batch_size = 16
    settings: Any
    preprocessor: Preprocessor
    _extra_metrics: Callable[[], list[OrderMetric]]  # set by `compile`

    def __init__(self, preprocessor: Preprocessor, inputs: Any, outputs: Any, **kwargs: Any) -> None:
        claim_tensorflow()
        refuse_new_promotion()
        super().__init__(inputs=inputs, outputs=outputs, **kwargs)
        self.preprocessor = preprocessor
        self.temperature = self.add_weight((), "ones", "float32", trainable=False, autocast=False, name="temperature")
        self._engine = KerasEngine(self)

    @property
    def stray_share(self) -> float:
        """The share of training paragraphs that get a stray sentence. Above 0, the network predicts `belongs`."""
        return 0.0

    def features(self, sentences: tf.RaggedTensor, judged: bool = True) -> Features:
        """The inputs of `encode`, and `shortened`, from `string[batch, (sentences)]`. `judged` adds a judge's."""
        return self.preprocessor.features(sentences)

    def resources(self) -> list[Any]:
        """The lookup tables and other resources that a SavedModel must track."""
        return self.preprocessor.resources()

    def _paragraphs(self, data: Any, lazily: bool = True) -> Iterator[list[str]]:
        claim_tensorflow()  # reading a dataset runs it
        return iterate_paragraphs(data, lazily)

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

    def text_encoder(self) -> TextEncoder:
        """Returns a trainable Keras layer from strings to the vectors of `embed`, with a copy of the weights."""
        claim_tensorflow()
        inputs = {name: tensor for name, tensor in self.input.items() if name != "order"}
        shared = keras.Model(inputs, self.vector_outputs(), name="network")
        copies = keras.saving.deserialize_keras_object(keras.saving.serialize_keras_object([self.preprocessor, shared]))
        copies[1].set_weights(shared.get_weights())
        return TextEncoder(*copies)

    def layer_graph(self) -> list[dict[str, Any]]:
        """The steps of the functional graph, as Keras's config lists them, for `plot_network`."""
        return keras.Model(self.inputs, self.outputs).get_config()["layers"]

    # The methods that a network implements. `tgcm_tf.decoding.Decoder` describes the first three.

    def encode(self, features: Features) -> Memory:
        raise NotImplementedError

    def initial_state(self, memory: Memory) -> State:
        raise NotImplementedError

    def decode_step(
        self, memory: Memory, state: State, previous: tf.Tensor, placed: tf.Tensor
    ) -> tuple[tf.Tensor, State]:
        raise NotImplementedError

    def vector_outputs(self) -> dict[str, keras.KerasTensor]:
        """The tensors of the functional graph that are the `sentences` of `encode` and, if it has one, `paragraph`."""
        raise NotImplementedError

    def inspect(self, features: Features, memory: Memory, order: tf.Tensor) -> dict[str, tf.Tensor]:
        """The attention weights and other values that `explain` shows along `order`. Each key is optional.

        `encoder_attention` and `conditional_attention` are `float[batch, n, heads, tokens]`, the second at the
        step that places each sentence. `gates` is `float[batch, steps, n]`. `topics`, `float[batch, n, topics]`,
        comes with `paragraph_topics`, `float[batch, topics]`, and a method `topic_names`.
        """
        return {}
