import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import toy
from tgcm_tf.corpus.strays import plant, repeat
from tgcm_tf.training.batches import training_batches
from tgcm_tf.training.pairs import APART, LATER, NEXT, draw_pairs

CORPORA = st.lists(st.sampled_from([2, 3, 5, 100]), min_size=1, max_size=12).map(
    lambda lengths: [[(number, place) for place in range(length)] for number, length in enumerate(lengths)]
)


@given(CORPORA, st.integers(0, 999))
def test_strays_come_from_elsewhere_and_the_rest_keep_their_order(corpus, seed):
    own, strays = plant(corpus, 0, np.random.default_rng(seed))
    assert own == sorted(set(own) & set(corpus[0])) != []
    assert all(number > 0 for number, _ in strays)
    assert len(set(strays)) == len(strays) <= 100 - len(own)


@given(st.integers(2, 100), st.integers(0, 999))
def test_a_repeated_sentence_is_out_of_place_with_its_copies(length, seed):
    sentences = [f"{place} w{place} x{place} y{place} z{place} ends." for place in range(length)]
    own, (original, *copies) = repeat(sentences, np.random.default_rng(seed))
    assert own == [each for each in sentences if each != original][: len(own)] != []
    assert copies and all(len(set(copy.split()) & set(original.split())) >= 5 for copy in copies)
    assert len(own) + len(copies) < 100


def test_each_kind_of_pair_is_what_it_says():
    corpus = [[(number, place) for place in range(2 + number % 5)] for number in range(60)]
    kinds = set()
    for (number, place), (other, later), kind in draw_pairs(corpus, 3, np.random.default_rng(0)):
        assert kind == (APART if number != other else {0: None, 1: NEXT}.get(max(later - place, 0), LATER))
        kinds.add(kind)
    assert kinds == {NEXT, LATER, APART}


def test_a_batchs_order_leaves_the_strays_out():
    words = toy.PIECES[-24:]
    corpus = [[f"{step} {word}" for step in toy.STEPS[:3]] for word in words]
    preprocessor = toy.joint().preprocessor
    inputs, orders = next(iter(training_batches(corpus, preprocessor, 24, seed=0, strays=0.5)))
    planted = 0
    for ids, order in zip(inputs["token_ids"].numpy(), orders.numpy(), strict=True):
        own, others = ids[order[order >= 0]], np.delete(ids, order[order >= 0], axis=0)
        assert own[:, 1].tolist() == sorted(set(own[:, 1]))
        assert len(set(own[:, 2])) == 1
        assert not {tuple(row) for row in own} & {tuple(row) for row in others}
        planted += others.any()
    assert 4 < planted < 20
