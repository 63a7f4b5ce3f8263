"""Made-up data in which the informative terms are known."""

import itertools

import numpy as np
import polars as pl
from scipy import sparse

SIGNAL = ["overflow", "exploit", "bypass", "inject"]
NOISE = ["".join(letters) + "k" for letters in itertools.product("bdfgmp", "aiou", "lnrtz")]


def planted_matrix(rows=300, terms=60, classes=2, seed=0):
    """Counts in which columns 3c to 3c + 2 speak for class c."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(rows) % classes)
    rates = np.full((rows, terms), 0.15)
    for offset in range(3):
        rates[np.arange(rows), 3 * labels + offset] = 1.2
    return sparse.csr_array(rng.poisson(rates)), labels


def planted_table(rows=240, positives=48, seed=0):
    """Texts of noise words. Most security rows, and a few others, have words of SIGNAL too."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(rows) < positives)
    texts = []
    for positive in labels:
        signal = [word for word in SIGNAL if rng.random() < (0.5 if positive else 0.01)]
        words = [*rng.choice(NOISE, 10), *rng.choice(["the", "in", "of"], 2), *signal]
        texts.append(" ".join(rng.permutation(words)))
    ids = [f"BUG-{row}" for row in range(rows)]
    return pl.DataFrame({"id": ids, "text": texts, "label": np.where(labels, "security", "other")})
