"""Word shapes: terms for how a word is written, whichever word it is."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termsieve.text.tokens import Tokens


def find_shapes(tokens: Tokens) -> list[tuple[pl.Series, NDArray[np.integer], NDArray[np.integer]]]:
    """For each family of shapes: names, places in `tokens.ids`, and each place's index into names.

    A null name is not counted.
    """
    capitalised = tokens.spellings.str.contains(r"^\p{Lu}\p{Ll}").to_numpy()
    ends_sentence = tokens.spellings.is_in([".", "!", "?"]).to_numpy()
    follows = np.ones(len(tokens.ids) + 1, bool)
    follows[1:] = ~ends_sentence[tokens.ids]
    follows[tokens.starts] = False
    places = np.flatnonzero(capitalised[tokens.ids] & follows[:-1])
    return [
        (pl.Series(["Xxx"]), places, np.zeros_like(places)),
        (tokens.words + " Xxx", places, tokens.ids[places - 1]),
    ]
