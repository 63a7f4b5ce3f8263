"""Texts as arrays: code points, and the words, numbers and marks that they form."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from termsieve.compiled import compiled

SYMBOL, SMALL, CAPITAL, MARK, DIGIT, SPACE, BREAK = range(7)
"""The kinds of character. SMALL includes the letters of scripts without case."""

TAMIL_FIRST, TAMIL_LAST = 0x0B80, 0x0BFF
_LAST_LISTED = 0x20000  # an ideograph, as is nearly everything in use above it
_BATCH_CHARACTERS = 1_000_000
_KINDS = {"Lu": CAPITAL, "Lt": CAPITAL, "Nd": DIGIT, "L": SMALL, "M": MARK}


class Tokens(NamedTuple):
    """Several texts, end to end. A token is a word, a run of digits or one other mark.

    Attributes:
        codes, kinds, folded: (characters,) each code point, its kind, and its lower case.
        code_starts, token_starts: (texts + 1,) where each text starts.
        begins, ends: (tokens,) the span of each token in `codes`.
        keys: (tokens,) a hash of the token in lower case.
        is_word: (tokens,) whether it is made of letters.
    """

    codes: NDArray[np.uint32]
    kinds: NDArray[np.uint8]
    folded: NDArray[np.uint32]
    code_starts: NDArray[np.int64]
    token_starts: NDArray[np.int64]
    begins: NDArray[np.int64]
    ends: NDArray[np.int64]
    keys: NDArray[np.uint64]
    is_word: NDArray[np.bool_]

    @property
    def texts(self) -> int:
        """How many texts there are."""
        return len(self.code_starts) - 1

    def spell(self, begin: int, end: int) -> str:
        """The characters of a span."""
        return self.codes[begin:end].tobytes().decode("utf-32-le")

    def owners(self) -> NDArray[np.int64]:
        """(tokens,) the text to which each token belongs."""
        return np.repeat(np.arange(self.texts), np.diff(self.token_starts))

    def words(self) -> NDArray[np.int64]:
        """(texts,) the number of words in each text."""
        return np.diff(self.word_starts())

    def word_starts(self) -> NDArray[np.int64]:
        """(texts + 1,) where each text starts, among the tokens that are words."""
        return np.searchsorted(np.flatnonzero(self.is_word), self.token_starts)


def tokenise(texts: Sequence[str]) -> Tokens:
    """Cut `texts`, which are in NFC, into tokens."""
    codes = np.frombuffer(bytearray("".join(texts).encode("utf-32-le")), np.uint32)
    code_starts = np.cumsum([0, *map(len, texts)])
    kind_of, fold = _characters()
    listed = np.minimum(codes, _LAST_LISTED)
    kinds, folded = kind_of[listed], np.where(codes > _LAST_LISTED, codes, fold[listed])
    token_starts, begins, ends, keys = _cut(folded, kinds, code_starts)
    is_word = (kinds[begins] == SMALL) | (kinds[begins] == CAPITAL)
    return Tokens(codes, kinds, folded, code_starts, token_starts, begins, ends, keys, is_word)


def batches(texts: Sequence[str]) -> Iterator[slice]:
    """Runs of texts that are small enough to tokenise at once."""
    start = size = 0
    for at, text in enumerate(texts):
        if size > _BATCH_CHARACTERS or at - start == 2_000:
            yield slice(start, at)
            start, size = at, 0
        size += len(text)
    yield slice(start, len(texts))


def count_words(texts: Sequence[str]) -> NDArray[np.int64]:
    """(texts,) the number of words in each."""
    return np.concatenate([tokenise(texts[batch]).words() for batch in batches(texts)])


@compiled
def extend(key: np.uint64, symbol: np.uint64) -> np.uint64:
    """The hash of a sequence after one more symbol. Saved models depend on it."""
    mixed = (key ^ symbol) * np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ (mixed >> np.uint64(29))


@cache
def _characters() -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    def kind(character: str) -> int:
        if character.isspace():
            return BREAK if character == "\n" else SPACE
        if character in "\u200c\u200d":  # joiners shape Indic letters from inside a word
            return MARK
        category = unicodedata.category(character)
        return _KINDS.get(category) or _KINDS.get(category[0], SYMBOL)

    characters = list(map(chr, range(_LAST_LISTED + 1)))
    fold = np.array([ord(character.lower()[0]) for character in characters], np.uint32)
    fold[ord("’")] = ord("'")
    return np.array([kind(character) for character in characters], np.uint8), fold


@compiled
def _cut(
    folded: NDArray[np.uint32], kinds: NDArray[np.uint8], code_starts: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64], NDArray[np.uint64]]:
    token_starts = np.zeros(len(code_starts), np.int64)
    begins, ends = np.empty(len(folded), np.int64), np.empty(len(folded), np.int64)
    keys = np.empty(len(folded), np.uint64)
    count = 0
    for text in range(len(code_starts) - 1):
        at, stop = code_starts[text], code_starts[text + 1]
        while at < stop:
            kind, end = kinds[at], at + 1
            if kind < SPACE:
                if kind == DIGIT:
                    while end < stop and kinds[end] == DIGIT:
                        end += 1
                elif SMALL <= kind <= CAPITAL:
                    while end < stop and SMALL <= kinds[end] <= MARK:
                        end += 1
                key = np.uint64(0x2545F4914F6CDD1D)
                for position in range(at, end):
                    key = extend(key, np.uint64(folded[position]))
                begins[count], ends[count], keys[count] = at, end, key
                count += 1
            at = end
        token_starts[text + 1] = count
    return token_starts, begins[:count].copy(), ends[:count].copy(), keys[:count].copy()
