"""Masks, one bit per term, packed into 64-bit words: term `j` is bit `j % 64` of word `j // 64`."""

import numpy as np
from numpy.typing import NDArray

Masks = NDArray[np.uint64]


def pack(bits: NDArray[np.bool_]) -> Masks:
    """Pack booleans of shape (..., terms) into words of shape (..., ceil(terms / 64))."""
    *leading, terms = bits.shape
    packed = np.zeros((*leading, -(-terms // 64) * 8), np.uint8)
    packed[..., : -(-terms // 8)] = np.packbits(bits, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(masks: Masks, terms: int) -> NDArray[np.bool_]:
    """The inverse of `pack`."""
    as_bytes = np.ascontiguousarray(masks).view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=terms, bitorder="little").view(np.bool_)


def sizes(masks: Masks) -> NDArray[np.int64]:
    """The number of terms in each mask."""
    return np.bitwise_count(masks).sum(axis=-1, dtype=np.int64)
