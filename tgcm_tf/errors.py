"""The errors and warnings that the package raises on purpose."""


class TgcmError(Exception):
    """Base class of every error that the package raises on purpose."""


class InputError(TgcmError, ValueError):
    """Text, a file or a setting cannot be used. The message names the cause."""


class ModelError(TgcmError, ValueError):
    """A stored model, checkpoint or run folder cannot be opened."""


class ServingError(TgcmError):
    """A server cannot be started, cannot be reached, or did not answer."""


class MissingExtraError(TgcmError, ImportError):
    """A feature needs a library that the install leaves out."""

    @classmethod
    def of(cls, extra: str, need: str, folder: str = ".") -> "MissingExtraError":
        """The error that names the command which adds `extra` to the distribution in `folder`."""
        return cls(f'{need}. In a clone of tgcm-tf, run: pip install "{folder}[{extra}]"')


class TgcmWarning(UserWarning):
    """The work went on, but rests on a guess or on shortened text."""
