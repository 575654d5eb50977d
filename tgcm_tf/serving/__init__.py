"""Models outside Python: the SavedModel export."""

from tgcm_tf.serving.export import export_model, next_version

__all__ = ["export_model", "next_version"]
