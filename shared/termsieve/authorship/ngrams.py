"""Which n-grams a text has, of characters, of words and of the patterns that they form.

An n-gram is known by a hash, so no vocabulary is built and a saved model holds no text.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.authorship.lexicon import Lexicon
from termsieve.authorship.tokens import CAPITAL, DIGIT, MARK, SMALL, SYMBOL, Tokens, extend
from termsieve.compiled import compiled

_BITS = 22
BUCKETS = 1 << _BITS
_INDIC_FIRST, _INDIC_LAST = 0x0900, 0x0DFF


class Stream(NamedTuple):
    """Texts as a sequence of symbols, of which n-grams are taken up to the length `longest`.

    Attributes:
        starts: (texts + 1,) where each text starts in `symbols`.
        begins, ends: (symbols,) the characters that each symbol stands for. None: one each.
    """

    symbols: NDArray[np.uint64]
    starts: NDArray[np.int64]
    longest: int
    begins: NDArray[np.int64] | None = None
    ends: NDArray[np.int64] | None = None


def views_of(tokens: Tokens, lexicon: Lexicon) -> dict[str, list[Stream]]:
    """The four ways in which `auto` looks at a text, by the word that its evidence uses."""
    spans = tokens.begins, tokens.ends
    skeleton, endings = _skeletons(tokens, lexicon)
    outline = _outline(tokens)
    sizes = np.minimum(tokens.ends - tokens.begins, 12)
    lengths = np.where(tokens.is_word, sizes, tokens.codes[tokens.begins])
    return {
        "letters": [
            Stream(tokens.codes.astype(np.uint64), tokens.code_starts, 4),
            _syllables(tokens),
        ],
        "words": [Stream(tokens.keys, tokens.token_starts, 2, *spans)],
        "pattern of": [
            Stream(skeleton, tokens.token_starts, 3, *spans),
            Stream(endings, tokens.token_starts, 2, *spans),
            outline,
        ],
        "shape of": [outline, Stream(lengths.astype(np.uint64), tokens.token_starts, 3, *spans)],
    }


def buckets_of(streams: list[Stream]) -> list[NDArray[np.int32]]:
    """Per stream, (symbols, longest) the bucket of each n-gram that starts there, or -1."""
    return [
        _hash(stream.symbols, stream.starts, stream.longest, np.uint64(salt))
        for salt, stream in enumerate(streams)
    ]


def presence(streams: list[Stream]) -> sparse.csr_array:
    """(texts, buckets) which n-grams each text has. Counts would let a topic outweigh a habit."""
    buckets = buckets_of(streams)
    offsets = np.cumsum([0, *(part.size for part in buckets)])
    starts = [one.starts * one.longest + at for one, at in zip(streams, offsets, strict=False)]
    flat = np.concatenate([part.ravel() for part in buckets])
    indices, indptr = _distinct(flat, np.array(starts))
    shape = len(indptr) - 1, BUCKETS
    return sparse.csr_array((np.ones(len(indices), bool), indices, indptr), shape=shape)


def word_buckets(tokens: Tokens) -> NDArray[np.int32]:
    """(words,) the bucket of each word."""
    return (tokens.keys[tokens.is_word] >> np.uint64(64 - _BITS)).astype(np.int32)


def _skeletons(tokens: Tokens, lexicon: Lexicon) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Each token with its topic hidden: a word outside the lexicon is its case, or its ending."""
    first, last = tokens.kinds[tokens.begins], tokens.kinds[tokens.ends - 1]
    length = tokens.ends - tokens.begins
    shape = np.where(first == DIGIT, 100 + np.minimum(length, 5), first * 2 + (last == CAPITAL))
    shown = ~(tokens.is_word | (first == DIGIT)) | lexicon.has(tokens.keys)
    skeleton = np.where(shown, tokens.keys + first, shape.astype(np.uint64))
    # Two letters. In an Indic script, where vowel signs are code points, that takes three.
    ending = np.zeros(len(length), np.uint64)
    marked = np.zeros(len(length), bool)
    for back in (1, 2, 3):
        at = np.maximum(tokens.ends - back, tokens.begins)
        ending = np.where(marked | (back < 3), ending << np.uint64(21) | tokens.folded[at], ending)
        marked |= tokens.kinds[at] == MARK
    return skeleton, np.where(shown | (first != SMALL), skeleton, ending)


def _syllables(tokens: Tokens) -> Stream:
    """Indic letters with their vowel signs, and what ends each word.

    Four code points are only about two such letters, too few for a suffix.
    """
    indic = (tokens.codes >= _INDIC_FIRST) & (tokens.codes <= _INDIC_LAST)
    follows = np.concatenate([[False], indic])
    follows[tokens.code_starts] = False
    begins = np.flatnonzero((indic | follows[:-1]) & (tokens.kinds != MARK))
    stops = tokens.code_starts[np.searchsorted(tokens.code_starts, begins, "right")]
    after = np.minimum(begins + 1, stops - 1)
    signed = tokens.kinds[after] == MARK
    symbols = tokens.codes[begins] | (tokens.codes[after] * signed).astype(np.uint64) << np.uint64(
        21
    )
    return Stream(
        symbols, np.searchsorted(begins, tokens.code_starts), 4, begins, begins + 1 + signed
    )


def _outline(tokens: Tokens) -> Stream:
    """Marks, digits and spacing as they are, and each run of letters as its case alone."""
    kinds = np.where(tokens.kinds == MARK, np.uint8(SMALL), tokens.kinds)
    kept = np.ones(len(kinds) + 1, bool)
    kept[1:-1] = (kinds[1:] != kinds[:-1]) | (kinds[1:] == SYMBOL) | (kinds[1:] > CAPITAL)
    kept[tokens.code_starts] = True
    edges = np.flatnonzero(kept)
    begins = edges[:-1]
    symbols = np.where(kinds[begins] == SYMBOL, tokens.codes[begins], kinds[begins])
    starts = np.searchsorted(edges, tokens.code_starts)
    return Stream(symbols.astype(np.uint64), starts, 5, begins, edges[1:])


@compiled
def _hash(
    symbols: NDArray[np.uint64], starts: NDArray[np.int64], longest: int, salt: np.uint64
) -> NDArray[np.int32]:
    buckets = np.full((len(symbols), longest), -1, np.int32)
    seed = extend(np.uint64(0xD6E8FEB86659FD93), salt)
    for text in range(len(starts) - 1):
        for at in range(starts[text], starts[text + 1]):
            key = seed
            for extra in range(min(longest, starts[text + 1] - at)):
                key = extend(key, symbols[at + extra])
                buckets[at, extra] = key >> np.uint64(64 - _BITS)
    return buckets


@compiled
def _distinct(
    buckets: NDArray[np.int32], starts: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    indices, indptr = np.empty(len(buckets) + 1, np.int32), np.zeros(starts.shape[1], np.int32)
    seen = np.zeros(BUCKETS >> 3, np.uint8)  # bits, so that it fits the processor's cache
    count = 0
    for text in range(starts.shape[1] - 1):
        for stream in starts:
            for bucket in buckets[stream[text] : stream[text + 1]]:
                if bucket >= 0:
                    indices[count] = bucket
                    count += 1 - (seen[bucket >> 3] >> (bucket & 7) & 1)
                    seen[bucket >> 3] |= 1 << (bucket & 7)
        for bucket in indices[indptr[text] : count]:
            seen[bucket >> 3] = 0
        indptr[text + 1] = count
    return indices[:count].copy(), indptr
