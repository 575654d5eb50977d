"""A pretrained model's files, in a folder or on Hugging Face. Each is fetched only when it is asked for."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from huggingface_hub import errors, hf_hub_download

from tgcm_tf.core.errors import ModelError

HUB = "hf://"
_WEIGHTS = "model.safetensors"


class Checkpoint:
    """The files of a folder, or of `OWNER/MODEL` or `OWNER/MODEL@REVISION`, which may follow `hf://`.

    Args:
        what: Its part, in messages.
        otherwise: What to do if it cannot be downloaded.
    """

    def __init__(self, name: str, what: str = "the backbone", otherwise: str = "name a folder that holds it") -> None:
        self.name, self._what, self._otherwise, self._offline = name, what, otherwise, False

    def find(self, file: str) -> Path | None:
        """The file, if the checkpoint has it. A download shows a progress bar."""
        if Path(self.name).is_dir():
            return path if (path := Path(self.name, file)).is_file() else None
        model, _, revision = self.name.removeprefix(HUB).partition("@")
        try:
            return Path(hf_hub_download(model, file, revision=revision or None))
        except errors.EntryNotFoundError as error:
            self._offline |= isinstance(error, errors.LocalEntryNotFoundError)
            return None
        except (OSError, ValueError, errors.HfHubHTTPError) as error:
            cause = " ".join(str(error).split())[:200]
            raise self.refusal(f"it is no folder, and Hugging Face does not give it out ({cause})") from error

    def need(self, file: str) -> Path:
        """The file, or an error that says whether the network or the checkpoint is at fault."""
        if path := self.find(file):
            return path
        if self._offline:
            raise ModelError(
                f"{self.name.partition('@')[0]} is not on this computer, and the network does not reach Hugging Face, "
                f"or that does not give it out. It is downloaded once. Connect and try again, or {self._otherwise}."
            )
        raise self.refusal(f"it has no {file}")

    def settings(self, file: str, needed: bool = False) -> dict[str, Any]:
        """A JSON file's object, which is empty if there is no such file."""
        if not (path := self.need(file) if needed else self.find(file)):
            return {}
        try:
            return dict(json.loads(path.read_bytes()))
        except (TypeError, ValueError) as error:
            raise self.refusal(f"its {file} is no JSON object") from error

    def tensors(self) -> Iterator[tuple[str, np.ndarray]]:
        """Its weights by name. A pickle is never read."""
        shards = {} if self.find(_WEIGHTS) else self.settings(f"{_WEIGHTS}.index.json").get("weight_map", {})
        for file in sorted(set(shards.values())) or [_WEIGHTS]:
            try:
                with safetensors.safe_open(self.need(file), "np") as stored:
                    yield from ((name, stored.get_tensor(name)) for name in stored.keys())  # noqa: SIM118 (no mapping)
            except safetensors.SafetensorError as error:
                raise self.refusal(f"its {file} is damaged: {error}") from error

    def refusal(self, cause: str) -> ModelError:
        return ModelError(f"{self.name}: cannot load {self._what}, since {cause}.")
