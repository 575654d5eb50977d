"""Filling a `Bert` from a KerasHub backbone."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from tgcm_tf.core.errors import InputError, ModelError
from tgcm_tf.core.files import StrPath
from tgcm_tf.layers import Bert
from tgcm_tf.text import WordPiecePreprocessor


def load_backbone(
    source: StrPath,
    *,
    max_tokens: int = 128,
    paragraph_tokens: int | None = None,
    read_ends: bool = False,
    dropout: float = 0.1,
    tune_pieces: bool = True,
) -> tuple[WordPiecePreprocessor, Bert]:
    """A pretrained BERT and its preprocessor. Nothing that they store refers back to `source`.

    Args:
        source: A KerasHub preset's name, an `hf://` name, or a folder in KerasHub's or Hugging Face's layout.
        max_tokens: How many word pieces of a sentence are read.
        paragraph_tokens: If given, the pieces that a paragraph's sentences share.
        read_ends: Whether a longer sentence keeps its end as well as its start.
        dropout: The rate inside the BERT.
        tune_pieces: Whether training moves its table of word pieces.

    Raises:
        ModelError: It cannot be fetched or read, or it is not a BERT with word pieces.
    """
    backbone, tokenizer = _open(source)
    limits = max_tokens, paragraph_tokens, read_ends
    preprocessor = WordPiecePreprocessor(tokenizer.get_vocabulary(), tokenizer.lowercase, *limits)
    most = backbone.max_sequence_length - sum(preprocessor.marks)
    if max_tokens > most:
        raise InputError(f"max_tokens is {max_tokens}, and {source} has positions for {most}. Lower it.")
    sizes = backbone.vocabulary_size, backbone.num_layers, backbone.num_heads, backbone.hidden_dim
    bert = Bert(*sizes, backbone.intermediate_dim, backbone.max_sequence_length, dropout, tune_pieces, name="backbone")
    bert.build((None,))
    _fill(bert, backbone)
    return preprocessor, bert


def _open(source: StrPath) -> tuple[Any, Any]:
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
    if type(backbone) is not keras_hub.models.BertBackbone or type(tokenizer) is not keras_hub.models.BertTokenizer:
        found = f"{type(backbone).__name__} with a {type(tokenizer).__name__}"
        raise ModelError(f"{name} is a {found}. Choose a BertBackbone with a BertTokenizer, such as BERT or MiniLM.")
    return backbone, tokenizer


def _fill(bert: Bert, backbone: Any) -> None:
    bert.pieces.assign(backbone.token_embedding.embeddings)
    bert.positions.assign(backbone.position_embedding.position_embeddings)
    bert.segment.assign(backbone.segment_embedding.embeddings[:1])
    bert.norm.set_weights(backbone.embeddings_layer_norm.get_weights())
    for block, layer in zip(bert.blocks, backbone.transformer_layers, strict=True):
        # By the last two parts of their paths, such as "query/kernel", since the layer keeps its parts private.
        weights = {"/".join(weight.path.split("/")[-2:]): weight.numpy() for weight in layer.weights}
        kernels = [weights[f"{name}/kernel"].reshape(bert.width, bert.width) for name in ("query", "key", "value")]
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
