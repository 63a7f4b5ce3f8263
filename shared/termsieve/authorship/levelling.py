"""Evening out how the authors score on other people's texts.

Otherwise an author with many texts, or varied ones, attracts every text on a new topic.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from termsieve.authorship.method import Arrays, Rehearsal, Scores
from termsieve.authorship.splits import Rows

_DOUBT = 2  # texts' worth of belief that an author scores like the rest


def level(raw: Rehearsal, labels: Rows) -> tuple[Arrays, Rehearsal]:
    """`offsets` and `gains`, each (authors, views), and the rehearsal after them."""
    writers = labels[raw.outsider_rows]
    if len(writers):
        moments = _moments(raw.outsiders, writers)
    else:
        moments = _moments(raw.known, labels[raw.known_rows])
    total = moments.sum(axis=0)
    offsets, gains = _offsets_and_gains(total)
    # A real outsider has no say in the levelling, so a rehearsed one gets none either.
    # It would damp the very candidate whom that outsider resembles, and set the line too low.
    outsiders = np.empty_like(raw.outsiders)
    for writer in np.unique(writers):
        offset, gain = _offsets_and_gains(total - moments[writer])
        outsiders[writers == writer] = (raw.outsiders[writers == writer] - offset) * gain
    levelled = replace(raw, known=(raw.known - offsets) * gains, outsiders=outsiders)
    return {"offsets": offsets, "gains": gains}, levelled


def _moments(scores: Scores, writers: Rows) -> NDArray[np.float64]:
    """(writers, 3, authors, views) count, sum and sum of squares of scores for others."""
    moments = np.zeros((scores.shape[1], 3, *scores.shape[1:]))
    for writer in np.unique(writers):
        own = scores[writers == writer].astype(np.float64)
        own[:, writer] = np.nan
        moments[writer] = np.nansum([np.isfinite(own), own, own**2], axis=1)
    return moments


def _offsets_and_gains(moments: NDArray[np.float64]) -> tuple[NDArray[np.float32], ...]:
    texts, sums, squares = moments
    in_all = np.maximum(texts.sum(axis=0), 1)
    offsets = (sums + _DOUBT * sums.sum(axis=0) / in_all) / (texts + _DOUBT)
    deviations = np.maximum(squares - 2 * offsets * sums + texts * offsets**2, 0)
    usual = deviations.sum(axis=0) / in_all + 1e-12
    variances = (deviations + _DOUBT * usual) / (texts + _DOUBT)
    gains = (usual / variances) ** 0.25  # half-way to equal spreads
    return offsets.astype(np.float32), gains.astype(np.float32)
