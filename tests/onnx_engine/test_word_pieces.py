"""The ONNX engine's token ids are the graph's."""

import re
import unicodedata
from functools import cache

import pytest
import tensorflow as tf
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from tgcm_tf.core.paragraphs import as_text
from tgcm_tf.onnx_engine.sentence_pieces import SentencePieceTokenizer
from tgcm_tf.onnx_engine.word_pieces import WordPieceTokenizer
from tgcm_tf.text import SentencePiecePreprocessor, WordPiecePreprocessor
from tgcm_tf.text.sentences import split_lines

# What this Python's Unicode tables have not assigned, TensorFlow's newer ones may have.
ASSIGNED = st.characters(codec="utf-8", exclude_categories=["Cn", "Cs"])
AWKWARD = [
    *"ΣİßǅﬁÅ²…’“、東\u0301\u0345\u200b\u00ad\u00a0\u2028\ufffd\x00\x85\n\t .#",
    "[CLS]",
    "##s",
    "ΟΔΟΣ",
    "д" * 25,
    "a" * 50,
]
SENTENCES = st.lists(
    st.text(ASSIGNED, max_size=4) | st.sampled_from(AWKWARD) | st.from_regex(r"[a-zA-Z]{1,9} ?", fullmatch=True),
    max_size=30,
)


@pytest.fixture(scope="module")
def both(light):
    @cache
    def make(lowercase):
        arguments, limit = (light.preprocessor.vocabulary, lowercase), {"max_tokens": 40, "paragraph_tokens": 100}
        return WordPieceTokenizer(*arguments, **limit), WordPiecePreprocessor(*arguments, **limit)

    return make


@settings(max_examples=150)
@given(st.lists(SENTENCES.map("".join).filter(str.strip), min_size=1, max_size=4), st.booleans())
@example(["a" * 100, "a" * 101, "д" * 50, "д" * 51], True)
@example(["go " * 40, "\u200b"], True)
@example(["go " * 41], True)
def test_ids_and_shortening_are_the_graphs(both, sentences, lowercase):
    ours, graphs = both(lowercase)
    (ids, shortened), expected = ours.read(sentences), graphs([as_text(sentences)])
    assert (ids.tolist(), shortened) == (expected["token_ids"][0].numpy().tolist(), expected["shortened"][0])
    assert [each.tolist() for each in ours.count_tokens([sentences])] == [
        each.tolist() for each in graphs.count_tokens([sentences])
    ]


@pytest.fixture(scope="module")
def both_of_albert(careful):
    arguments = careful._engine.about.tokenizer
    return SentencePieceTokenizer(**arguments), SentencePiecePreprocessor(**arguments)


@settings(max_examples=100)
@given(st.lists(SENTENCES.map("".join).filter(str.strip), min_size=1, max_size=3))
@example(["start " + "go " * 60 + "end", "\u200b"])
def test_alberts_ids_are_the_graphs(both_of_albert, sentences):
    ours, graphs = both_of_albert
    assume(not re.search(r"(.{1,2})\1\1", " ".join(sentences).lower().replace("go ", "")))  # cuts that tie
    assert ours.read(sentences)[0].tolist() == graphs([as_text(sentences)])["token_ids"][0].numpy().tolist()


def test_a_long_sentence_is_read_at_both_ends(light):
    arguments = {"vocabulary": light.preprocessor.vocabulary, "lowercase": True, "max_tokens": 33, "read_ends": True}
    sentences, ours = ["start " + "go " * 60 + "end", "Short."], WordPieceTokenizer(**arguments)
    ids, shortened = ours.read(sentences)
    assert (ours.token_names(ids[0]), shortened) == (["[CLS]", "start", *["go"] * 31, "end", "[SEP]"], True)
    assert ids.tolist() == WordPiecePreprocessor(**arguments)([as_text(sentences)])["token_ids"][0].numpy().tolist()


@pytest.mark.parametrize("lowercase", [True, False])
def test_every_assigned_character_reads_alike(both, lowercase):
    ours, graphs = both(lowercase)
    characters = [chr(code) for code in range(0x110000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")]
    lines = [" ".join(f"a{each}b" for each in characters[i : i + 50]) for i in range(0, len(characters), 50)]
    sentences = tf.constant([as_text([line]) for line in lines])
    assert list(map(ours.token_ids, lines)) == graphs.token_ids(split_lines(sentences).values).to_list()
