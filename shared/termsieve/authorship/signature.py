"""The published signature: 322 named measurements of a text, in English or in Tamil."""

from dataclasses import dataclass
from functools import cache
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from termsieve.authorship.lexicon import LANGUAGES, Lexicon
from termsieve.authorship.tokens import (
    BREAK,
    CAPITAL,
    DIGIT,
    MARK,
    SMALL,
    SPACE,
    Tokens,
    tokenise,
)

SIZE = 322
_SPECIAL = "~@#$%^&*-_=+><[]{}/\\|"
_PUNCTUATION = ",.?!:;'\"()"
_VOWELS = "அஆஇஈஉஊஎஏஐஒஓஔ"
_CLASSES = {"hard": "கசடதபற", "soft": "ஙஞணநமன", "medial": "யரலவழள"}
_CONSONANTS = "".join(_CLASSES.values()) + "ஜஶஷஸஹ"
_TAMIL = _VOWELS + "ஃ" + _CONSONANTS
_COUNTED = ascii_lowercase + _TAMIL + _SPECIAL + _PUNCTUATION
_PULLI = 0x0BCD  # the dot that takes the vowel from a consonant
_WORD_LENGTHS = 20
_LEAST_SHARE = 0.01  # of the letters, for a language to get its features

Measures = dict[tuple[str, str, str], NDArray[np.floating]]
"""A value per text, by group, name and language ("" for both)."""


@dataclass(frozen=True)
class Layout:
    """Every feature that is measured, of which `choose` takes the signature's."""

    groups: tuple[str, ...]
    names: tuple[str, ...]
    languages: tuple[str, ...]

    def choose(self, measured: sparse.csr_array) -> NDArray[np.int64]:
        """The 322 columns of each language in these texts, filled up with its commonest words."""
        means = measured.sum(axis=0, dtype=np.float64)
        language, is_entry = np.array(self.languages), np.array(self.groups) == "function words"
        tamil = self.tamil_share(measured).mean()
        chosen = np.zeros(len(means), bool)
        for code, share in zip(LANGUAGES, (1 - tamil, tamil), strict=True):
            if share >= _LEAST_SHARE:
                fixed = np.isin(language, ["", code]) & ~is_entry
                entries = np.flatnonzero(is_entry & (language == code))
                room = max(0, SIZE - fixed.sum())
                chosen |= fixed
                chosen[entries[np.argsort(-means[entries], kind="stable")[:room]]] = True
        return np.flatnonzero(chosen)

    def tamil_share(self, measured: sparse.csr_array) -> NDArray[np.float64]:
        """(texts,) the share of each text's letters that are Tamil."""
        columns = [self.names.index(f"letter {letter}") for letter in _TAMIL]
        return measured[:, columns].sum(axis=1, dtype=np.float64)


def layout_of(lexicon: Lexicon) -> Layout:
    """The names of the columns of `measure`."""
    nothing = tokenise([])
    keys = list(_measures(nothing, lexicon, lexicon.count(nothing)))
    keys += [
        ("function words", f"word {entry}", language)
        for entry, language in zip(lexicon.entries, lexicon.languages, strict=True)
    ]
    return Layout(*zip(*keys, strict=True))


def measure(tokens: Tokens, lexicon: Lexicon) -> sparse.csr_array:
    """(texts, features) every feature of both languages."""
    entries = lexicon.count(tokens)
    fixed = np.column_stack(list(_measures(tokens, lexicon, entries).values()))
    shares = entries.multiply(1 / np.maximum(tokens.words(), 1)[:, None])
    return sparse.hstack([sparse.csr_array(fixed), shares], format="csr", dtype=np.float32)


def _measures(tokens: Tokens, lexicon: Lexicon, entries: sparse.csr_array) -> Measures:
    owners = np.repeat(np.arange(tokens.texts), np.diff(tokens.code_starts))
    kinds = _tally(owners, tokens.kinds, tokens.texts, BREAK + 1)
    # A mark belongs to the letter before it: கா is one character, of two code points.
    characters = kinds.sum(axis=1) - kinds[:, MARK]
    measures = _of_characters(tokens, owners, kinds, characters) | _of_words(tokens, characters)
    words = measures["words", "words", ""]
    pairs = np.array([lexicon.categories, lexicon.languages])
    for category, language in dict.fromkeys(zip(*pairs.tolist(), strict=True)):
        total = entries @ ((pairs[0] == category) & (pairs[1] == language))
        name = f"{LANGUAGES[language]} category {category}"
        measures["categories", name, language] = _share(total, words)
    return measures


def _of_characters(
    tokens: Tokens,
    owners: NDArray[np.int64],
    kinds: NDArray[np.float64],
    characters: NDArray[np.float64],
) -> Measures:
    slots = _slots()[np.minimum(tokens.folded, len(_slots()) - 1)]
    each = dict(
        zip(_COUNTED, _tally(owners, slots, tokens.texts, len(_COUNTED) + 1).T, strict=False)
    )
    dotted = np.flatnonzero((tokens.codes[1:] == _PULLI) & (owners[1:] == owners[:-1]))
    tallied = _tally(owners[dotted], slots[dotted], tokens.texts, len(_COUNTED) + 1)
    pure = dict(zip(_COUNTED, tallied.T, strict=False))
    letters = kinds[:, SMALL] + kinds[:, CAPITAL]
    plain = {
        "characters": characters,
        "characters per line": characters / (kinds[:, BREAK] + 1),
        "digits": _share(kinds[:, DIGIT], characters),
        "letters": _share(letters, characters),
        "capitals": _share(kinds[:, CAPITAL], characters),
        "spaces": _share(kinds[:, SPACE], characters),
    }
    tamil = {
        "vowels": [each[letter] for letter in _VOWELS],
        "pure consonants": [pure[letter] for letter in _CONSONANTS],
        "compound letters": [each[letter] - pure[letter] for letter in _CONSONANTS],
    } | {
        f"{name} compound letters": [each[letter] - pure[letter] for letter in members]
        for name, members in _CLASSES.items()
    }
    measures: Measures = {("characters", name, ""): values for name, values in plain.items()}
    for name, counts in tamil.items():
        measures["Tamil characters", name, "ta"] = _share(np.sum(counts, axis=0), letters)
    for group, noun, language, members, whole in (
        ("letters", "letter", "en", ascii_lowercase, letters),
        ("Tamil letters", "letter", "ta", _TAMIL, letters),
        ("special characters", "character", "", _SPECIAL, characters),
        ("punctuation", "mark", "", _PUNCTUATION, characters),
    ):
        measures |= {
            (group, f"{noun} {one}", language): _share(each[one], whole) for one in members
        }
    return measures


def _of_words(tokens: Tokens, characters: NDArray[np.float64]) -> Measures:
    texts, is_word, token_owners = tokens.texts, tokens.is_word, tokens.owners()
    owners = token_owners[is_word]
    before = np.concatenate([[0], np.cumsum(tokens.kinds != MARK)])
    lengths = before[tokens.ends[is_word]] - before[tokens.begins[is_word]]
    by_length = _tally(owners, np.minimum(lengths, _WORD_LENGTHS) - 1, texts, _WORD_LENGTHS)
    words, inside = by_length.sum(axis=1), np.bincount(owners, lengths, texts)
    uses = _tally(*_word_uses(tokens, most=3), texts, 4)
    # A sentence starts at a text's first word, and at the first word after ". ", "? " or "! ".
    closes = np.isin(tokens.codes[tokens.begins], list(b".?!"))
    closes[:-1] &= ~((tokens.ends[:-1] == tokens.begins[1:]) & (is_word | _is_number(tokens))[1:])
    opens = np.diff(np.cumsum(closes)[is_word] + owners, prepend=-1) > 0
    measures = {
        "words": words,
        "mean word length": _share(inside, words),
        "short words": _share(by_length[:, :3].sum(axis=1), words),
        "mean sentence length": _share(words, np.bincount(owners[opens], minlength=texts)),
        "characters in words": _share(inside, characters),
        "words used once": _share(uses[:, 1], words),
        "words used twice": _share(uses[:, 2], words),
    } | {f"word length {at + 1}": _share(by_length[:, at], words) for at in range(_WORD_LENGTHS)}
    return {("words", name, ""): values for name, values in measures.items()}


def _word_uses(tokens: Tokens, most: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each different word of each text: the text, and its uses there, up to `most`."""
    owners = tokens.owners()[tokens.is_word].astype(np.uint64)
    pairs = owners << np.uint64(44) | tokens.keys[tokens.is_word] >> np.uint64(20)
    different, uses = np.unique(pairs, return_counts=True)
    return (different >> np.uint64(44)).astype(np.int64), np.minimum(uses, most)


def _is_number(tokens: Tokens) -> NDArray[np.bool_]:
    return tokens.kinds[tokens.begins] == DIGIT


@cache
def _slots() -> NDArray[np.uint8]:
    slots = np.full(ord("”") + 2, len(_COUNTED), np.uint8)
    slots[list(map(ord, _COUNTED))] = range(len(_COUNTED))
    slots[list(map(ord, "“”‘"))] = slots[list(map(ord, '""\''))]
    return slots


def _tally(
    owners: NDArray[np.int64], values: NDArray[np.integer], texts: int, width: int
) -> NDArray[np.float64]:
    counts = np.bincount(owners * width + values, minlength=texts * width)
    return counts.reshape(texts, width).astype(np.float64)


def _share(part: NDArray[np.number], whole: NDArray[np.number]) -> NDArray[np.float64]:
    return part / np.maximum(whole, 1)
