import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from invented_authors import TAMIL, write
from termsieve.authorship.fitting import extract, kept_text, method_of
from termsieve.authorship.lexicon import lexicon_of
from termsieve.authorship.settings import METHOD_NAMES, MethodSettings
from termsieve.authorship.signature import layout_of, measure
from termsieve.authorship.tokens import tokenise
from termsieve.errors import InputError

LEXICON = lexicon_of([])
LAYOUT = layout_of(LEXICON)


def features(text):
    return dict(zip(LAYOUT.names, measure(tokenise([text]), LEXICON).toarray()[0], strict=True))


def chosen(texts):
    return [LAYOUT.names[at] for at in LAYOUT.choose(measure(tokenise(texts), LEXICON))]


def test_each_language_has_322_named_features_and_a_mixed_corpus_has_both():
    english, tamil = [write(0, 0)], [write(0, 0, vocabulary=TAMIL)]
    assert len(set(chosen(english))) == len(set(chosen(tamil))) == 322
    assert "letter க" in set(chosen(tamil)) - set(chosen(english))
    assert set(chosen(english + tamil)) == {*chosen(english), *chosen(tamil)}


def test_english_features_match_a_count_by_eye():
    found = features("Due to rain, we left.\nWe paid $3.50 to go!")
    expected = {
        "characters": 42,
        "characters per line": 21,
        "digits": 3 / 42,
        "capitals": 2 / 42,
        "character $": 1 / 42,
        "mark .": 2 / 42,
        "letter w": 2 / 25,
        "words": 9,
        "mean word length": 25 / 9,
        "short words": 6 / 9,
        "word length 4": 3 / 9,
        "mean sentence length": 4.5,
        "words used once": 5 / 9,
        "words used twice": 2 / 9,
        "word we": 2 / 9,
        "word due to": 1 / 9,
        "English category pronoun": 2 / 9,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_tamil_letters_are_grapheme_clusters():
    found = features("அம்மா கொடுத்தாள்")  # அ ம் மா, கொ டு த் தா ள்
    expected = {
        "characters": 9,
        "mean word length": 4,
        "vowels": 1 / 8,
        "pure consonants": 3 / 8,
        "compound letters": 4 / 8,
        "hard compound letters": 3 / 8,
        "soft compound letters": 1 / 8,
        "medial compound letters": 0,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_composed_and_decomposed_letters_are_one_text():
    assert kept_text("க\u0bc6\u0bbeடு cafe\u0301") == kept_text("க\u0bcaடு caf\u00e9")


def test_a_word_list_replaces_only_the_language_that_it_covers():
    lexicon = lexicon_of(["# mine", "", "Legal: hereby, In  lieu of"])
    english = [
        e for e, code in zip(lexicon.entries, lexicon.languages, strict=True) if code == "en"
    ]
    assert english == ["hereby", "in lieu of"]
    assert "ஆனால்" in lexicon.entries
    assert lexicon.count(tokenise(["In lieu of it", "in lieu", "of"])).sum(axis=1).tolist() == [
        1,
        0,
        0,
    ]


@pytest.mark.parametrize("line", ["hereby", "legal:", "long: a b c d e f"])
def test_a_faulty_word_list_is_refused(line):
    with pytest.raises(InputError, match="word_list"):
        lexicon_of([line])


@pytest.mark.parametrize("name", METHOD_NAMES[:2] + METHOD_NAMES[3:])
@given(st.lists(st.text("aB due to 1.,\n\tகாம்அ\u200d😀", max_size=12), min_size=1, max_size=4))
def test_a_texts_features_do_not_depend_on_its_neighbours(name, texts):
    method = method_of(MethodSettings(method=name), 0)
    together = extract(method, texts)
    for row, text in enumerate(texts):
        for view, alone in zip(together.views, extract(method, [text]).views, strict=True):
            own = view[[row]].sorted_indices()
            np.testing.assert_array_equal(own.indices, alone.sorted_indices().indices)
            np.testing.assert_array_equal(own.data, alone.sorted_indices().data)
            assert np.isfinite(own.data).all()
