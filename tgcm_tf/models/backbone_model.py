"""What networks on a pretrained BERT share: its own rate, and training with it held still."""

from typing import Any

from tgcm_tf.layers import Bert
from tgcm_tf.models.task import OrderingModel
from tgcm_tf.training import BackboneAdamW


class BackboneModel(OrderingModel):
    """An `OrderingModel` with a `backbone`, for which `BackboneAdamW` has a schedule."""

    default_batch_size = 8

    @property
    def backbone(self) -> Bert:
        """The BERT."""
        raise NotImplementedError

    def compile(self, *args: Any, **kwargs: Any) -> None:
        super().compile(*args, **kwargs)
        if isinstance(schedule := self._schedule(), BackboneAdamW):
            schedule.mark_backbone(self.backbone.weights)

    def train_step(self, data: Any) -> dict[str, Any]:
        """Keras's step. While the backbone is frozen, it is traced with no backward pass through it."""
        frozen = isinstance(schedule := self._schedule(), BackboneAdamW) and schedule.frozen
        held = self.backbone.trainable_weights if frozen else []
        for weight in held:
            weight.trainable = False
        try:
            return super().train_step(data)
        finally:
            for weight in held:
                weight.trainable = True
