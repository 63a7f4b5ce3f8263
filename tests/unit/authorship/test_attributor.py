import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from invented_authors import ENGLISH, TAMIL, letters, write
from termsieve import AuthorAttributor, InputError
from termsieve.authorship import auto
from termsieve.authorship.settings import METHOD_NAMES

KNOWN, NEW = letters(10), letters(10, first=100)
LATIN = "naan avar athu endru aanaal vendum illai romba nalla oru poi"
OUTSIDERS = [write(writer, seed) for writer in range(50, 110) for seed in range(3)]


def fitted(*args, known=KNOWN, **options):
    return AuthorAttributor(*args, **options).fit(known["text"], known["author"])


def attributed(model, texts):
    return (model.attribute(texts)["verdict"] == "attributed").mean()


@pytest.fixture(scope="module")
def model():
    return fitted()


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_every_method_finds_planted_habits_whatever_the_order_of_the_texts(method):
    model = fitted(method)
    assert model.score(NEW["text"], NEW["author"]) > (0.4 if "fisher" in method else 0.95)
    chances = model.predict_proba(NEW["text"])
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    np.testing.assert_allclose(model.predict_proba(NEW["text"][::-1])[::-1], chances, atol=1e-9)


@pytest.mark.parametrize(
    "vocabulary",
    [
        TAMIL,
        TAMIL + ENGLISH,
        LATIN.split(),
    ],
    ids=["Tamil", "mixed", "Tamil in Latin letters"],
)
def test_tamil_works_alone_and_mixed(vocabulary):
    known, new = (letters(5, first=first, vocabulary=vocabulary) for first in (0, 100))
    assert fitted(known=known).score(new["text"], new["author"]) > 0.9


@pytest.mark.parametrize("exact_texts", [auto.EXACT_TEXTS, 0], ids=["closed form", "descent"])
def test_outsiders_are_turned_away_and_known_authors_are_not(exact_texts, monkeypatch):
    monkeypatch.setattr(auto, "EXACT_TEXTS", exact_texts)
    model = fitted(known=letters(20))
    assert attributed(model, OUTSIDERS) <= 0.1
    assert attributed(model, NEW["text"]) > 0.9


def test_the_false_attribution_rate_is_the_users_to_set(model):
    half, every = (attributed(fitted(false_attribution=rate), OUTSIDERS) for rate in (0.6, 1))
    assert attributed(model, OUTSIDERS) < half < every == 1


def test_probabilities_stay_near_chance_when_the_labels_mean_nothing():
    shuffled = KNOWN.with_columns(KNOWN["author"].shuffle(0))
    assert fitted(known=shuffled).predict_proba(NEW["text"]).max(axis=1).mean() < 0.2


def test_with_few_authors_it_only_ranks_and_says_so():
    answer = fitted(known=letters(3)).attribute(OUTSIDERS[:1]).row(0, named=True)
    assert "an outsider cannot be ruled out" in answer["because"]


def test_an_author_with_many_texts_does_not_swallow_one_with_few():
    known = letters(1, 80).vstack(letters(3, 3)[3:])
    new = letters(3, first=100, words=30)
    assert fitted(known=known).score(new["text"], new["author"]) > 0.9


def test_short_texts_get_no_name(model):
    texts = ["", None, "just five words in here", "1 2 3 " * 20, "\ud83d", f"> {write(0, 0)}\nok"]
    answers = model.attribute(texts)
    assert answers["verdict"].to_list() == ["too short"] * len(texts)
    assert answers["predicted"].null_count() == len(texts)
    np.testing.assert_allclose(model.predict_proba(texts), 0.1)


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_no_texts_give_no_answers(method):
    model = fitted(method, known=letters(3, 3))
    assert model.predict([]).shape == (0,)
    assert model.attribute([]).height == model.windows([]).height == 0


@pytest.mark.parametrize("method", ["auto", "delta"])
def test_the_evidence_names_the_habit_that_tells_two_authors_apart(method):
    texts = [
        write(0, seed) + (" and zygote again." if seed % 2 else " and so again.")
        for seed in range(41)
    ]
    model = AuthorAttributor(method).fit(texts[2:], ["plain", "odd"] * 19 + ["plain"])
    because = model.attribute(texts[1:2])["because"][0]
    assert because.startswith("For odd against plain")
    assert "zygote" in because
    assert "not proof" in because


def test_a_name_or_a_quote_does_not_decide(model):
    mail = "Hi {0},\n\n{1}\n\nRegards,\n{0} Miller\n\n-----Original Message-----\n{2}"
    texts = [
        mail.format(name, write(1, 200), write(n, 200, 300))
        for n, name in enumerate(["Ann", "Joe"])
    ]
    first, second = model.predict_proba(texts)
    np.testing.assert_array_equal(first, second)
    assert model.classes_[first.argmax()] == "writer-1"


def test_windows_show_a_second_hand(model):
    texts = [write(3, 200), f"{write(1, 200, 200)} {write(2, 200, 100)}"]
    assert model.windows(texts).select("row", "first_word", "last_word", "predicted").rows() == [
        (1, 1, 100, "writer-1"),
        (1, 101, 200, "writer-1"),
        (1, 201, 300, "writer-2"),
    ]
    stretches = model.attribute(texts)["windows"].to_list()
    assert stretches == [None, "words 1-200: writer-1; words 201-300: writer-2"]


def test_it_works_with_scikit_learn_and_pandas():
    texts, numbers = pd.Series(KNOWN["text"].to_list(), index=range(5, 125)), np.arange(120) // 12
    assert cross_val_score(clone(AuthorAttributor("delta")), texts, numbers, cv=2).min() > 0.9
    with pytest.raises(NotFittedError):
        AuthorAttributor().predict(["text"])


@pytest.mark.parametrize(
    ("options", "texts", "authors", "cause"),
    [
        ({}, "one string", ["a"], "list"),
        ({}, [1, 2], ["a", "b"], "int"),
        ({}, OUTSIDERS[:2], ["a"], "one value for each"),
        ({}, OUTSIDERS[:2], ["a", None], "missing author"),
        ({}, OUTSIDERS[:2], ["a", np.nan], "missing author"),
        ({}, OUTSIDERS[:2], ["a", "a"], "Two authors"),
        ({}, ["too short", OUTSIDERS[0]], ["a", "b"], "min_words"),
        ({"method": "magic"}, OUTSIDERS[:2], ["a", "b"], "method"),
        ({"false_attribution": 0}, OUTSIDERS[:2], ["a", "b"], "false_attribution"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, texts, authors, cause):
    with pytest.raises(InputError, match=cause):
        AuthorAttributor(**options).fit(texts, authors)
