"""The data of the published figures, and the signatures themselves, as tables."""

import numpy as np
import polars as pl

from termsieve.authorship.fisher import fit_projection, project
from termsieve.authorship.fitting import Features
from termsieve.authorship.lexicon import LANGUAGES, lexicon_of
from termsieve.authorship.method import membership
from termsieve.authorship.settings import MethodSettings
from termsieve.authorship.signature import layout_of
from termsieve.authorship.tokens import batches, tokenise
from termsieve.compute.tasks import Ref, task

_MIXED = 0.1  # the least share of each script in a text that mixes them


@task
def describe_signatures(
    known: Ref[pl.DataFrame], signatures: Ref[Features], settings: MethodSettings
) -> dict[str, pl.DataFrame]:
    """Every table that comes from the signatures. `known` has `id`, `author` and `label`."""
    views, labels = signatures.value.views, known.value["label"].to_numpy()
    layout = layout_of(lexicon_of(settings.word_list))
    arrays = fit_projection(layout, views, labels, 2)
    chosen = views[0][:, arrays["columns"]].toarray()
    features = pl.DataFrame({"group": layout.groups, "feature": layout.names})[arrays["columns"]]
    authors = known.value.unique("label").sort("label").select("author")
    means = membership(labels) @ chosen
    mean_signatures = authors.join(features, how="cross", maintain_order="left_right").with_columns(
        mean=means.ravel(), z_score=((means - arrays["mean"]) / arrays["spread"]).ravel()
    )
    tamil = layout.tamil_share(views[0])
    languages = np.select([tamil > 1 - _MIXED, tamil < _MIXED], ["Tamil", "English"], "mixed")
    texts = known.value.select("id", "author", language=pl.Series(languages.tolist()))
    # As shares of an author's Tamil letters, so that their English does not dilute them.
    in_tamil = np.maximum(membership(labels) @ tamil, 1e-12)
    shares = mean_signatures.with_columns(share=(means / in_tamil[:, None]).ravel())
    return {
        "signatures": texts.hstack(
            pl.from_numpy(chosen, features["feature"].to_list(), orient="row")
        ),
        "mean_signatures": mean_signatures,
        "projection": features.hstack(_plane(arrays["vectors"])),
        "plane": texts.hstack(_plane(project(arrays, views))),
        "tamil_letters": shares.filter(pl.col("group").str.starts_with("Tamil")).select(
            "author", "group", letter=pl.col("feature").str.strip_prefix("letter "), share="share"
        ),
    }


@task
def describe_words(
    known: Ref[pl.DataFrame], texts: Ref[pl.DataFrame], settings: MethodSettings
) -> dict[str, pl.DataFrame]:
    """Each author's vocabulary, and the word-by-author table of the lexicon's entries."""
    lexicon, labels = lexicon_of(settings.word_list), known.value["label"].to_numpy()
    authors = known.value.unique("label").sort("label")["author"]
    kept, counts, uses = (
        texts.value["text"].to_list(),
        np.zeros((len(authors), len(lexicon.keys))),
        [],
    )
    for batch in batches(kept):
        tokens = tokenise(kept[batch])
        entries = lexicon.count(tokens).tocoo()
        np.add.at(counts, (labels[batch][entries.row], entries.col), entries.data)
        words = {"label": labels[batch][tokens.owners()], "key": tokens.keys}
        uses.append(pl.DataFrame(words).filter(tokens.is_word).group_by("label", "key").len())
    vocabulary = (
        pl.concat(uses)
        .group_by("label", "key")
        .agg(pl.col("len").cast(pl.Int64).sum())
        .with_columns(alone=pl.len().over("key") == 1)
        .group_by("label")
        .agg(
            words=pl.col("len").sum(),
            unique_words=pl.len(),
            used_once=(pl.col("len") == 1).sum(),
            used_by_no_other=pl.col("alone").sum(),
        )
        .sort("label")
        .select(authors, pl.lit(np.bincount(labels)).alias("texts"), pl.exclude("label").cast(int))
    )
    entry, author = np.nonzero(counts.T)
    frequencies = pl.DataFrame(
        {
            "word": pl.Series(lexicon.entries).gather(entry),
            "category": pl.Series(lexicon.categories).gather(entry),
            "language": pl.Series(lexicon.languages).replace(LANGUAGES).gather(entry),
            "author": authors.gather(author),
            "count": counts[author, entry].astype(np.int64),
            "share": counts[author, entry] / vocabulary["words"].to_numpy()[author],
        }
    )
    return {"unique_words": vocabulary, "word_frequencies": frequencies}


def _plane(points: np.ndarray) -> pl.DataFrame:
    """Two authors give one discriminant, and `y` is then 0."""
    second = points[:, 1] if points.shape[1] > 1 else np.zeros(len(points))
    return pl.DataFrame({"x": points[:, 0], "y": second})
