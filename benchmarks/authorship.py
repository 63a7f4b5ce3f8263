"""Accuracy on unseen texts, the open set and the Federalist, with baselines on the same splits."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import KernelCenterer, StandardScaler, normalize
from sklearn.svm import LinearSVC

from benchmarks.harness import DATA, publish
from termsieve import AuthorAttributor
from termsieve.authorship.fitting import Features, extract, fit, kept_text, method_of
from termsieve.authorship.model import ATTRIBUTED, Judgement, judge
from termsieve.authorship.settings import METHOD_NAMES, MethodSettings
from termsieve.authorship.signature import layout_of
from termsieve.authorship.splits import Rows, fifths
from termsieve.compute.local import one_blas_thread
from termsieve.corpus.groups import link_groups

SEEDS = (1, 2, 3)
RATE = MethodSettings().false_attribution
CHARACTERS = {"analyzer": "char", "ngram_range": (1, 4), "lowercase": False}
WORDS = {"token_pattern": r"[\w\u0b80-\u0bff]+|[^\w\s]", "ngram_range": (1, 2)}

Split = tuple[Rows, Rows]


@dataclass(frozen=True, eq=False)
class Texts:
    """A data set. What depends on one text alone is counted once, for all splits."""

    table: pl.DataFrame
    kept: list[str]
    labels: Rows

    @staticmethod
    @cache
    def read(name: str) -> "Texts":
        table = pl.read_csv(DATA / f"{name}.csv")
        labels = np.unique(table["author"], return_inverse=True)[1]
        return Texts(table, [kept_text(text) for text in table["text"]], labels)

    def judge(self, name: str, split: Split, by_work: bool = False) -> tuple[Rows, Judgement]:
        """What `AuthorAttributor` does: the best candidates, and the judgement."""
        train, test = split
        method, features = method_of(MethodSettings(method=name), 0), _features(self, name)
        authors, labels = np.unique(self.labels[train], return_inverse=True)
        texts = pl.DataFrame({"text": self.kept})[train]
        groups = link_groups(texts, self.table["group"][train] if by_work else None)
        fitted = fit(method, features.take(train), labels, groups)
        judged = judge(method, fitted, features.take(test))
        return authors[judged.ranked[:, 0]], judged

    def tf_idf(self, kind: str, split: Split) -> list[sparse.csr_matrix]:
        counts = _counts(self, kind)
        train = counts[split[0]]
        seen = np.flatnonzero(train.getnnz(axis=0) >= 2)
        weighting = TfidfTransformer(sublinear_tf=True).fit(train[:, seen])
        return [weighting.transform(counts[rows][:, seen]) for rows in split]


@cache
def _features(texts: Texts, name: str) -> Features:
    return extract(method_of(MethodSettings(method=name), 0), texts.kept)


@cache
def _counts(texts: Texts, kind: str) -> sparse.csr_matrix:
    options = CHARACTERS if kind == "characters" else WORDS
    return CountVectorizer(**options, dtype=np.float32).fit_transform(texts.kept)


def main() -> None:
    with one_blas_thread():
        _accuracy()
        _open_set()
        _federalist()
    for cached in (_features, _counts, Texts.read):
        cached.cache_clear()


def _accuracy() -> None:
    enron, tamil, c50 = map(Texts.read, ("enron", "tamil", "c50"))
    in_train = (c50.table["split"] == "train").to_numpy()
    tasks = [
        ("Enron, 35 authors, 20% train", enron, [_at_random(enron, 0.2, s) for s in SEEDS], False),
        ("Enron, 80% train", enron, [_at_random(enron, 0.8, s) for s in SEEDS], False),
        ("Tamil, 27 authors, 20% train", tamil, [_at_random(tamil, 0.2, s) for s in SEEDS], False),
        ("Tamil, 13 authors, an unseen work", tamil, [_by_work(tamil, s) for s in SEEDS], True),
        ("C50, its own split", c50, [(np.flatnonzero(in_train), np.flatnonzero(~in_train))], False),
    ]
    rows = []
    for task, texts, splits, by_work in tasks:
        scores = [list(_scores(texts, split, by_work)) for split in splits]
        rows.append([task, *(f"{100 * score:.1f}" for score in np.mean(scores, axis=0))])
    header = ["Task", *METHOD_NAMES, "Character SVM", "Combination", "auto, top 5"]
    publish("authorship", header, rows)


def _scores(texts: Texts, split: Split, by_work: bool) -> Iterator[float]:
    known, truth = (texts.labels[rows] for rows in split)
    judged = {name: texts.judge(name, split, by_work) for name in METHOD_NAMES}
    yield from ((best == truth).mean() for best, _ in judged.values())
    characters = texts.tf_idf("characters", split)
    yield LinearSVC(random_state=0).fit(characters[0], known).score(characters[1], truth)
    signatures = _features(texts, "fisher-rbf").views[0]
    lexicon = method_of(MethodSettings(), 0).lexicon
    signatures = signatures[:, layout_of(lexicon).choose(signatures[split[0]])].toarray()
    scaler = StandardScaler().fit(signatures[split[0]])
    scaled = [0.3 * normalize(scaler.transform(signatures[rows])) for rows in split]
    parts = zip(characters, texts.tf_idf("words", split), scaled, strict=True)
    train, test = (sparse.hstack(part, format="csr") for part in parts)
    yield (_ridge(train, known, test).argmax(axis=1) == np.unique(known).searchsorted(truth)).mean()
    yield (np.unique(known)[judged["auto"][1].ranked] == truth[:, None]).any(axis=1).mean()


def _ridge(train: sparse.csr_matrix, labels: Rows, test: sparse.csr_matrix) -> np.ndarray:
    """`RidgeClassifier`'s scores by way of the kernel: it solves for one author at a time."""
    both = sparse.vstack([train, test], format="csr")
    common = train.getnnz(axis=0) > 0.05 * len(labels)
    dense, rest = both[:, common].toarray(), both[:, ~common]
    kernel = dense @ dense[: len(labels)].T + (rest @ rest[: len(labels)].T).toarray()
    known, new = np.split(
        KernelCenterer().fit(kernel[: len(labels)]).transform(kernel), [len(labels)]
    )
    targets = np.where(labels[:, None] == np.unique(labels), 1.0, -1.0)
    mean = targets.mean(axis=0)
    return KernelRidge(0.3, kernel="precomputed").fit(known, targets - mean).predict(new) + mean


def _open_set() -> None:
    rows = []
    for title, name, each in (("Enron", "enron", 10), ("Tamil", "tamil", 10), ("C50", "c50", 20)):
        texts, figures = Texts.read(name), []
        for part, absent in enumerate(fifths(texts.labels, SEEDS[0])):
            train, test = _at_random(texts, each, SEEDS[0] + part)
            split = train[~np.isin(texts.labels[train], absent)], test
            outsider = np.isin(texts.labels[test], absent)
            best, judged = texts.judge("auto", split)
            named = judged.verdicts == ATTRIBUTED
            right = (best == texts.labels[test])[named & ~outsider]
            matrices = texts.tf_idf("characters", split)
            top = _ridge(matrices[0], texts.labels[split[0]], matrices[1]).max(axis=1)
            plain = top[~outsider] > np.quantile(top[outsider], 1 - RATE)
            figures.append([x.mean() for x in (named[outsider], named[~outsider], right, plain)])
        means = [f"{100 * value:.1f}" for value in np.mean(figures, axis=0)]
        spread = "{:.1f} to {:.1f}".format(*100 * np.sort(np.array(figures)[:, 0])[[0, -1]])
        rows.append([f"{title}, {each} texts each", means[0], spread, *means[1:]])
    header = ["Task", "Outsiders' texts attributed", "Range over the fifths"]
    header += ["Known authors' texts attributed", "Of those, right", "Baseline, with hindsight"]
    publish("authorship-open-set", header, rows)


def _federalist() -> None:
    table = pl.read_csv(DATA / "federalist.csv")
    known = table.filter(~pl.col("author").is_in(["disputed", "joint"]))
    disputed = table.filter(pl.col("author") == "disputed")["text"]
    rows = []
    for name in METHOD_NAMES:
        model = AuthorAttributor(name).fit(known["text"], known["author"])
        rows.append([name, f"{(model.predict(disputed) == 'Madison').sum()} of {len(disputed)}"])
    publish("authorship-federalist", ["Method", "Disputed papers given to Madison"], rows)


def _at_random(texts: Texts, amount: float, seed: int) -> Split:
    """Train on a share of each author's texts, or on a number that leaves half at least."""
    rng, chosen = np.random.default_rng(seed), np.zeros(len(texts.labels), bool)
    for author in np.unique(texts.labels):
        rows = rng.permutation(np.flatnonzero(texts.labels == author))
        count = round(amount * len(rows)) if amount < 1 else min(amount, len(rows) // 2)
        chosen[rows[:count]] = True
    return np.flatnonzero(chosen), np.flatnonzero(~chosen)


def _by_work(texts: Texts, seed: int) -> Split:
    """Hold out one work of each author who has several, and leave the other authors out."""
    rng, works = np.random.default_rng(seed), texts.table["group"].to_numpy()
    used, held = np.zeros((2, len(works)), bool)
    for author in np.unique(texts.labels):
        own = texts.labels == author
        if len(titles := np.unique(works[own])) > 1:
            used |= own
            held |= own & (works == rng.choice(titles))
    return np.flatnonzero(used & ~held), np.flatnonzero(held)


if __name__ == "__main__":
    main()
