"""Opening a pretrained model with KerasHub, and copying its blocks."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from tgcm_tf.core.errors import InputError, ModelError
from tgcm_tf.core.files import StrPath


def open_backbone(source: StrPath, family: str, examples: str) -> tuple[Any, Any]:
    """KerasHub's backbone and tokenizer. Refuses any whose classes are not of the `family`, such as `Bert`."""
    import keras_hub  # takes seconds, and a stored model does not need it

    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected the backbone's name or folder, got a {type(source).__name__}.")
    name = os.fspath(source)
    if "://" not in name and name not in keras_hub.models.Backbone.presets and not Path(name).is_dir():
        raise ModelError(
            f"{name}: no such folder or KerasHub preset. Name a model on Hugging Face as hf://OWNER/MODEL."
        )
    try:
        backbone = keras_hub.models.Backbone.from_preset(name, dtype="float32")
        tokenizer = keras_hub.tokenizers.Tokenizer.from_preset(name)
    except Exception as error:  # each hub's client and each file reader has errors of its own
        cause = " ".join(str(error).split())[:300]
        raise ModelError(f"{name}: cannot load the backbone ({type(error).__name__}: {cause}).") from error
    found, wanted = (
        f"{type(backbone).__name__} with a {type(tokenizer).__name__}",
        f"{family}Backbone with a {family}Tokenizer",
    )
    if found != wanted:
        raise ModelError(f"{name} is a {found}. Choose a {wanted}, such as {examples}.")
    return backbone, tokenizer


def fill_block(block: Any, layer: Any) -> None:
    """Copies a KerasHub `TransformerEncoder` into a `BertBlock`."""
    # By the last two parts of their paths, such as "query/kernel", since the layer keeps its parts private.
    weights = {"/".join(weight.path.split("/")[-2:]): weight.numpy() for weight in layer.weights}
    width = block.to_output.units
    kernels = [weights[f"{name}/kernel"].reshape(width, width) for name in ("query", "key", "value")]
    biases = [weights[f"{name}/bias"].ravel() for name in ("query", "key", "value")]
    block.to_query_key_value.set_weights([np.hstack(kernels), np.hstack(biases)])
    for ours, theirs in (
        (block.to_output, "attention_output"),
        (block.attention_norm, "self_attention_layer_norm"),
        (block.feed_forward.inner, "feedforward_intermediate_dense"),
        (block.feed_forward.outer, "feedforward_output_dense"),
        (block.output_norm, "feedforward_layer_norm"),
    ):
        for weight in ours.weights:
            weight.assign(weights[f"{theirs}/{weight.name}"].reshape(weight.shape))
