"""The frozen second pointer of an ensemble."""

from dataclasses import asdict
from typing import Any

import keras

from tgcm_tf import layers
from tgcm_tf.models.backbone_settings import without_retired
from tgcm_tf.models.joint.pointer_layers import PointerLayers
from tgcm_tf.models.joint.settings import JointSettings
from tgcm_tf.text.preprocessor import Preprocessor


@keras.saving.register_keras_serializable("tgcm_tf")
class Partner(PointerLayers, keras.layers.Layer):
    """A joint pointer as a frozen layer, with the mixing weights of `ordering.judges.partner`.

    Args:
        preprocessor, backbone, settings: As for `JointPointer`.
    """

    def __init__(
        self, preprocessor: Preprocessor, backbone: layers.Bert, name: str = "partner", **settings: Any
    ) -> None:
        super().__init__(name=name)
        self.preprocessor, self.settings = preprocessor, JointSettings(**settings)
        self._make_layers(backbone)
        sentences, pairs, _, sentence_mask = self._read(keras.KerasTensor((None, None, None), "int32"))
        self.pointer.build(sentences.shape, pairs.shape)
        if self.belonging:
            self.belonging(sentences, pairs, sentence_mask)
        self.order_weights = self.add_weight((2,), "zeros", "float32", autocast=False, name="order_weights")
        self.belonging_weights = self.add_weight((3,), "zeros", "float32", autocast=False, name="belonging_weights")
        self.built, self.trainable = True, False

    def get_config(self) -> dict[str, Any]:
        preprocessor, backbone = map(keras.saving.serialize_keras_object, (self.preprocessor, self.backbone))
        del backbone["config"]["dtype"]  # it takes the precision in force when it is loaded
        return {"name": self.name, "preprocessor": preprocessor, "backbone": backbone, **asdict(self.settings)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Partner":
        return cls(**keras.saving.deserialize_keras_object(without_retired(config)))
