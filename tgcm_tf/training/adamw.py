"""AdamW for a network on a pretrained backbone."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import keras
import tensorflow as tf

from tgcm_tf.errors import InputError
from tgcm_tf.training.epoch_rules import NO_SCORE, FreezeBackbone, WatchPlateau
from tgcm_tf.training.optimizers import Scheduled

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-8
# Keys in the configs that earlier releases stored.
_RENAMED_KEYS = {"shrinkage": "decoupled_weight_decay", "shrink_all": "decay_all_weights"}
_RETIRED_KEY = "patience"


@dataclass(frozen=True)
class _Terms:
    rate: tf.Tensor
    kept: tf.Tensor  # the factor that weight decay multiplies a weight by
    first_power: tf.Tensor
    second_power: tf.Tensor


@keras.saving.register_keras_serializable("tgcm_tf")
class BackboneAdamW(Scheduled):
    """AdamW on TensorFlow's fused kernel, with a backbone learning rate, backbone freezing and a plateau rule.

    The state of freezing and of the plateau is among the optimizer's variables, so it is in checkpoints.

    Args:
        learning_rate: The learning rate above the backbone.
        backbone_ratio: The backbone's learning rate as a multiple of that, so that a callback changes both.
        decoupled_weight_decay: AdamW's weight decay. Keras's `weight_decay` would ignore the ratio and the schedule.
        frozen_epochs: For how many epochs the backbone is frozen at first. See `FreezeBackbone`.
        plateau_factor: The factor on the learning rate after an epoch with no better `val_tau`.
        decay_all_weights: Whether weight decay also applies to biases and normalization layers.
        kwargs: For `Scheduled`.

    >>> model.compile(BackboneAdamW(1e-4, backbone_ratio=0.1, frozen_epochs=1))  # doctest: +SKIP
    """

    def __init__(
        self,
        learning_rate: float = 1e-4,
        backbone_ratio: float = 0.1,
        decoupled_weight_decay: float = 0.01,
        frozen_epochs: int | None = None,
        plateau_factor: float = 0.5,
        decay_all_weights: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate=learning_rate, **kwargs)
        self.backbone_ratio, self.frozen_epochs = backbone_ratio, frozen_epochs
        self.decoupled_weight_decay, self.decay_all_weights = decoupled_weight_decay, decay_all_weights
        self.plateau_factor = plateau_factor
        self.frozen = False  # read when the training step is traced
        self.epochs_frozen = self.add_variable((), dtype="int64", name="epochs_frozen")
        self.steps_frozen = self.add_variable((), dtype="int64", name="steps_frozen")
        self.thawed = self.add_variable((), dtype="int64", name="thawed")
        self.best_tau = self.add_variable((), keras.initializers.Constant(NO_SCORE), dtype="float64", name="best_tau")
        self.stale_epochs = self.add_variable((), dtype="int64", name="stale_epochs")
        self._backbone_ids: frozenset[int] = frozenset()

    def mark_backbone(self, weights: Iterable[keras.Variable]) -> None:
        """Tells the optimizer which weights are the backbone's."""
        self._backbone_ids = frozenset(map(id, weights))

    def build(self, variables: list[keras.Variable]) -> None:
        if self.built:
            return
        if not self._backbone_ids:
            raise InputError("BackboneAdamW needs a model with a backbone. Compile it into one, or use Keras's AdamW.")
        super().build(variables)
        self._in_backbone = [id(variable) in self._backbone_ids for variable in variables]
        self._decays = [
            self._use_weight_decay(variable)
            and (self.decay_all_weights or (variable.ndim > 1 and "bias" not in variable.name))
            for variable in variables
        ]
        self._momenta, self._velocities = self.add_optimizer_variables(variables, ["momentum", "velocity"])

    def _step_terms(self) -> tuple[_Terms, _Terms]:
        """The terms for the weights above the backbone, and for those in it."""

        def terms(rate: tf.Tensor, steps: tf.Tensor) -> _Terms:
            age = tf.cast(steps, tf.float32)
            return _Terms(rate, 1 - rate * self.decoupled_weight_decay, _BETA_1**age, _BETA_2**age)

        rate, steps = super()._step_terms(), tf.cast(self.iterations, tf.int64) + 1
        # For Adam's bias correction, the backbone's steps count from when it was unfrozen.
        return terms(rate, steps), terms(rate * self.backbone_ratio, steps - self.steps_frozen)

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)  # how Keras's guide to subclassing finds a variable's slots
        terms = self._terms[self._in_backbone[index]]
        if self._decays[index]:
            variable.assign(variable * terms.kept)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momenta[index].value.handle,
            v=self._velocities[index].value.handle,
            beta1_power=terms.first_power,
            beta2_power=terms.second_power,
            lr=terms.rate,
            beta1=_BETA_1,
            beta2=_BETA_2,
            epsilon=_EPSILON,
            grad=tf.convert_to_tensor(gradient),
        )

    def callbacks(self, epochs: int, initial_epoch: int) -> list[keras.callbacks.Callback]:
        return [FreezeBackbone(self, epochs), WatchPlateau(self, initial_epoch)]

    def get_config(self) -> dict[str, Any]:
        decay = {"decoupled_weight_decay": self.decoupled_weight_decay, "decay_all_weights": self.decay_all_weights}
        names = ("backbone_ratio", "frozen_epochs", "plateau_factor")
        return {**super().get_config(), **decay, **{name: getattr(self, name) for name in names}}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> "BackboneAdamW":
        config = {_RENAMED_KEYS.get(key, key): value for key, value in config.items() if key != _RETIRED_KEY}
        # The first release had no such setting, and decayed every weight.
        return super().from_config({"decay_all_weights": True, **config}, custom_objects)
