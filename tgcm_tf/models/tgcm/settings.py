"""TGCM's settings and their defaults."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from tgcm_tf.models.checked_settings import Count, Fraction, NetworkSettings, NonNegative, Size

Prior = Annotated[float, Field(ge=1e-3, allow_inf_nan=False)]


@dataclass(frozen=True)
class TGCMSettings(NetworkSettings):
    """TGCM's settings, for `TGCM.from_corpus` and `tgcm train --set`.

    Attributes:
        topics: The number of LDA topics; 0 gives TGCM-S.
        lda_alpha: The prior on a document's topics; None is 50 / topics.
        lda_beta: The prior on a topic's words; None is 50 / topics.
        lda_stems: Whether the LDA counts English stems, or whole words.
        lda_passes: The LDA's passes over the text; None is up to 10, and fewer on a larger corpus.
        width: The size of sentence vectors and of the decoder, and of word vectors that are trained here.
        depth: The number of decoder blocks.
        heads: The number of attention heads.
        dropout: The dropout rate in the decoder and on the topic branches.
        encoder_dropout: The dropout rate on word vectors and LSTM states.
        word_dropout: The share of words hidden from the LSTM in training.
        max_tokens: How many words of a sentence the model reads.
        max_words: How many words to take from the top of the vectors, besides those in the training text.
        tuned_words: How many of the most frequent words have their vectors updated; None is all.
        learning_rate: RMSProp's peak learning rate.
        warmup: The share of the steps over which the learning rate rises.
        decay: Whether the learning rate then falls linearly to zero.
        l2: The weight λ of the L2 term in Eq. 9.

    >>> TGCMSettings(topics=0).width
    200
    """

    topics: Count = 300
    lda_alpha: Prior | None = None
    lda_beta: Prior | None = 0.1
    width: Size = 200
    depth: Size = 1
    heads: Size = 8
    dropout: Fraction = 0.1
    encoder_dropout: Fraction = 0.3
    word_dropout: Fraction = 0.0
    max_words: Count = 50_000
    tuned_words: Count | None = 300
    learning_rate: NonNegative = 2.5e-3
    warmup: Fraction = 0.05
    decay: bool = True
    l2: NonNegative = 3e-4
    lda_stems: bool = True
    lda_passes: Size | None = None
