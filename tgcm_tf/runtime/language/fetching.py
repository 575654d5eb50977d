"""Finding a language model's files: in a folder, in Hugging Face's cache, or by download."""

import os
from pathlib import Path

from huggingface_hub import errors, hf_hub_download

from tgcm_tf.core.errors import InputError, ModelError
from tgcm_tf.core.files import StrPath


def fetch(source: StrPath, file: str) -> Path:
    """One file of a folder, or of `OWNER/MODEL` or `OWNER/MODEL@REVISION`. A download shows a progress bar."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a language model's name or folder, got a {type(source).__name__}.")
    if Path(source).is_dir():
        if not Path(source, file).is_file():
            raise ModelError(f"{source} has no {file}, so it is no language model in Hugging Face's layout.")
        return Path(source, file)
    name, _, revision = os.fspath(source).removeprefix("hf://").partition("@")
    try:
        return Path(hf_hub_download(name, file, revision=revision or None))
    except errors.LocalEntryNotFoundError as error:
        raise ModelError(
            f"The language model {name} is not on this computer, and Hugging Face cannot be reached or does not give "
            "it out. It is downloaded once, on first use. Connect and try again, or use the preset careful, which "
            "needs no download."
        ) from error
    except (OSError, ValueError, errors.EntryNotFoundError, errors.HfHubHTTPError) as error:
        cause = " ".join(str(error).split())[:300]
        raise ModelError(f"{source}: no such folder, and Hugging Face gives no {file} for it ({cause}).") from error
