"""What the language says of a word: whether it is a stop word, its stem and its senses."""

from functools import cache
from importlib.resources import files

import polars as pl
import Stemmer

from termsieve.text.settings import Synonyms
from termsieve.text.tokens import normalise

_DATA = files("termsieve.text") / "data"
_STEMMERS = {"porter": r"^[\p{Latin}\d]+$", "tamil": r"^\p{Tamil}+$"}


def as_words(typed: list[str]) -> pl.Series:
    """Words that a user typed, in the form that the tokeniser gives them."""
    return normalise(pl.Series(typed, dtype=pl.String)).str.strip_chars().str.to_lowercase()


@cache
def generic_stop_words() -> list[str]:
    """The English and Tamil function words that ship with termsieve."""
    lines = (_DATA / "stop_words.txt").read_text("utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def stems(words: pl.Series) -> pl.Series:
    """Each word's stem, by its script. A word of another script is its own stem."""
    stemmed = words.clone()
    for algorithm, script in _STEMMERS.items():
        places = words.str.contains(script).arg_true()
        if len(places):
            stemmer = Stemmer.Stemmer(algorithm, 0)  # no cache: the words are distinct
            stemmed.scatter(places, stemmer.stemWords(words[places].to_list()))
    return stemmed


@cache
def senses(rule: Synonyms) -> pl.DataFrame:
    """The `word` and `sense` pairs by which `rule` merges words."""
    table = pl.read_parquet((_DATA / "wordnet.parquet").read_bytes())
    return table.filter(pl.col("first") | (rule == "closure")).drop("first")
