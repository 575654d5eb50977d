"""The words of an English sentence that have a meaning of their own."""

import re

_MOST_SHARED, _STEM = 3, 6
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|s|ly)$")
_WORD = re.compile(r"[^\W_]{3,}")
_EMPTY = frozenset(
    """
    about above after again all also among and another any are around because been before being between both but can
    could did does doing down during each even ever few for from further had has have having her here hers him his how
    however into its just last later less like many may might more most much must nor not now off once one only onto
    other our out over own same shall she should since some still such than that the their them then there these they
    this those though through thus too under until upon very was were what when where whether which while who whom whose
    why will with within without would yet you your didn doesn don isn wasn
    """.split()
)


def key_words(text: str) -> set[str]:
    """Each is cut to a stem, so that the forms of one word are mostly equal.

    >>> sorted(key_words("The bees dried it, and each bee was sealing cells."))
    ['bee', 'cell', 'dri', 'seal']
    """
    return {_ENDING.sub("", word)[:_STEM] for word in set(_WORD.findall(text.casefold())) - _EMPTY}


def shared_words(first: str, second: str) -> list[str]:
    """The longest few words with a meaning of their own that both texts have.

    >>> shared_words("He bought a ticket for the train.", "The train left without the ticket.")
    ['ticket', 'train']
    """
    theirs = {word.casefold() for word in _WORD.findall(second)} - _EMPTY
    found = {word.casefold(): word for word in _WORD.findall(first) if word.casefold() in theirs}
    return sorted(found.values(), key=len, reverse=True)[:_MOST_SHARED]
