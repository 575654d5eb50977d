"""Sentence splitting with NLTK's Punkt, on parameters of our own so that nothing is downloaded."""

import re
from functools import cache
from itertools import product
from typing import Any

from tgcm_tf.core.errors import InputError

# These lead into what follows, so they never end a sentence.
_LEADING = """
    mr mrs ms messrs dr prof rev hon gen col maj lt sgt capt adm gov sen pres mt e.g i.e cf vs viz approx
""".split()
# These end a sentence only when one of the openers follows.
_ABBREVIATIONS = """
    al etc a.m p.m jr sr st inc ltd co corp bros dept univ ave blvd rd ph.d m.d b.a m.a b.sc m.sc
    u.s u.s.a u.k u.n e.u d.c a.d b.c i.i.d w.r.t a.k.a s.t resp ibid fig figs eq eqs sec ch vol vols pp ref
    refs tab thm jan feb apr jun jul aug sep sept oct nov dec oz lb lbs tsp tbsp ft hr hrs ca
""".split()
_OPENERS = """
    the an this that these those he she it we they you his her its our their my your there here
    in on at for by with from to as after before during since while when where what who why how if although
    though because but and so yet however moreover furthermore therefore thus hence then next finally first
    second also instead meanwhile nevertheless additionally specifically unfortunately unlike despite given
    using such some many most all both each no not now later one nobody everyone our results experiments
""".split()
# Openers that are initials too, as in "J. A. Smith".
_ONE_LETTER_OPENERS = ["a", "i"]

# Punkt splits a copy with plain typography, a character for a character.
_PLAIN = str.maketrans("‘’“”«»\u00a0\u202f", '\'\'""""  ')
_SENTENCE_END = re.compile(r"""[.!?…:。][)\]"'”’»\s]*$""")
_INNER_STOP = re.compile(r"""[.!?][)\]"'”’»]{0,3}\s""")


@cache
def _tokenizer() -> Any:
    from nltk.tokenize.punkt import PunktSentenceTokenizer, PunktTrainer  # slow to import

    # Seeing the openers in lower case tells Punkt that their capital marks a new sentence: "plan B. It".
    trainer = PunktTrainer("then " + " ".join(_OPENERS))
    parameters = trainer.get_params()
    parameters.abbrev_types = {*_LEADING, *_ABBREVIATIONS}
    parameters.sent_starters = {*_OPENERS, *_ONE_LETTER_OPENERS}
    parameters.collocations = set(product(_LEADING, parameters.sent_starters))
    return PunktSentenceTokenizer(parameters)


def split_sentences(text: str) -> list[str]:
    """Splits English prose into sentences.

    >>> split_sentences("Dr. Lee left at 5 p.m. on Friday. She took 2.5 hours.")
    ['Dr. Lee left at 5 p.m. on Friday.', 'She took 2.5 hours.']
    """
    if not isinstance(text, str):
        raise InputError(f"Expected prose as one string, got {type(text).__name__}.")
    sentences = (text[start:end].strip() for start, end in _tokenizer().span_tokenize(text.translate(_PLAIN)))
    return [sentence for sentence in sentences if sentence]


def is_finished(text: str) -> bool:
    """Whether the text ends as a sentence does."""
    return bool(_SENTENCE_END.search(text[-8:]))


def holds_several(text: str) -> bool:
    """Whether its beginning has more than one sentence."""
    return bool(_INNER_STOP.search(text[:2000])) and len(split_sentences(text[:2000])) > 1
