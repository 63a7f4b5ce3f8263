import polars as pl
import pytest

from invented_authors import letters, write
from termsieve import limits
from termsieve.authorship.case import build_case
from termsieve.authorship.settings import AuthorSettings
from termsieve.errors import InputError, LimitError


def case_of(authors, **settings):
    texts = [write(0, seed) for seed in range(len(authors))]
    return build_case(pl.DataFrame({"From": authors, "Body": texts}), AuthorSettings(**settings))


def test_an_address_in_any_case_or_with_a_name_is_one_author():
    case = case_of(["a@x.org", "a@x.org", "A@X.org ", "Ann <a@x.org>", "b@x.org"])
    assert case.authors == ("a@x.org", "b@x.org")
    assert any("count as one author" in notice for notice in case.notices)


def test_aliases_merge_and_suspects_are_known_by_any_alias():
    case = case_of(
        ["a@x.org", "ann@home.org", "b@x.org", "c@x.org"],
        aliases=["# people", "Ann: A@x.org", "ann: ann@home.org"],
        suspects=["ann@home.org", "B@x.org", "nobody@x.org"],
    )
    assert case.authors == ("Ann", "b@x.org")
    assert case.rows["use"].to_list() == ["known", "known", "known", "not a suspect"]
    assert "Suspects with no text: 'nobody@x.org'." in case.notices


def test_a_minimum_count_filters_one_off_senders():
    case = case_of(["a", "a", "b", "b", *map(str, range(300))], min_texts=2)
    assert case.authors == ("a", "b")
    assert any(notice.endswith("left out: 300.") for notice in case.notices)


def test_rows_without_an_author_or_with_a_marked_one_are_questioned():
    case = case_of(["a", "b", None, " ", "Disputed"], questioned=["disputed"], suspects=["a", "b"])
    assert case.used_as("questioned")["id"].to_list() == ["3", "4", "5"]


def test_the_kept_text_has_no_quotes_and_short_texts_are_counted():
    extra = [("q", "writer-0", f"{write(0, 50)}\n> a quoted line"), ("s", "mute", "Thanks")]
    table = letters(2, 2).vstack(pl.DataFrame(extra, ["id", "author", "text"], orient="row"))
    case = build_case(table, AuthorSettings())
    assert case.rows[-2:].select("id", "use", "text").rows() == [
        ("q", "known", write(0, 50)),
        ("s", "too short", "Thanks"),
    ]
    assert any("'mute'" in notice for notice in case.notices)


def test_threads_and_repeated_texts_are_linked_unless_threads_are_ignored():
    table = letters(2, 2).with_columns(thread=pl.Series(["x", "", "x", ""]))
    table = table.vstack(table[1])
    assert build_case(table, AuthorSettings()).groups.tolist() == [0, 1, 0, 2, 1]
    assert build_case(table, AuthorSettings(ignore_groups=True)).groups.tolist() == [0, 1, 2, 3, 1]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"suspects": ["a"]}, "only 'a'"),
        ({"min_words": 500}, "--min-words"),
        ({"text": "Bodie"}, "Body"),
        ({"text": "From"}, "both the text and the author"),
        ({"aliases": ["a b"]}, "aliases"),
        ({"aliases": ["x: a", "y: a"]}, "two authors"),
        ({"questioned": ["c"]}, "--questioned"),
        ({"word_list": ["word"]}, "word_list"),
        ({"group": "Body", "ignore_groups": True}, "not both"),
    ],
)
def test_what_cannot_work_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        case_of(["a", "b"], **settings)


def test_too_many_authors_are_refused_with_the_remedy():
    with pytest.raises(LimitError, match="--min-texts"):
        case_of([f"sender-{number}" for number in range(limits.AUTHORS + 1)])


def test_the_limit_on_text_counts_only_the_authors_who_are_kept(monkeypatch):
    monkeypatch.setattr(limits, "AUTHOR_CHARACTERS", 1_000)
    with pytest.raises(LimitError, match="characters"):
        case_of(list("abcdefgh"))
    case = case_of(list("abcdefgh"), suspects=["b", "h"])
    assert case.rows["text"].to_list() == [None, write(0, 1), *[None] * 5, write(0, 7)]


def test_suspects_who_wrote_nothing_are_refused_by_name():
    with pytest.raises(InputError, match="Suspects with no text: 'z'"):
        case_of(["a", "b"], suspects=["z"])
