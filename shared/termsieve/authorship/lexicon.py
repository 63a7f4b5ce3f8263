"""The word categories of the published method, and where their entries occur in texts."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve import limits
from termsieve.authorship.tokens import TAMIL_FIRST, TAMIL_LAST, Tokens, tokenise
from termsieve.corpus.columns import listed
from termsieve.errors import InputError

LANGUAGES = {"en": "English", "ta": "Tamil"}
_LONGEST_ENTRY = 5  # tokens: three words, or fewer with apostrophes and hyphens
_STEP = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Lexicon:
    """Entries of one to three words, each with a category and a language.

    Attributes:
        keys: (entries,) the hash of each entry's tokens.
    """

    entries: tuple[str, ...]
    categories: tuple[str, ...]
    languages: tuple[str, ...]
    keys: NDArray[np.uint64]

    def has(self, keys: NDArray[np.uint64]) -> NDArray[np.bool_]:
        """Whether each of `keys` is an entry."""
        return self._find(keys) >= 0

    def count(self, tokens: Tokens) -> sparse.csr_array:
        """(texts, entries) how often each entry occurs. "due to" also counts as "to"."""
        rows, columns, keys, owners = [], [], tokens.keys, tokens.owners().astype(np.int32)
        for extra in range(_LONGEST_ENTRY):
            if extra:
                keys = keys[:-1] * _STEP + tokens.keys[extra:]
            found = self._find(keys)
            at = np.flatnonzero((found >= 0) & (owners[: len(keys)] == owners[extra:]))
            rows.append(owners[at])
            columns.append(found[at])
        places = np.concatenate(rows), np.concatenate(columns)
        ones = np.ones(len(places[0]), np.float32)
        return sparse.csr_array((ones, places), shape=(tokens.texts, len(self.entries)))

    def _find(self, keys: NDArray[np.uint64]) -> NDArray[np.int32]:
        """The entry that has each key, or -1."""
        # A table of the low bits turns most keys away before the slower search.
        possible = np.zeros(1 << 16, bool)
        possible[self.keys.astype(np.uint16)] = True
        at = np.flatnonzero(possible[keys.astype(np.uint16)])
        order = np.argsort(self.keys)
        nearest = order[np.searchsorted(self.keys[order], keys[at]).clip(max=len(order) - 1)]
        found = np.full(len(keys), -1, np.int32)
        found[at] = np.where(self.keys[nearest] == keys[at], nearest, -1)
        return found


def lexicon_of(lines: Sequence[str]) -> Lexicon:
    """The user's `lines`, and the built-in list of each language that they do not cover."""
    return _lexicon(tuple(lines))


def named_lists(lines: Iterable[str], setting: str, example: str) -> list[tuple[str, list[str]]]:
    """Parse lines of `name: item, item`. Blank lines and those that start with # are skipped."""
    parsed = []
    for line in map(str.strip, lines):
        if line and not line.startswith("#"):
            name, _, rest = unicodedata.normalize("NFC", line).partition(":")
            items = [" ".join(item.split()) for item in rest.split(",") if item.strip()]
            if not (name.strip() and items):
                raise InputError(f"In {setting}, {listed([line])} is not of the form {example!r}.")
            parsed.append((name.strip(), items))
    return parsed


@lru_cache(8)
def _lexicon(lines: tuple[str, ...]) -> Lexicon:
    categories = _categories(lines)
    limits.check_limit("word list entries", len(categories), limits.WORD_LIST, "Shorten the list.")
    for language in sorted(LANGUAGES.keys() - set(map(_language, categories))):
        shipped = files(__package__) / "wordlists" / f"{language}.txt"
        categories |= _categories(shipped.read_text("utf-8").splitlines())
    return build_lexicon(categories)


def build_lexicon(categories: dict[str, str]) -> Lexicon:
    """A lexicon from each entry's category."""
    tokens = tokenise(list(categories))
    entries: dict[int, str] = {}
    for entry, keys in zip(
        categories, np.split(tokens.keys, tokens.token_starts[1:-1]), strict=True
    ):
        if len(keys) > _LONGEST_ENTRY:
            raise InputError(f"In word_list, {listed([entry])} is too long: use 1 to 3 words.")
        key = 0
        for part in keys.tolist():
            key = (key * int(_STEP) + part) % 2**64
        entries.setdefault(key, entry)
    kept = tuple(entries.values())
    return Lexicon(
        kept,
        tuple(categories[entry] for entry in kept),
        tuple(map(_language, kept)),
        np.array(list(entries), np.uint64),
    )


def _categories(lines: Iterable[str]) -> dict[str, str]:
    categories: dict[str, str] = {}
    for category, entries in named_lists(lines, "word_list", "pronoun: i, you, we"):
        for entry in entries:
            categories.setdefault(entry.lower(), category.lower())
    return categories


def _language(entry: str) -> str:
    return "ta" if TAMIL_FIRST <= ord(entry[0]) <= TAMIL_LAST else "en"
