"""A small generated corpus, in which each sentence's first word gives its place, and networks to match."""

import numpy as np

import tgcm_tf

STEPS = ["First", "Next", "Later", "Afterwards", "Finally"]
THEMES = [
    "cook onion butter flour oven spoon salt bread".split(),
    "sailor rope anchor harbour mast wave deck wind".split(),
    "gardener seed soil spade rose hedge root leaf".split(),
]
SIZES = {"width": 16, "heads": 2, "depth": 2, "max_tokens": 32, "learning_rate": 1e-2}

# The contract tests run over every entry.
NETWORKS = {
    "tgcm": lambda data, **changes: tgcm_tf.TGCM.from_corpus(data, **{"topics": 4, "seed": 0, **SIZES, **changes}),
    "tgcm-s": lambda data, **changes: tgcm_tf.TGCM.from_corpus(data, **{"topics": 0, "seed": 0, **SIZES, **changes}),
}


def corpus(size, seed=0):
    random = np.random.default_rng(seed)
    paragraphs = []
    for _ in range(size):
        theme = THEMES[random.integers(len(THEMES))]
        steps = sorted(random.choice(len(STEPS), random.integers(2, 6), replace=False))
        paragraphs.append([f"{STEPS[s]} the {' '.join(random.choice(theme, random.integers(2, 6)))}." for s in steps])
    return paragraphs
