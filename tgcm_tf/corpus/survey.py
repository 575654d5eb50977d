"""Corpus statistics, duplicates, and overlap between corpora. It keeps hashes in memory, not text."""

import re
from array import array
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

_LONG = 40  # letters and digits. Shorter sentences, such as "Serve hot.", recur in any corpus


class Survey:
    """Counts and lengths. Sentences are the same if their letters and digits are, whatever the case."""

    def __init__(self, paragraphs: Iterable[list[str]]) -> None:
        counts, words, sentences, wholes, long = array("q"), array("q"), array("q"), array("q"), array("b")
        self.with_twins = 0
        for paragraph in paragraphs:
            keys = [re.sub(r"\W+", "", sentence.casefold()) or sentence for sentence in paragraph]
            counts.append(len(keys))
            words.extend(len(sentence.split()) for sentence in paragraph)
            sentences.extend(map(_hash, keys))
            long.extend(len(key) >= _LONG for key in keys)
            wholes.append(_hash("\n".join(sorted(keys))))
            self.with_twins += len(set(keys)) < len(keys)
        self._counts, self._words, self._sentences = map(np.array, (counts, words, sentences))
        self.paragraph_keys = np.array(wholes)  # equal for copies, whatever the order of their sentences
        self._long = np.array(long, bool)

    def summary(self) -> dict[str, float]:
        """The figures by name. A repeat is any copy after the first."""
        return {
            "paragraphs": len(self._counts),
            "sentences": len(self._words),
            "words": int(self._words.sum()),
            "mean_sentences": float(self._counts.mean()),
            "most_sentences": int(self._counts.max()),
            "mean_words": float(self._words.mean()),
            "most_words": int(self._words.max()),
            "single_sentence_paragraphs": int((self._counts == 1).sum()),
            "repeated_paragraphs": len(self.paragraph_keys) - len(np.unique(self.paragraph_keys)),
            "repeated_sentences": len(self._sentences) - len(np.unique(self._sentences)),
            "paragraphs_repeating_a_sentence": self.with_twins,
        }

    def overlap(self, other: "Survey") -> dict[str, int]:
        """How many of these paragraphs the other has too, in any order, and how many share a long sentence with it."""
        same, sharing = self.shared(other)
        return {"same_paragraphs": int(same.sum()), "sharing_a_sentence": int(sharing.sum())}

    def shared(self, other: "Survey") -> tuple[np.ndarray, np.ndarray]:
        """Which paragraphs those are, as two `bool[paragraphs]`."""
        in_both = np.isin(self._sentences, other._sentences) & self._long
        starts = np.cumsum(self._counts) - self._counts
        return np.isin(self.paragraph_keys, other.paragraph_keys), np.logical_or.reduceat(in_both, starts)


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
