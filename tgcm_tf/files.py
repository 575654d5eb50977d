"""Atomic writes. They are defined in `tgcm_tf.core`."""

from tgcm_tf.core.files import StrPath, is_partial, remove_partial, write_json, write_text, written_aside

__all__ = ["StrPath", "is_partial", "remove_partial", "write_json", "write_text", "written_aside"]
