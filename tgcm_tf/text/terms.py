"""The terms that an LDA counts: content words, reduced to their stems by NLTK."""

from collections.abc import Iterable


def find_terms(words: Iterable[str], stem: bool = True) -> dict[str, str]:
    """Maps each content word to its term. Stop words, single letters, numbers and punctuation have none.

    Args:
        words: Words as `tokenize` gives them.
        stem: Whether a term is the word's Snowball stem, or the word itself.

    >>> find_terms(["the", "networks", "learned", "2", "network", "."])
    {'networks': 'network', 'learned': 'learn', 'network': 'network'}
    """
    # Both are slow to import, and inference never needs them. NLTK's own stop list would need a download.
    from gensim.parsing.preprocessing import STOPWORDS
    from nltk.stem.snowball import EnglishStemmer

    stemmer = EnglishStemmer()
    content = (word for word in dict.fromkeys(words) if word.isalpha() and len(word) > 1 and word not in STOPWORDS)
    return {word: stemmer.stem(word) if stem else word for word in content}
