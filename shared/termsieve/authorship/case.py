"""A table, to the known and the questioned texts of an investigation."""

import hashlib
from dataclasses import dataclass

import numpy as np
import polars as pl

from termsieve import limits
from termsieve.authorship.fitting import kept_text
from termsieve.authorship.lexicon import lexicon_of, named_lists
from termsieve.authorship.settings import AuthorSettings
from termsieve.authorship.splits import Rows, groups_per_author
from termsieve.authorship.tokens import count_words
from termsieve.corpus.columns import families, find_column, holds_several, listed, text_of
from termsieve.corpus.groups import link_groups
from termsieve.corpus.labels import label_key, tally
from termsieve.corpus.roles import likely_id, named_for
from termsieve.errors import InputError

KNOWN, QUESTIONED = "known", "questioned"
_SHORT, _UNSUSPECTED, _RARE = "too short", "not a suspect", "too few texts"
_ADDRESS = r"<([^<>@\s]+@[^<>\s]+)>\s*$"


@dataclass(frozen=True)
class Case:
    """Every row of the input, and what becomes of it.

    Attributes:
        rows: `id`, `author`, `group`, `use` (known, questioned, or why neither), `words`, and the
            kept `text`.
        field: the input's name for the column of text.
        labels, groups: (known texts,) indices into `authors`, and what no split may part.
    """

    rows: pl.DataFrame
    field: str
    authors: tuple[str, ...]
    labels: Rows
    groups: Rows
    notices: tuple[str, ...]
    data_hash: str

    def used_as(self, use: str) -> pl.DataFrame:
        """The known rows, or the questioned ones."""
        return self.rows.filter(pl.col("use") == use)


def build_case(table: pl.DataFrame, settings: AuthorSettings) -> Case:
    """Cut each text to its writer's own words, and decide who the candidates are."""
    lexicon_of(settings.word_list)  # a faulty list is refused now, not by a worker
    field = _column(table, settings.text, "text")
    author = _column(table, settings.author, "author", "label")
    if field == author:
        raise InputError(f"{listed([field])} cannot be both the text and the author.")
    if table.is_empty():
        raise InputError("The input has no rows.")
    notices: list[str] = []
    group = _group_column(table, settings, author, notices)
    id_column = find_column(table, settings.id)[0] if settings.id else likely_id(table)
    ids = text_of(table, id_column) if id_column else pl.int_range(1, table.height + 1, eager=True)
    rows = pl.DataFrame(
        {"id": ids.cast(pl.String), "author": _names(table, author, settings, notices)}
    ).with_columns(group=text_of(table, group) if group else pl.lit(None, pl.String))
    rows = rows.with_columns(use=_first_uses(rows["author"], settings, notices))
    rows = _with_texts(rows, text_of(table, field), settings)
    notices += _left_out(rows, settings)
    known = rows.filter(pl.col("use") == KNOWN)
    authors = known["author"].unique().sort()
    check_authors(authors.to_list(), " ".join(notices))
    labels = known["author"].rank("dense").to_numpy().astype(np.int64) - 1
    groups = link_groups(known.select("text"), known["group"] if group else None)
    notices += _unscored(authors, labels, groups)
    content = hashlib.sha256()
    for part in rows.iter_slices(1_000):
        content.update(part.write_ndjson().encode())
    return Case(rows, field, tuple(authors), labels, groups, tuple(notices), content.hexdigest())


def check_size(texts: int, characters: int) -> None:
    """Refuse more text than fits in memory."""
    remedy = "Keep fewer with --suspects or --min-texts, or use a sample."
    limits.check_limit("texts", texts, limits.AUTHOR_TEXTS, remedy)
    limits.check_limit("characters", characters, limits.AUTHOR_CHARACTERS, remedy)


def check_authors(authors: list[str], causes: str) -> None:
    """Refuse too few candidates, or too many."""
    if len(authors) < 2:
        found = f"only {listed(authors)} has any" if authors else "nobody has any"
        raise InputError(f"Two authors with usable texts are needed, and {found}. {causes}".strip())
    remedy = "Keep fewer with --suspects or --min-texts."
    limits.check_limit("authors", len(authors), limits.AUTHORS, remedy)


def _column(table: pl.DataFrame, name: str | None, *roles: str) -> str:
    if name is not None:
        return find_column(table, name)[0]
    names = list(families(table))
    likely = [found for role in roles for found in named_for(role, names)]
    if roles[0] == "text":  # a body says more about its writer than the subject above it
        likely.sort(key=lambda column: -text_of(table, column).str.len_bytes().cast(int).sum())
    if not likely:
        raise InputError(f"Name the column of {roles[0]}s with --{roles[0]}: {listed(names, 12)}.")
    return likely[0]


def _group_column(
    table: pl.DataFrame, settings: AuthorSettings, author: str, notices: list[str]
) -> str | None:
    if settings.group is not None:
        if settings.ignore_groups:
            raise InputError("Give --group or --ignore-groups, not both.")
        return find_column(table, settings.group)[0]
    likely = [name for name in named_for("group", list(families(table))) if name != author]
    if not likely:
        return None
    name = listed(likely[:1])
    if settings.ignore_groups:
        notices.append(f"The column {name} was ignored, so the held-out score may flatter.")
        return None
    notices.append(f"Texts with one value in {name} stay on one side of every split.")
    return likely[0]


def _keys(names: pl.Series | list[str]) -> pl.Series:
    """What the spellings of one author share: the address if there is one, in any letter case."""
    name = pl.lit(pl.Series(names, dtype=pl.String))
    return pl.select(label_key(pl.coalesce(name.str.extract(_ADDRESS), name))).to_series()


def _names(
    table: pl.DataFrame, column: str, settings: AuthorSettings, notices: list[str]
) -> pl.Series:
    """Each row's author by one name, or null for a questioned text."""
    given = text_of(table, column)
    if holds_several(table, find_column(table, column)) and given.str.contains("\n\n").any():
        raise InputError(f"Rows have several authors in {listed([column])}. One is needed.")
    given = given.str.extract(_ADDRESS).fill_null(given)
    spelled = tally(given)
    merged = spelled.filter(pl.col("spellings").list.len() > 1)
    for name, spellings in merged.head(10).select("name", "spellings").iter_rows():
        notices.append(f"{listed(spellings)} count as one author, {listed([name])}.")
    if merged.height > 10:
        notices.append(f"Other authors with several spellings: {merged.height - 10:,}.")
    names = dict(spelled.select("key", "name").iter_rows()) | _aliases(settings)
    for value, key in zip(settings.questioned, _keys(settings.questioned), strict=True):
        if key not in names and key is not None:
            raise InputError(f"No row has the author {listed([value])}, given as --questioned.")
        names[key] = None
    names.pop(None, None)
    return _keys(given).replace_strict(names, default=None, return_dtype=pl.String)


def _aliases(settings: AuthorSettings) -> dict[str, str]:
    names: dict[str, str] = {}
    for name, others in named_lists(settings.aliases, "aliases", "name: address, address"):
        keys = _keys([name, *others])
        name = names.get(keys[0], name)  # a later line may add to an author by any known name
        for key in keys:
            if names.setdefault(key, name) != name:
                both = listed([names[key], name])
                raise InputError(f"In aliases, {listed([key])} belongs to two authors: {both}.")
    return names


def _first_uses(names: pl.Series, settings: AuthorSettings, notices: list[str]) -> pl.Series:
    """Each row's use, as far as its author tells."""
    suspected = pl.lit(True)
    if lines := [line for line in map(str.strip, settings.suspects) if line and line[0] != "#"]:
        aliases, present = _aliases(settings), _keys(names)
        wanted = _keys([aliases.get(key, key) for key in _keys(lines)])
        if missing := pl.Series(lines).filter(~wanted.is_in(present.implode())).to_list():
            notices.append(f"Suspects with no text: {listed(missing, 20)}.")
        suspected = pl.lit(present.is_in(wanted.implode()))
    use = (
        pl.when(pl.col("author").is_null())
        .then(pl.lit(QUESTIONED))
        .when(~suspected)
        .then(pl.lit(_UNSUSPECTED))
        .otherwise(pl.lit(KNOWN))
    )
    return names.to_frame("author").with_columns(use=use).select(_unless_rare(settings)).to_series()


def _unless_rare(settings: AuthorSettings) -> pl.Expr:
    known = pl.col("use") == KNOWN
    rare = known & (known.sum().over("author") < settings.min_texts)
    return pl.when(rare).then(pl.lit(_RARE)).otherwise("use").alias("use")


def _with_texts(rows: pl.DataFrame, given: pl.Series, settings: AuthorSettings) -> pl.DataFrame:
    """Add `words` and the kept `text`. Both stay empty where the author was already left out."""
    wanted = rows["use"].is_in([KNOWN, QUESTIONED])
    given = given.filter(wanted)
    check_size(len(given), int(given.str.len_chars().cast(pl.Int64).sum()))
    texts = [kept_text(text) for text in given]
    kept = pl.DataFrame({"words": count_words(texts), "text": pl.Series(texts, dtype=pl.String)})
    places = pl.select(pl.when(wanted).then(wanted.cast(pl.Int64).cum_sum() - 1)).to_series()
    short = (pl.col("use") == KNOWN) & (pl.col("words") < settings.min_words)
    return (
        rows.hstack(kept.select(pl.all().gather(places)))
        .with_columns(use=pl.when(short).then(pl.lit(_SHORT)).otherwise("use"))
        .with_columns(_unless_rare(settings))
    )


def _left_out(rows: pl.DataFrame, settings: AuthorSettings) -> list[str]:
    notices = [
        f"Texts {what}, left out: {count:,}."
        for use, what in (
            (_UNSUSPECTED, "by authors who are not suspects"),
            (_SHORT, f"with fewer than {settings.min_words} words of their own (--min-words)"),
            (_RARE, f"by authors with fewer than {settings.min_texts} (--min-texts)"),
        )
        if (count := (rows["use"] == use).sum())
    ]
    lost = rows.filter((pl.col("use") == _SHORT).all().over("author"))["author"].unique().sort()
    if len(lost):
        notices.append(f"No candidates, as all their texts are too short: {listed(lost)}.")
    return notices


def _unscored(authors: pl.Series, labels: Rows, groups: Rows) -> list[str]:
    texts = np.bincount(labels)
    spans = groups_per_author(labels, groups)
    return [
        f"Authors {what} are candidates, but left out of the score: "
        f"{listed(authors.filter(which), 20)}."
        for what, which in (
            ("with one text", texts == 1),
            ("whose texts are all one work, thread or text", (texts > 1) & (spans == 1)),
        )
        if which.any()
    ]
