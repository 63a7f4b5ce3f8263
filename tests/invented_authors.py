"""Texts by generated writers, each with a liking of their own among the same words."""

import numpy as np
import polars as pl

_ENGLISH = (
    "the a of to in for on with and but or if so because we you it they this that is was have will "
    "can not also just very please report meeting price market team plan week send review upon "
    "whilst perhaps indeed rather quickly river garden letter window engine yellow seven morning"
)
_TAMIL = (
    "ஒரு இந்த அந்த நான் அவர் அது என்று ஆனால் வேண்டும் இல்லை மிகவும் பெரிய நல்ல வந்து செய்து வேலை "
    "கடிதம் நேரம் பிறகு போல மரம் வீடு கடல் மழை பாடல் நகரம் பள்ளி உணவு காலை மாலை அம்மா ஊர்"
)
ENGLISH, TAMIL = _ENGLISH.split(), _TAMIL.split()


def write(writer, seed, words=60, vocabulary=ENGLISH):
    """One text. The same `writer` always has the same habits."""
    liking = np.random.default_rng([writer, 1]).dirichlet(np.full(len(vocabulary), 0.5))
    drawn = np.random.default_rng([writer, 2, seed]).choice(vocabulary, words, p=liking)
    return " ".join(f"{' '.join(drawn[at : at + 10])}." for at in range(0, words, 10))


def letters(writers=8, each=12, first=0, **options):
    """A table of `id`, `author` and `text`."""
    rows = [
        (f"{writer}-{seed}", f"writer-{writer}", write(writer, seed, **options))
        for writer in range(writers)
        for seed in range(first, first + each)
    ]
    return pl.DataFrame(rows, ["id", "author", "text"], orient="row")
