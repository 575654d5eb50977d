"""The forms in which a `tf.data.Dataset` may hold paragraphs."""

import itertools

import pytest
import tensorflow as tf

import toy
from tgcm_tf import InputError
from tgcm_tf.text.datasets import batch_size_and_paragraphs, first_batches, iterate_paragraphs
from tgcm_tf.training.examples import training_examples

PARAGRAPHS = [["Alone."], *toy.corpus(7)]


def joined(paragraphs=PARAGRAPHS):
    return tf.data.Dataset.from_tensor_slices(["\n".join(sentences) for sentences in paragraphs])


def vectors(paragraphs=PARAGRAPHS):
    return tf.data.Dataset.from_tensor_slices(tf.ragged.constant(paragraphs)).map(lambda sentences: sentences)


def test_each_form_gives_the_paragraphs_and_its_batch_size():
    forms = [(joined(), None), (vectors(), None), (vectors().ragged_batch(3), 3), (vectors().padded_batch(3), 3)]
    for dataset, size in [*forms, (joined().batch(4), 4), (joined().batch(1), 1)]:
        found, paragraphs = batch_size_and_paragraphs(dataset, lazily=False)
        assert (found, list(paragraphs)) == (size, PARAGRAPHS)
    headings = [["Roots", "Leaves"], ["Masts", "Ropes", "Sails"]]
    assert list(iterate_paragraphs(joined(headings).batch(2))) == headings


def test_wrapped_sentences_are_not_taken_for_paragraphs():
    wrapped = [[sentence.replace(" ", "\n", 1) for sentence in sentences] for sentences in PARAGRAPHS]
    assert list(iterate_paragraphs(vectors(wrapped))) == wrapped


def test_what_could_be_read_two_ways_is_refused():
    late = [["Alone."]] * 256 + PARAGRAPHS[1:5]
    for dataset in (vectors([["One.\nTwo.", "Three.", "Four."]]), joined(late).batch(4)):
        with pytest.raises(InputError, match=r"paragraphs or batches of them.*unbatch"):
            list(iterate_paragraphs(dataset))
    with pytest.raises(InputError, match="no labels"):
        iterate_paragraphs(joined().map(lambda text: (text, 0)))
    with pytest.raises(InputError, match="3 dimensions"):
        iterate_paragraphs(vectors().padded_batch(1).batch(1))


def test_steps_count_a_datasets_own_batches():
    assert list(first_batches(joined().batch(3).repeat(), 3, batch_size=99)) == PARAGRAPHS
    for data in (joined().repeat(), itertools.cycle(PARAGRAPHS)):
        assert list(first_batches(data, 2, batch_size=2)) == PARAGRAPHS[:4]


def test_an_endless_source_is_read_as_far_as_training_goes_or_until_it_repeats():
    counting = ([f"Paragraph {number}.", "The end."] for number in itertools.count())
    assert len(training_examples(counting, None, 4, 16, steps=5)[0]) == 20
    for repeating in (
        joined().batch(3).repeat(),
        joined().repeat().filter(lambda _: True),
        itertools.cycle(PARAGRAPHS),
    ):
        assert list(training_examples(repeating, None, 4, 16, steps=10**9)[0]) == PARAGRAPHS[1:]


def test_a_dataset_that_can_be_read_only_once_loses_nothing():
    texts = iter(["\n".join(sentences) for sentences in PARAGRAPHS])
    once = tf.data.Dataset.from_generator(lambda: texts, output_signature=tf.TensorSpec((), tf.string)).batch(3)
    spool, batch_size = training_examples(once, None, None, 16, steps=0)
    assert (list(spool), batch_size) == (PARAGRAPHS[1:], 3)
