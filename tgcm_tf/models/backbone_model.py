"""The base class of networks with a pretrained backbone, which has its own learning rate and can be frozen."""

from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import Any, Self

import keras

from tgcm_tf.core.checks import check_whole_number
from tgcm_tf.core.files import StrPath
from tgcm_tf.layers import Bert
from tgcm_tf.models.backbone_settings import BackboneSettings, without_retired
from tgcm_tf.models.backbones import load_backbone
from tgcm_tf.models.task import OrderingModel
from tgcm_tf.training.adamw import BackboneAdamW
from tgcm_tf.training.kernels import unfused_on_avx2


class BackboneModel(OrderingModel):
    """An `OrderingModel` with a pretrained `backbone`, trained by `BackboneAdamW`.

    >>> model = tgcm_tf.JointPointer.from_backbone("hf://google-bert/bert-base-uncased")  # doctest: +SKIP
    >>> model.backbone.count_params()  # doctest: +SKIP
    """

    default_batch_size = 8
    settings: BackboneSettings

    @classmethod
    def _on_backbone(cls, source: StrPath, settings: BackboneSettings, seed: int | None, **reading: Any) -> Self:
        """Loads a backbone, and calls the constructor with its preprocessor, the backbone and the settings."""
        if seed is not None:
            check_whole_number("seed", seed, least=0)
            keras.utils.set_random_seed(seed)
        reading |= {"max_tokens": settings.max_tokens, "tune_pieces": settings.tune_pieces}
        preprocessor, bert = load_backbone(source, dropout=settings.backbone_dropout, **reading)
        return cls(preprocessor, bert, **asdict(settings))

    @property
    def backbone(self) -> Bert:
        """The pretrained encoder."""
        raise NotImplementedError

    def compile(self, *args: Any, **kwargs: Any) -> None:
        super().compile(*args, **kwargs)
        if isinstance(schedule := self._schedule(), BackboneAdamW):
            schedule.mark_backbone(self.backbone.weights)

    def _kernels(self) -> AbstractContextManager[None]:
        return unfused_on_avx2()

    def _weights_to_update(self) -> list[keras.Variable]:
        frozen = isinstance(schedule := self._schedule(), BackboneAdamW) and schedule.frozen
        fixed = set(map(id, self.backbone.weights if frozen else []))
        return [weight for weight in self.trainable_weights if id(weight) not in fixed]

    def default_optimizer(self) -> keras.optimizers.Optimizer:
        settings = self.settings
        return BackboneAdamW(
            float(settings.learning_rate),
            backbone_ratio=settings.backbone_rate / settings.learning_rate,
            decoupled_weight_decay=settings.weight_decay,
            frozen_epochs=settings.frozen_epochs,
            plateau_factor=settings.plateau_factor,
            warmup=settings.warmup,
            decay=settings.decay,
            global_clipnorm=1.0,
        )

    def get_config(self) -> dict[str, Any]:
        backbone = keras.saving.serialize_keras_object(self.backbone)
        del backbone["config"]["dtype"]  # like the layers above it, it uses the dtype policy at load time
        return {**super().get_config(), "backbone": backbone, **asdict(self.settings)}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> OrderingModel:
        return super().from_config(without_retired(config), custom_objects)
