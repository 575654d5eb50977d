"""TGCM: Oh et al., "Topic-Guided Coherence Modeling for Sentence Ordering", EMNLP 2019."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import chain
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tgcm_tf.core.batching import windows
from tgcm_tf.core.checks import check_known, check_whole_number
from tgcm_tf.core.files import StrPath
from tgcm_tf.core.paragraphs import as_text
from tgcm_tf.core.tokens import PADDING_ID
from tgcm_tf.decoding import Memory, State
from tgcm_tf.errors import InputError
from tgcm_tf.layers import AdditivePointer, AttentionBiLSTM, TopicFusion, TransformerDecoder, WordEmbedding
from tgcm_tf.layers.teacher import MaskPlaced, PreviousSentence, TeacherForcing
from tgcm_tf.models.task import OrderingModel
from tgcm_tf.models.tgcm.settings import TGCMSettings
from tgcm_tf.text import TopicModel, WordPreprocessor, find_terms, fit_lda, tokenize
from tgcm_tf.text.datasets import iterate_paragraphs
from tgcm_tf.text.preprocessor import Features
from tgcm_tf.text.topics import WholeAndEach
from tgcm_tf.text.vocabulary import build_vocabulary
from tgcm_tf.text.words import FIRST_WORD_ID
from tgcm_tf.training.examples import spool_examples
from tgcm_tf.training.optimizers import ScheduledRMSprop

_MOST_DOCUMENTS = 200_000  # the vocabulary, vectors and topics are fitted in memory


@keras.saving.register_keras_serializable("tgcm_tf")
class TGCM(OrderingModel):
    """An attention BiLSTM, LDA topics and a Transformer pointer decoder. `from_corpus` makes one.

    Args:
        preprocessor: Holds the vocabulary.
        word_width: The size of a word vector.
        topic_words: How many terms the LDA knows.
        settings: Fields of `TGCMSettings`.

    >>> model = TGCM(WordPreprocessor(["tea"]), word_width=4, topic_words=0, topics=0, width=8, heads=2, depth=1)
    >>> model.fit(train, validation_data=valid, epochs=5)  # doctest: +SKIP
    """

    def __init__(
        self,
        preprocessor: WordPreprocessor,
        word_width: int,
        topic_words: int,
        name: str | None = None,
        **settings: Any,
    ) -> None:
        chosen = TGCMSettings(**settings)
        words = preprocessor.vocabulary_size

        # Layers
        tuned = words if chosen.tuned_words is None else FIRST_WORD_ID + chosen.tuned_words
        self.embedding = WordEmbedding(words, word_width, tuned, chosen.word_dropout, name="word_vectors")
        self.sentence_encoder = AttentionBiLSTM(chosen.width, chosen.encoder_dropout, name="attention_bilstm")
        self.previous_sentence = PreviousSentence(name="previous_sentence")
        self.decoder = TransformerDecoder(chosen.depth, chosen.heads, chosen.dropout, name="decoder")
        self.pointer = AdditivePointer(chosen.width, name="pointer")
        if chosen.topics:
            self.topic_model = TopicModel(words, topic_words, chosen.topics, name="topic_model")
            self.sentence_fusion = TopicFusion(chosen.dropout, name="sentence_topic_fusion")
            self.prefix_fusion = TopicFusion(chosen.dropout, name="prefix_topic_fusion")
        self.settings, self.word_width, self.topic_words = chosen, word_width, topic_words

        # Graph
        token_ids = keras.Input((None, None), dtype="int32", name="token_ids")  # [batch, n, tokens]
        order = keras.Input((None,), dtype="int32", name="order")  # [batch, steps]
        sentences, sentence_mask, paragraph_topics = self._sentence_vectors(token_ids)  # [batch, n, width]
        previous, placed = TeacherForcing(name="teacher_forcing")(order)
        read = self.previous_sentence(sentences, previous)  # [batch, steps, width]
        if chosen.topics:
            read = self.prefix_fusion(read, self.topic_model(token_ids, placed), paragraph_topics)
        scores = self.pointer(self.decoder(read, sentences, sentence_mask), sentences)  # [batch, steps, n]
        logits = MaskPlaced(name="logits")(scores, placed, sentence_mask)
        name = name or ("tgcm" if chosen.topics else "tgcm_s")
        super().__init__(preprocessor, {"token_ids": token_ids, "order": order}, logits, name=name)

    @classmethod
    def from_corpus(
        cls,
        paragraphs: Any,
        topics: int = TGCMSettings.topics,
        vectors: StrPath | None = None,
        extra_text: Iterable[str | list[str]] = (),
        seed: int | None = None,
        **settings: Any,
    ) -> "TGCM":
        """Fits a vocabulary, word vectors and topics to training text, and returns an untrained network.

        Args:
            paragraphs: The training data, as for `fit`. Of more than 200,000, an even sample is used.
            topics: The number of LDA topics; 0 gives TGCM-S.
            vectors: A GloVe or word2vec file. Without one, vectors are trained on the text.
            extra_text: More text to train those vectors on: strings, or lists of sentences.
            seed: Passed to `keras.utils.set_random_seed`, to fix the vectors, topics and initial weights.
            settings: Other fields of `TGCMSettings`.
        """
        check_known("setting", settings, asdict(TGCMSettings()))
        chosen = TGCMSettings(topics=topics, **settings)
        if isinstance(extra_text, str):
            raise InputError("extra_text takes a list of texts, not one string. read_paragraphs reads a file.")
        if seed is not None:
            check_whole_number("seed", seed, least=0)
            keras.utils.set_random_seed(seed)
        texts = [" ".join(sentences) for sentences in spool_examples(paragraphs).thinned(_MOST_DOCUMENTS)]
        extra = [text if isinstance(text, str) else " ".join(text) for text in extra_text]
        documents = list(tokenize(texts))
        lda, needed = None, []
        if topics:
            terms = find_terms(chain.from_iterable(documents), chosen.lda_stems)
            lda = fit_lda(documents, terms, topics, chosen.lda_alpha, chosen.lda_beta, chosen.lda_passes, seed or 0)
            needed = [word for word, term in terms.items() if term in lda.id2word.token2id]
        vocabulary, matrix = build_vocabulary(
            documents, vectors, extra, width=chosen.width, max_words=chosen.max_words, needed=needed, seed=seed or 0
        )
        preprocessor = WordPreprocessor(vocabulary, chosen.max_tokens)
        model = cls(preprocessor, matrix.shape[1], lda.num_terms if lda else 0, **asdict(chosen))
        model.embedding.vectors.assign(matrix)
        if lda:
            model.topic_model.fill(lda, vocabulary, find_terms(vocabulary, chosen.lda_stems))
        return model

    def _sentence_vectors(self, token_ids: Any) -> tuple[Any, Any, Any]:
        """Eq. 2-6, on symbolic or real tensors: the vectors, their mask and the paragraph's topics."""
        word_mask = keras.ops.not_equal(token_ids, PADDING_ID)
        sentence_mask = keras.ops.any(word_mask, axis=-1)
        sentences = self.sentence_encoder(self.embedding(token_ids), word_mask)
        if not self.settings.topics:
            return sentences, sentence_mask, None
        topics = self.topic_model(token_ids, WholeAndEach()(sentence_mask))  # [batch, 1 + n, topics]
        return self.sentence_fusion(sentences, topics[:, 1:], topics[:, :1]), sentence_mask, topics[:, :1]

    def encode(self, features: Features) -> Memory:
        sentences, sentence_mask, paragraph_topics = self._sentence_vectors(features["token_ids"])
        return {
            "sentences": sentences,
            "sentence_mask": sentence_mask,
            "paragraph_topics": paragraph_topics,
            "topic_words": self.topic_model.look_up(features["token_ids"]) if self.settings.topics else None,
            "keys_and_values": self.decoder.project(sentences),
            "pointer_keys": self.pointer.project(sentences),
        }

    def vector_outputs(self) -> dict[str, keras.KerasTensor]:
        return {"sentences": self.previous_sentence.input[0]}

    def initial_state(self, memory: Memory) -> State:
        return self.decoder.empty_cache(tf.shape(memory["sentences"])[0])

    def decode_step(
        self, memory: Memory, state: State, previous: tf.Tensor, placed: tf.Tensor
    ) -> tuple[tf.Tensor, State]:
        read = self.previous_sentence(memory["sentences"], previous)  # [batch, hypotheses, width]
        if self.settings.topics:
            prefix_topics = self.topic_model.infer(memory["topic_words"], placed)
            read = self.prefix_fusion(read, prefix_topics, memory["paragraph_topics"])
        queries, state = self.decoder.step(read, state, memory["keys_and_values"], memory["sentence_mask"])
        return self.pointer.score(queries, memory["pointer_keys"]), state

    def inspect(self, features: Features, memory: Memory, order: tf.Tensor) -> dict[str, tf.Tensor]:
        token_ids = features["token_ids"]
        _, weights = self.sentence_encoder.pool(self.embedding(token_ids), token_ids != PADDING_ID)
        seen = {"encoder_attention": weights[:, :, None]}
        if self.settings.topics:
            topics = self.topic_model.infer(memory["topic_words"], WholeAndEach()(memory["sentence_mask"]))
            seen |= {"paragraph_topics": topics[:, 0], "topics": topics[:, 1:]}
        return seen

    def infer_topics(self, paragraphs: Iterable[Sequence[str]]) -> np.ndarray:
        """Each paragraph's shares of the LDA's topics, as `float[paragraphs, topics]`."""
        if not self.settings.topics:
            raise InputError("TGCM-S has no topics. Make a TGCM with topics above 0.")
        shares = []
        for batch in windows(iterate_paragraphs(paragraphs), self.default_batch_size):
            token_ids = self.preprocessor([as_text(sentences) for sentences in batch])["token_ids"]
            whole = tf.reduce_any(token_ids != PADDING_ID, axis=-1)[:, None]
            shares.append(self.topic_model.infer(self.topic_model.look_up(token_ids), whole)[:, 0].numpy())
        if not shares:
            raise InputError("There are no paragraphs to infer the topics of.")
        return np.concatenate(shares)

    def topic_names(self, topic: int, count: int = 4) -> list[str]:
        """The likeliest words of one of the LDA's topics."""
        return self.preprocessor.token_names(self.topic_model.likeliest_ids(topic, count))

    def default_optimizer(self) -> keras.optimizers.Optimizer:
        settings = self.settings
        return ScheduledRMSprop(
            float(settings.learning_rate), warmup=settings.warmup, decay=settings.decay, global_clipnorm=5.0
        )

    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
    ) -> tf.Tensor:
        """Eq. 9: the compiled loss plus λ/2 times the squared norm of the trainable weights."""
        squares = tf.reduce_sum([tf.nn.l2_loss(weight) for weight in self.trainable_weights])
        penalty = self.settings.l2 * squares / self.distribute_strategy.num_replicas_in_sync  # as Keras scales its part
        return super().compute_loss(x, y, y_pred, sample_weight, training) + penalty

    def get_config(self) -> dict[str, Any]:
        sizes = {"word_width": self.word_width, "topic_words": self.topic_words}
        return {**super().get_config(), **sizes, **asdict(self.settings)}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> OrderingModel:
        # A model that was stored without this setting counts whole words.
        return super().from_config({"lda_stems": False, **config}, custom_objects)
