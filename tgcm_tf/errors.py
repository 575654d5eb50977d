"""The package's errors and warnings, and the checks that raise them. They are defined in `tgcm_tf.core`."""

from tgcm_tf.core.checks import check_flag, check_format_version, check_known, check_number, check_whole_number
from tgcm_tf.core.errors import InputError, MissingExtraError, ModelError, ServingError, TgcmError, TgcmWarning

__all__ = [
    "InputError",
    "MissingExtraError",
    "ModelError",
    "ServingError",
    "TgcmError",
    "TgcmWarning",
    "check_flag",
    "check_format_version",
    "check_known",
    "check_number",
    "check_whole_number",
]
