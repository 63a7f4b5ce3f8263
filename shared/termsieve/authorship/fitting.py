"""From texts to features, and from features to a calibrated fit."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from termsieve.authorship.auto import Auto
from termsieve.authorship.calibration import Calibration, calibrate
from termsieve.authorship.delta import Delta
from termsieve.authorship.fisher import FisherEsn, FisherRbf
from termsieve.authorship.lexicon import Lexicon, lexicon_of
from termsieve.authorship.method import Arrays, Method, Views, take
from termsieve.authorship.settings import MethodSettings
from termsieve.authorship.splits import Rows
from termsieve.authorship.tokens import batches, tokenise
from termsieve.compute.tasks import record
from termsieve.corpus.own_words import own_words

_METHODS: dict[str, type[Auto | FisherRbf | FisherEsn | Delta]] = {
    "auto": Auto,
    "fisher-rbf": FisherRbf,
    "fisher-esn": FisherEsn,
    "delta": Delta,
}


@record
@dataclass(frozen=True)
class Features:
    """A method's views of some texts, and each text's number of words."""

    views: Views
    words: Rows

    def take(self, rows: Rows) -> "Features":
        """Some of the texts."""
        return Features(take(self.views, rows), self.words[rows])

    @staticmethod
    def join(parts: Sequence["Features"]) -> "Features":
        """Several runs of texts, one after another."""
        views = zip(*(part.views for part in parts), strict=True)
        words = np.concatenate([part.words for part in parts])
        return Features([sparse.vstack(view, format="csr") for view in views], words)


@record
@dataclass(frozen=True)
class Fitted:
    """What a method learnt, and the words in one window of a long text."""

    arrays: Arrays
    calibration: Calibration
    window_words: int


def kept_text(text: str) -> str:
    """What counts of a text, in training and in prediction alike."""
    # Half a surrogate pair, which a cut emoji leaves behind, cannot be encoded.
    whole = text.encode("utf-8", "replace").decode("utf-8").replace("\r\n", "\n")
    return unicodedata.normalize("NFC", own_words(whole))


def method_of(settings: MethodSettings, seed: int, lexicon: Lexicon | None = None) -> Method:
    """The method that `settings` name."""
    return _METHODS[settings.method](settings, lexicon or lexicon_of(settings.word_list), seed)


def extract(method: Method, texts: Sequence[str]) -> Features:
    """The features of kept texts."""
    parts = (tokenise(texts[batch]) for batch in batches(texts))
    return Features.join([Features(method.extract(one), one.words()) for one in parts])


def fit(method: Method, features: Features, labels: Rows, groups: Rows) -> Fitted:
    """Fit and calibrate. `labels` run from 0 with no gaps."""
    arrays, rehearsal = method.fit_and_rehearse(features.views, labels, groups)
    calibration = calibrate(rehearsal, labels, method.settings.false_attribution)
    window = method.settings.window_words or int(np.clip(np.median(features.words), 100, 1_000))
    return Fitted(arrays, calibration, max(window, method.settings.min_words))
