import unicodedata
from collections import Counter

import numpy as np
import polars as pl
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from termsieve.text import counts as counting
from termsieve.text.counts import count_words
from termsieve.text.pieces import sentences, split_texts
from termsieve.text.settings import VocabularySettings, WordSettings
from termsieve.text.vocabulary import fit_vocabulary


def counted(texts, **settings):
    table = pl.DataFrame({"text": texts}, {"text": pl.String}) if type(texts) is list else texts
    return count_words(table, WordSettings(**{"shapes": False, "parts": False} | settings))


def bags(texts, **settings):
    counts = counted(texts, **settings)
    words = counts.words["word"]
    return [{words[int(at)]: row[at] for at in row.nonzero()[0]} for row in counts.matrix.toarray()]


def vocabulary(texts, **settings):
    counts = counted(texts)
    return fit_vocabulary(
        counts, np.arange(len(texts)), VocabularySettings(prefixes=False, **settings)
    )


def groups(texts, **settings):
    return sorted(map(sorted, vocabulary(texts, **settings)[0].terms["words"].to_list()))


@given(st.lists(st.text("aAbéÉΩωЖ中கமாி்ह ि'-_.,7٣\n\t😀", max_size=30), max_size=6))
def test_words_are_runs_of_letters_and_marks(texts):
    def expected(text):
        runs = regex.findall(r"[\p{L}\p{M}]+", unicodedata.normalize("NFC", text))
        return Counter(run.lower() for run in runs if regex.search(r"\p{L}", run))

    assert bags(texts, digits=False) == [expected(text) for text in texts]


@pytest.mark.parametrize("word", ["கிரிக்கெட்டை", "हिन्दी", "ασφάλεια", "café", "கொடு", "null", "i"])
def test_words_stay_whole_in_either_unicode_form(word):
    text = f"{unicodedata.normalize('NFD', word)}\u00a0{word.upper()}, {word}\u200c"
    assert bags([text]) == [{word: 3}]


def test_digits_may_stay_inside_a_word_but_numbers_are_dropped():
    assert bags(["x509 sha1 404"]) == [{"x509": 1, "sha1": 1}]
    assert bags(["x509 sha1 404"], digits=False) == [{"x": 1, "sha": 1}]


def test_chunks_of_any_size_give_the_same_counts(monkeypatch):
    texts = [f"w{row % 700} w{row % 13} the w{row}" for row in range(1500)]
    whole = counted(texts)
    monkeypatch.setattr(counting, "_CHUNK_BYTES", 3000)
    pieces = counted(texts)
    assert pieces.words.equals(whole.words)
    assert (pieces.matrix != whole.matrix).nnz == 0


def test_a_term_is_shown_by_its_commonest_word_and_takes_unseen_forms():
    terms, _ = vocabulary(["crashes", "crashes crashed", "crashes"])
    assert terms.terms.select("term", "words").rows() == [("crashes", ["crashes", "crashed"])]
    assert terms.transform(counted(["crashing crash other"])).toarray().tolist() == [[2]]


def test_tamil_forms_share_a_stem():
    assert groups(["பள்ளி பள்ளியில்"]) == [["பள்ளி", "பள்ளியில்"]]


def test_a_stop_word_never_merges_with_a_keyword():
    assert groups(["in inch on ons"], synonyms="closure") == [["in"], ["inch"], ["on"], ["ons"]]


def test_synonym_rules_merge_more_and_more():
    texts = ["car automobile machine"]
    assert len(groups(texts, synonyms="off")) == 3
    assert groups(texts, synonyms="first-sense") == [["automobile", "car"], ["machine"]]
    assert len(groups(texts, synonyms="closure")) == 1


def test_an_inflection_is_not_taken_for_an_abbreviation():
    counts = counted(["was washington"], stop_list=[])
    assert (
        len(
            fit_vocabulary(
                counts, np.arange(1), VocabularySettings(synonyms="closure", prefixes=False)
            )[0]
        )
        == 2
    )


def test_the_terms_left_after_each_step_are_counted():
    texts = ["the car crashed", "an automobile crashes", "a rare bug"]
    _, steps = vocabulary(texts, stop_words="off", synonyms="first-sense", min_share=50)
    assert steps["terms"].to_list() == [9, 6, 5, 4, 2]


def test_included_terms_pass_the_cut_and_excluded_ones_go_whole():
    texts = ["crash hang", "crash crashes hang", "crash leak"]
    assert groups(texts, top_terms=1) == [["crash", "crashes"]]
    assert groups(texts, top_terms=1, include=["Leak"], exclude=["text:crashes"]) == [
        ["hang"],
        ["leak"],
    ]


def test_sentences_survive_english_and_tamil_abbreviations():
    assert sentences("Dr. Rao paid 3.5 lakh. He left.") == ["Dr. Rao paid 3.5 lakh.", "He left."]
    assert len(sentences("திரு. மு. குமார் வந்தார். அவர் சென்றார்.")) == 2


def test_pieces_remember_their_document_and_an_empty_one_keeps_a_row():
    texts = pl.DataFrame({"a": ["one\r\n\r\ntwo", ""], "b": ["three", ""]})
    pieces, origins = split_texts(texts, "paragraph")
    assert pieces.rows() == [("one", ""), ("two", ""), ("", "three"), ("", "")]
    assert origins.tolist() == [0, 0, 0, 1]
