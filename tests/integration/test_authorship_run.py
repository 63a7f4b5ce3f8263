import asyncio
import json
from email.message import EmailMessage
from mailbox import mbox
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from invented_authors import TAMIL, letters, write
from termsieve import AuthorAttributor
from termsieve.authorship.case import build_case
from termsieve.authorship.model import AuthorModel
from termsieve.authorship.run import load, run
from termsieve.authorship.settings import METHOD_NAMES, AuthorSettings
from termsieve.compute.codec import decode, encode
from termsieve.compute.local import LocalCompute
from termsieve.compute.tasks import Ref
from termsieve.outputs import SavedModel
from termsieve.progress import Progress

QUESTIONED = pl.DataFrame(
    {"id": ["q1", "q2", "q3"], "author": "", "text": [write(1, 99), "Hm.", write(2, 99, 300)]}
)
TABLE = letters(7, 6).vstack(QUESTIONED)


class ThroughTheCodec(LocalCompute):
    """Sends every call, value and result through bytes, as the way to a worker does."""

    def submit(self, call, estimate):
        stored = {}

        def resolve(key, recipe):
            return Ref(recipe) if recipe else Ref.of(decode(encode(stored[key].value)))

        answer = asyncio.get_running_loop().create_future()
        answer.set_result((decode(encode(decode(encode(call, stored), resolve)())), 0.0))
        return answer


def outputs_of(table, compute=None, **options):
    settings, progress = AuthorSettings(**options), Progress()
    case = build_case(table, settings) if isinstance(table, pl.DataFrame) else load(table, settings)
    with compute or LocalCompute(2) as running:
        outputs = asyncio.run(run(case, settings, running, progress))
    assert progress.done == progress.total
    json.dumps(outputs.result, allow_nan=False)
    return outputs


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_a_run_is_the_same_through_the_codec_and_its_saved_model_answers_alike(method):
    local = outputs_of(TABLE, method=method, folds=2)
    sent = outputs_of(TABLE, ThroughTheCodec(1), method=method, folds=2)
    assert sent.result == local.result
    assert sent.tables.keys() == local.tables.keys()
    for name, table in local.tables.items():
        assert_frame_equal(sent.tables[name], table, check_exact=True)
    saved = SavedModel(json.loads(json.dumps(sent.model.description)), sent.model.arrays)
    answers = AuthorModel.restore(saved).predict(QUESTIONED.select("text"))
    assert_frame_equal(answers, local.tables["questioned"].drop("id"), check_exact=True)
    estimator = AuthorAttributor(method).fit(TABLE["text"][:-3], TABLE["author"][:-3])
    assert_frame_equal(estimator.attribute(QUESTIONED["text"]), answers)


def test_the_summary_answers_first_and_the_tables_agree_with_the_result():
    outputs = outputs_of(TABLE)
    result, tables = outputs.result, outputs.tables
    assert result["summary"][0].startswith("Text q1 is attributed to writer-1")
    assert "evidence, not proof" in result["summary"][-1]
    assert result["rows"] == result["held_out"]["texts"] == tables["confusion"]["texts"].sum() == 42
    assert result["open_set"]["outsider_texts"] == 42
    right = (tables["held_out"]["author"] == tables["held_out"]["predicted"]).mean()
    assert result["held_out"]["accuracy"] == right > 0.9
    assert tables["methods"]["method"].to_list() == list(METHOD_NAMES)
    assert tables["by_length"].select("words_from", "texts").rows() == [(50, 42)]
    assert tables["signatures"].shape == (42, 3 + 322)
    assert tables["windows"]["id"].to_list() == ["q3"] * 3
    words = " ".join(TABLE.filter(author="writer-0")["text"]).replace(".", "").split()
    assert tables["unique_words"].row(0)[:4] == ("writer-0", 6, 360, len(set(words)))
    counts = dict(tables["word_frequencies"].filter(author="writer-0")["word", "count"].rows())
    assert all(counts.get(word, 0) == words.count(word) for word in ("the", "we", "upon", "team"))
    assert "tamil_letters" not in tables


def test_two_names_for_one_hand_cannot_be_told_apart():
    twin = letters(1, 12, first=50).with_columns(author=pl.lit("twin"))
    result = outputs_of(letters(4, 12).vstack(twin)).result
    assert result["overlapping"] == [["twin", "writer-0"]]


def test_near_copies_in_a_thread_do_not_raise_the_score():
    rows = [
        (
            f"writer-{thread % 4}",
            f"{write(thread, 0)} {write(99, thread * 3 + reply, 10)}",
            str(thread),
        )
        for thread in range(24)
        for reply in range(3)
    ]
    table = pl.DataFrame(rows, ["author", "text", "thread"], orient="row")
    honest = outputs_of(table).result
    assert honest["held_out"]["accuracy"] < 0.5
    assert any("no better than chance" in sentence for sentence in honest["summary"])
    assert outputs_of(table, ignore_groups=True).result["held_out"]["accuracy"] > 0.9


def test_an_author_with_one_text_is_a_candidate_but_is_not_scored():
    outputs = outputs_of(letters(3, 5)[:11], train_share=0.2)
    assert any("one text" in n and "writer-2" in n for n in outputs.result["notices"])
    assert "writer-2" in outputs.result["authors"]
    assert outputs.tables["by_author"]["author", "texts"].rows() == [
        ("writer-0", 4),
        ("writer-1", 4),
    ]
    assert any("can only rank" in sentence for sentence in outputs.result["summary"])


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_one_text_per_author_gives_a_ranking_and_no_score(method):
    outputs = outputs_of(letters(3, 1, words=300).vstack(QUESTIONED[2]), method=method)
    assert outputs.result["held_out"] is None
    assert outputs.tables["questioned"]["predicted"].to_list() == ["writer-2"]


@pytest.mark.parametrize("seed", range(12))
def test_any_small_tangle_of_authors_and_threads_runs(seed):
    rng = np.random.default_rng(seed)
    size, authors = rng.integers(2, 16), rng.integers(2, 9)
    writers = [0, 1, *rng.integers(authors, size=size)]
    table = pl.DataFrame(
        {
            "author": list(map(str, writers)),
            "text": [write(rng.integers(3), rng.integers(4), 10) for _ in writers],
            "group": [str(rng.integers(1 + seed * 2)) for _ in writers],
        }
    )
    outputs = outputs_of(table, method=METHOD_NAMES[seed % 4], folds=2)
    answers = AuthorModel.restore(outputs.model).predict(table.select("text"))
    assert answers["score"].is_between(0, 1).all()


def test_a_mailbox_in_tamil_and_english_runs(tmp_path):
    box = mbox(tmp_path / "mail.mbox")
    tamil, english = letters(2, 4, vocabulary=TAMIL), letters(3, 4)[8:]
    for name, author, text in tamil.vstack(english).iter_rows():
        message = EmailMessage()
        message["From"], message["Message-ID"] = f"{author}@example.org", f"<{name}@example.org>"
        message["Subject"] = name
        message.set_content(f"{text}\n\n> {write(9, 0)}")
        box.add(message)
    box.close()
    outputs = outputs_of(tmp_path / "mail.mbox")
    assert outputs.result["languages"] == {"English": 4, "Tamil": 8}
    assert outputs.tables["kept_text"]["text"].to_list() == [*tamil["text"], *english["text"]]
    assert "0-0@example.org" in outputs.tables["kept_text"]["id"][0]
    each = outputs.tables["tamil_letters"].filter(
        group="Tamil letters", author="writer-0@example.org"
    )
    assert each["share"].sum() == pytest.approx(1)


def test_an_authors_english_does_not_dilute_their_tamil_letters(tmp_path):
    table = pl.read_csv(Path(__file__).parents[2] / "examples/mail.csv")
    table.with_columns(text=pl.col("text") + " வணக்கம்").write_csv(tmp_path / "mixed.csv")
    letters = outputs_of(tmp_path / "mixed.csv").tables["tamil_letters"]
    sums = letters.filter(group="Tamil letters").group_by("author").agg(pl.col("share").sum())
    assert sums["share"].to_list() == pytest.approx([1] * 5, abs=1e-4)
