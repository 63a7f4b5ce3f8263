import numpy as np
import polars as pl
import pytest
import regex

from termsieve.text.counts import SHAPE, count_words
from termsieve.text.settings import VocabularySettings, WordSettings
from termsieve.text.shapes import pattern_of
from termsieve.text.vocabulary import fit_vocabulary


def found(texts, shapes, **settings):
    """Per text, the count of each shape, or of each word."""
    counts = count_words(pl.DataFrame({"text": texts}), WordSettings(**settings))
    wanted = ((counts.words["partition"] == SHAPE) == shapes).to_numpy()
    names = counts.words["word"].to_numpy()
    return [
        dict(zip(names[wanted & (row > 0)], row[wanted & (row > 0)], strict=True))
        for row in counts.matrix.toarray()
    ]


def terms_of(columns, **settings):
    counts = count_words(pl.DataFrame(columns), WordSettings(shapes=False))
    rows = np.arange(counts.matrix.shape[0])
    return fit_vocabulary(counts, rows, VocabularySettings(**settings))[0]


def names(vocabulary):
    return set(vocabulary.terms.select("field", "term").iter_rows())


@pytest.mark.parametrize(
    ("text", "shapes"),
    [
        ("we met in New York", {"Xxx": 1, "in Xxx": 1}),
        ("Go now. We fly to Bolivia", {"Xxx": 1, "to Xxx": 1, "Xx…ia": 1}),
        ("win £5, or 150p", {"£": 1, "1 digit": 1, "3 digits": 1}),
        ("call 08452810075123", {"10+ digits": 1}),
        ("சென்னை மழை", {}),
        ("", {}),
    ],
)
def test_shapes_are_found_and_their_patterns_find_them_again(text, shapes):
    assert found([text], shapes=True) == [shapes]
    assert all(regex.search(pattern_of(shape), text) for shape in shapes)


def test_no_shape_spans_two_texts():
    assert found(["we met in", "Rome is old"], shapes=True) == [{}, {}]


def test_a_camel_case_word_counts_whole_and_in_parts():
    texts = ["", "null XMLNullPointer URLs", "getId"]
    assert found(texts, shapes=False) == [
        {},
        {"null": 2, "xml": 1, "pointer": 1, "xmlnullpointer": 1, "urls": 1},
        {"getid": 1, "get": 1, "id": 1},
    ]
    assert found(texts, shapes=False, parts=False)[2] == {"getid": 1}


def test_a_prefix_is_a_term_only_where_it_joins_different_words():
    vocabulary = terms_of({"text": ["authentication", "authorise", "crash", "crashes"]})
    prefixes = vocabulary.terms.filter(partition="prefix")
    assert prefixes.select("term", "words").rows() == [("auth…", ["authentication", "authorise"])]
    unseen = count_words(pl.DataFrame({"text": ["authz"]}), WordSettings())
    assert vocabulary.terms["term"][vocabulary.transform(unseen).indices].to_list() == ["auth…"]


def test_a_word_has_a_term_per_field_only_where_the_field_tells_more():
    columns = {"title": ["leak", "", "", ""], "body": ["leak", "leak", "leak", "crash"]}
    vocabulary = terms_of(columns)
    assert names(vocabulary) == {("(any)", "leak"), ("(any)", "crash"), ("title", "leak")}
    moved = count_words(pl.DataFrame({"title": ["crash"], "body": [""]}), WordSettings())
    assert vocabulary.transform(moved).sum() == 1


def test_an_excluded_word_does_not_return_through_a_wider_term():
    columns = {"title": ["security", "secular", ""], "body": ["", "", "security"]}
    assert names(terms_of(columns, exclude=["security"])) == {("(any)", "secular")}
    left = {("(any)", "secular"), ("body", "security")}
    assert names(terms_of(columns, exclude=["title:security"])) == left
    assert ("(any)", "secu…") in names(terms_of(columns))


def test_excluding_a_prefix_excludes_its_words():
    columns = {"text": ["security", "secular", "crash"]}
    assert names(terms_of(columns, exclude=["secu…"])) == {("text", "crash")}
