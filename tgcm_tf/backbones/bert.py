"""Filling a `Bert` from a KerasHub backbone."""

from typing import Any

from tgcm_tf.backbones.hub import fill_block, open_backbone
from tgcm_tf.core.errors import InputError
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
    backbone, tokenizer = open_backbone(source, "Bert", "BERT or MiniLM")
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


def _fill(bert: Bert, backbone: Any) -> None:
    bert.pieces.assign(backbone.token_embedding.embeddings)
    bert.positions.assign(backbone.position_embedding.position_embeddings)
    bert.segment.assign(backbone.segment_embedding.embeddings[:1])
    bert.norm.set_weights(backbone.embeddings_layer_norm.get_weights())
    for block, layer in zip(bert.blocks, backbone.transformer_layers, strict=True):
        fill_block(block, layer)
