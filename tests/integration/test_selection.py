from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import cross_val_score

from planted import SIGNAL, planted_table
from termsieve import InputError, TermClassifier
from termsieve.compute.base import drive
from termsieve.compute.local import LocalCompute
from termsieve.compute.tasks import Ref
from termsieve.progress import Progress
from termsieve.selection import compare, run
from termsieve.selection.loading import load_corpus
from termsieve.selection.model import TermModel
from termsieve.selection.procedure import fit_procedure
from termsieve.selection.searching import Session
from termsieve.selection.settings import CompareSettings, MethodSettings, SelectSettings
from termsieve.selection.splits import Part, outer_splits, part_of
from termsieve.selection.summary import summarise
from termsieve.selection.uncertainty import Bootstrap, corrected_p_value, interval
from termsieve.text.counts import count_words
from termsieve.text.settings import WordSettings

TABLE = planted_table()
QUICK = {"text": ["text"], "label": "label", "generations": 6, "baselines": False}


def loaded(table=TABLE, **given):
    settings = SelectSettings.parse(QUICK | given)
    return load_corpus(table, settings, [settings]), settings


def select(table=TABLE, threads=1, progress=None, **given):
    corpus, settings = loaded(table, **given)
    with LocalCompute(threads) as compute:
        compute.batch_size = settings.batch_size
        return drive(run.run(corpus, settings, compute, progress or Progress()))


@pytest.fixture(scope="module")
def outputs():
    return select(baselines=True)


def test_planted_words_lead_the_list_and_the_score_holds(outputs):
    top = outputs.result["terms"][:4]
    assert {(term["term"], term["direction"], term["stability"]) for term in top} == {
        (word, "security", 1) for word in SIGNAL
    }
    assert all(term["term"] in term["example"] for term in top)
    assert outputs.result["held_out"]["interval"][0] > 0.75
    assert outputs.result["positive"] == "security"


def test_every_row_has_a_held_out_score_and_they_add_up_to_the_headline(outputs):
    rows = outputs.tables["held_out"]
    assert rows["id"].to_list() == TABLE["id"].to_list()
    recalls = rows.group_by("label").agg(right=(pl.col("label") == pl.col("predicted")).mean())
    assert recalls["right"].mean() == pytest.approx(outputs.result["held_out"]["balanced_accuracy"])


def test_baselines_are_scored_on_the_same_rows(outputs):
    scores = {row["name"]: row["balanced_accuracy"] for row in outputs.result["baselines"]}
    assert len(scores) == 6
    assert min(scores["top by information gain"], scores["L1"]) > 0.8
    assert outputs.tables["sizes"]["terms"][0] == 1


@pytest.mark.parametrize("strategy", ["auto", "ig", "stopwords"])
def test_changing_the_test_rows_changes_nothing_in_the_model(strategy):
    corpus, settings = loaded(strategy=strategy, top_terms=60)
    train, test = (part_of(corpus, side) for side in outer_splits(corpus, 5, 0)[0])
    other = corpus.texts["text"].clone().scatter(test.rows, "Aardvark exploit in Balk car " * 9)

    def fitted(corpus):
        counts = Ref.of(count_words(corpus.texts, WordSettings.within(settings)))
        method = MethodSettings.within(settings)
        with LocalCompute(1) as compute:
            fit = drive(fit_procedure(Session(compute), "", counts, train, method, (0,)))
        model = fit.final.model
        return fit.selected.terms.rows(), model.weights.tolist(), model.bias.tolist(), model.scale

    assert fitted(corpus) == fitted(replace(corpus, texts=other.to_frame()))


@pytest.mark.parametrize("strategy", ["auto", "conventional"])
def test_random_labels_are_at_chance_and_the_summary_says_so(strategy):
    table = planted_table(400, 200).with_columns(pl.col("label").shuffle(1))
    result = select(table, strategy=strategy, generations=40).result
    assert result["held_out"]["balanced_accuracy"] == pytest.approx(0.5, abs=0.07)
    assert result["summary"][0].startswith("Nothing was found")


def table_of(**texts):
    rows = [(text, label) for label, own in texts.items() for text in own]
    return pl.DataFrame(rows, ["text", "label"], orient="row")


def test_a_fold_with_only_numbers_still_gets_every_baseline():
    table = table_of(a=["404 error", "404", "500", "503"], b=list("1234"))
    assert len(select(table, baselines=True).result["baselines"]) == 6


def test_a_fold_without_a_word_is_refused_with_that_cause():
    with pytest.raises(InputError, match="Too few texts have any words"):
        select(table_of(a=["crash", *[""] * 9], b=[""] * 10))


def test_six_plain_rows_are_told_apart_without_certainty():
    table = table_of(bug=[f"crash {n}" for n in "123"], ok=[f"thanks {n}" for n in "123"])
    outputs = select(table)
    assert outputs.result["held_out"]["balanced_accuracy"] == 1
    assert TermModel.restore(outputs.model).predict(table[["text"]])["score"].max() < 0.95


@pytest.mark.parametrize(("classes", "rows", "words"), [(2, 15, 7), (9, 4, 3)])
def test_small_clean_data_keeps_the_words_that_it_needs(classes, rows, words):
    rng = np.random.default_rng(0)
    own = {c: [f"{w}{c}x" for w in "bcdfghk"[:words]] for c in "lmnpqrtvz"[:classes]}
    texts = {
        label: [" ".join([*rng.choice(signs, 2, False), f"{row}"]) for row in range(rows)]
        for label, signs in own.items()
    }
    result = select(table_of(**texts), generations=40).result
    assert result["held_out"]["balanced_accuracy"] >= 0.9


def test_a_tight_budget_does_not_hide_a_good_ranking():
    result = select(budget=0.002).result
    result["held_out"]["interval"][0] = 0.49
    assert summarise(result)[0].startswith("Selected")
    result["held_out"]["roc_auc"] = 0.55
    assert summarise(result)[0].startswith("Nothing was found")


def test_a_word_cannot_be_both_included_and_excluded():
    with pytest.raises(InputError, match="'crash' is in include and in exclude"):
        loaded(include=["crash"], exclude=["Crash"])


def test_a_text_column_that_is_always_empty_is_named():
    corpus, _ = loaded(TABLE.with_columns(body=pl.lit(" ")), text=["text", "body"])
    assert "Text columns that are empty in every row: 'body'." in corpus.notices


@pytest.mark.parametrize(("wrong", "is_noise"), [(1, True), (12, False)])
def test_a_lead_of_one_row_is_noise(wrong, is_noise):
    rows = np.arange(200)
    labels = rows % 2
    bootstrap = Bootstrap(Part(rows, labels, rows), 2, np.random.default_rng(0))
    low, _ = interval(bootstrap.leads(labels, labels ^ (rows < wrong)), wrong / 200)
    assert (low <= 0) == is_noise


def test_the_interval_of_many_small_classes_lies_around_the_score():
    rows = np.arange(96)
    bootstrap = Bootstrap(Part(rows, rows % 12, rows), 12, np.random.default_rng(0))
    low, high = np.quantile(bootstrap.draws(np.where(rows < 3, 11, rows % 12)), [0.025, 0.975])
    assert 0.88 < low < 93 / 96 < high


def test_a_rare_class_is_found_rather_than_answered_away():
    assert select(planted_table(6000, 73)).result["held_out"]["tp_rate"] > 0.6


def test_a_mislabelled_positive_heads_the_likeliest_missed():
    hidden = {"id": "hidden", "text": " ".join(SIGNAL), "label": "other"}
    first = select(pl.concat([TABLE, pl.DataFrame([hidden])])).tables["missed_positives"][0]
    assert first["id"].item() == "hidden"
    assert set(first["because"].item().split(", ")) == set(SIGNAL)


def test_threads_and_batch_size_change_nothing(outputs):
    assert select(threads=4, batch_size=7, baselines=True).result == outputs.result


def test_repeated_texts_and_groups_stay_on_one_side():
    table = pl.concat([TABLE, TABLE]).with_columns(team=pl.int_range(480) // 4).cast(pl.String)
    folds = select(table, group="team").tables["held_out"]["fold"]
    for column in ("text", "team"):
        sides = table.with_columns(folds).group_by(column).agg(pl.col("fold").n_unique())
        assert sides["fold"].max() == 1


def test_a_split_in_time_trains_only_on_the_past():
    days = np.random.default_rng(0).integers(60, size=240) + np.datetime64("2024-01-01")
    corpus, _ = loaded(TABLE.with_columns(day=days.astype(str)), time="day")
    splits = outer_splits(corpus, 5, 0)
    assert len(splits) == 5
    assert all(days[train].max() < days[test].min() for train, test in splits)


def test_sentences_of_one_document_stay_together_and_it_gets_one_prediction():
    table = TABLE.with_columns(text=pl.format("A {}. Then {}.", "text", "id"))
    outputs = select(table, split="sentence")
    sides = outputs.tables["held_out"].group_by("id").agg(pl.col("fold").n_unique())
    assert (outputs.result["rows"], sides["fold"].max()) == (480, 1)
    text = pl.DataFrame({"text": ["Nothing here. An exploit to bypass and inject."]})
    assert TermModel.restore(outputs.model).predict(text)["predicted"].to_list() == ["security"]


def test_a_threshold_follows_the_budget_or_the_wanted_recall():
    table = planted_table(2000, 300)
    assert select(table, budget=0.05).result["held_out"]["flagged"] == pytest.approx(0.05, abs=0.02)
    assert select(table, recall=0.6).result["held_out"]["tp_rate"] == pytest.approx(0.6, abs=0.12)


def test_scores_are_calibrated():
    rows = select(planted_table(2000, 300)).tables["held_out"]
    for part in rows.partition_by("predicted"):
        assert part["score"].mean() == pytest.approx((part["label"] == "security").mean(), abs=0.05)


def test_a_tag_that_gives_the_label_away_is_named_and_can_be_cut_out():
    tag = pl.when(pl.col("label") == "security").then(pl.lit("[SECURITY] ")).otherwise(pl.lit(""))
    table = TABLE.with_columns(text=tag + pl.col("text"))
    assert any("--ignore '[security]'" in line for line in select(table).result["summary"])
    result = select(table, ignore=["[security]"], baselines=True).result
    assert result["giveaways"] == {}
    assert (
        max(row["balanced_accuracy"] for row in [result["held_out"], *result["baselines"]]) < 0.995
    )


def test_a_word_that_gives_the_label_away_is_named_and_can_be_excluded():
    table = TABLE.with_columns(text=pl.col("label").replace("other", "") + " " + pl.col("text"))
    assert select(table).result["giveaways"]["security"] == "exclude"
    result = select(table, exclude=["security"], baselines=True).result
    assert (
        max(row["balanced_accuracy"] for row in [result["held_out"], *result["baselines"]]) < 0.995
    )


@pytest.mark.parametrize(("mode", "kept"), [("on", {"the", "in", "of"}), ("off", set())])
def test_the_domain_stop_list_has_the_stop_words_that_were_dropped(mode, kept):
    outputs = select(strategy="stopwords", stop_words=mode, outer_folds=0)
    assert set(outputs.texts["stop_list.txt"].split()) == {"the", "in", "of"} - kept


@pytest.mark.parametrize("strategy", ["auto", "ig"])
def test_a_run_stopped_by_its_time_limit_can_be_repeated(strategy):
    stopped = select(strategy=strategy, generations=10_000, time_limit=0.3)
    stop_at = stopped.result["stopped"]["stop_at"]
    again = select(strategy=strategy, generations=10_000, stop_at=stop_at)
    assert stopped.result["stopped"]["reason"] == "time limit"
    for key in ("terms", "held_out", "evaluations"):
        assert again.result[key] == stopped.result[key]


@pytest.mark.parametrize("strategy", ["auto", "ig"])
def test_a_cancel_keeps_the_best_so_far(strategy):
    class CancelsAtFive(list):
        def append(self, point):
            if point["generation"] == 5:
                compute.cancel()

    corpus, settings = loaded(strategy=strategy, generations=500)
    with LocalCompute(1) as compute:
        outputs = drive(run.run(corpus, settings, compute, Progress(points=CancelsAtFive())))
    assert outputs.result["stopped"]["reason"] == "cancelled"
    assert outputs.result["in_search"]["generations"] < 10
    assert outputs.result["held_out"] is None
    assert len(TermModel.restore(outputs.model).predict(corpus.texts)) == 240


def test_a_class_of_three_rows_gets_fewer_folds_and_a_notice():
    result = select(planted_table(60, 3), baselines=True).result
    assert result["held_out"]["folds"] == 3
    assert any("'security' has only 3 rows" in notice for notice in result["notices"])


@pytest.mark.parametrize(
    ("table", "given", "cause"),
    [
        (planted_table(60, 2), {}, "'security' has only 2 rows"),
        (TABLE.with_columns(text=pl.col("id").str.slice(4) + " 7"), {}, "only digits"),
        (TABLE.with_columns(text=pl.col("id").str.slice(4) + " of the"), {}, "only stop words"),
        (TABLE.with_columns(label=pl.col("id").str.len_chars()), {"budget": 0.1}, "two classes"),
        (TABLE, {"recall": 0.9, "budget": 0.1}, "only one"),
        (TABLE, {"stop_words": "off", "keywords": "off"}, "both off"),
    ],
)
def test_what_cannot_work_is_refused_before_any_search(table, given, cause):
    with pytest.raises(InputError, match=cause):
        loaded(table.cast(pl.String), **given)


def test_the_classifier_answers_in_the_callers_own_labels():
    labels, new = np.where(TABLE["label"] == "security", -1, 0), planted_table(seed=1)
    frame = pd.DataFrame({"title": TABLE["text"].to_list(), "body": None})
    model = TermClassifier(outer_folds=0).fit(frame, labels)
    unseen = pd.DataFrame({"extra": 1, "Body": "", "title": new["text"].to_list()})
    assert model.classes_.tolist() == [-1, 0]
    assert model.score(unseen, np.where(new["label"] == "security", -1, 0)) > 0.9
    assert model.predict_proba(unseen)[:, 0] == pytest.approx(model.explain(unseen)["score"])


def test_the_classifier_cross_validates_on_raw_texts():
    model = TermClassifier(outer_folds=0, settings={"generations": 4})
    scores = cross_val_score(model, TABLE["text"].to_list(), TABLE["label"].to_list(), cv=2)
    assert scores.min() > 0.85


def compared(**given):
    settings = CompareSettings.parse({"text": ["text"], "label": "label", "generations": 6} | given)
    corpus = load_corpus(TABLE, settings, [arm.method for arm in settings.arm])
    with LocalCompute(2) as compute:
        return drive(compare.run(corpus, settings, compute, Progress()))


def test_a_comparison_shares_its_splits_with_select_and_tells_a_real_gap():
    outputs = compared(arm=["ig", "ig,exclude=" + " ".join(SIGNAL)], repeats=2)
    first = outputs.tables["runs"].filter(arm="ig", repeat=1, score="held out")
    alone = select(strategy="ig").result["held_out"]["balanced_accuracy"]
    assert first["balanced_accuracy"].item() == alone
    assert outputs.result["pairs"][0]["arm"] == "ig"
    assert outputs.result["pairs"][0]["p_value"] < 0.01
    assert len(outputs.tables["curves"]) == 2 * 6


def test_the_paired_test_widens_for_overlapping_training_rows():
    # mean 0.02, variance 0.00025, so t = 0.02 / sqrt(0.00025 * (1/5 + 1/4)) = 1.886 on 4 degrees.
    differences = np.array([0, 0.01, 0.02, 0.03, 0.04])
    assert corrected_p_value(differences, 0.25) == pytest.approx(0.1324, abs=1e-3)


def test_presets_have_the_papers_parameters_also_after_a_round_trip():
    def arms(preset):
        settings = CompareSettings.parse({"text": ["t"], "label": "l", "preset": preset})
        assert CompareSettings.parse(settings.model_dump(mode="json")).arm == settings.arm
        assert settings.repeats == 10
        return [arm.method for arm in settings.arm]

    _, plain, gain = arms("ig-mutation")
    assert (plain.strategy, plain.flip, gain.pmin, gain.pmax) == ("conventional", 0.1, 0.05, 0.1)
    assert (gain.population, gain.tournament, gain.generations, gain.top_terms) == (
        50,
        10,
        200,
        500,
    )
    assert (gain.objective, gain.model, gain.elites) == ("accuracy", "naive-bayes", 0)
    cases = arms("stop-words")
    assert [f"{case.stop_words} {case.keywords}" for case in cases] == [
        "search search", "off on", "off search", "on search", "on on",
    ]  # fmt: skip
    assert (cases[0].population, cases[0].elites, cases[0].objective) == (100, 3, "weighted")
