"""Which language a text is in. It is English unless it plainly is not."""

import re
from functools import cache
from typing import Any

ENGLISH = "en"

# Text with its share of these is taken for English unasked, since the identifier takes 0.4 s and 100 MB to load.
_COMMON = frozenset(
    "the and of to that with you it its this these are were be been has have from not by or they she his her we our "
    "your their will can but then when which".split()
)
_COMMON_SHARE = 0.05
_LEAST_BYTES, _MOST_CHARACTERS = 40, 2000
_PLAINLY_NOT = 1e-3  # the identifier's probability of English


def language_of(text: str) -> str:
    """Its ISO 639 code. A text that is too short to tell is English.

    >>> language_of("Der Hund lief davon. Am Abend kam er müde zurück.")
    'de'
    """
    text = text[:_MOST_CHARACTERS].lower().encode(errors="replace").decode()
    words = re.findall(r"[^\W\d_]+", text)
    if len("".join(words).encode()) < _LEAST_BYTES or sum(w in _COMMON for w in words) >= _COMMON_SHARE * len(words):
        return ENGLISH
    ranked = _identifier().rank(text)
    return ranked[0][0] if dict(ranked)[ENGLISH] < _PLAINLY_NOT else ENGLISH


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
