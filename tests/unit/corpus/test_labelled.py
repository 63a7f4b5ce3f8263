from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsieve.corpus.dates import parse_dates
from termsieve.corpus.groups import link_groups
from termsieve.corpus.labelled import build_corpus
from termsieve.corpus.settings import ColumnSettings
from termsieve.errors import InputError, LimitError


def build(labels, columns=None, **settings):
    texts = [f"text number {n}" for n in range(len(labels))]
    table = pl.DataFrame({"text": texts, "label": labels} | (columns or {}))
    return build_corpus(table, ColumnSettings(**{"text": ["text"], "label": "label"} | settings))


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["yes", "no", "yes"], ("yes", "no")),
        (["0", "-1", "0"], ("0", "-1")),
        (["True", "False"], ("False", "True")),
        (["None", "NA", "None"], ("None", "NA")),
        (["c", "a", "b", "c", "a"], ("a", "b", "c")),
    ],
)
def test_of_two_classes_the_rarer_is_positive(labels, classes):
    corpus = build(labels)
    assert corpus.classes == classes
    assert [classes[index] for index in corpus.labels] == labels


@pytest.mark.parametrize(
    "spellings",
    [["Security", "security ", "SECURITY."], ["1", "1.0", "1,00"], ["é", "e\u0301", "É"]],
)
def test_spellings_of_one_label_are_one_class_with_a_notice(spellings):
    corpus = build(spellings + ["other"] * 4)
    assert corpus.labels.tolist() == [1, 1, 1, 0, 0, 0, 0]
    assert "count as one class" in corpus.notices[0]


def test_the_positive_label_stands_against_the_rest():
    corpus = build(["a", "b", "c", "a", "b", None], positive=" B")
    assert (corpus.classes, corpus.labels.tolist()) == (("not b", "b"), [0, 1, 0, 0, 1])
    assert build(["a", "a", "b"], positive="a").classes == ("b", "a")


def test_with_several_labels_a_row_positive_means_has_that_label():
    assert build([["ui", "Bug"], [], ["bugs"]], positive="bug").labels.tolist() == [1, 0, 0]
    repeated = build(["ui", "bug", None], {"label (2)": ["bug", None, None]}, positive="bug")
    assert repeated.labels.tolist() == [1, 1, 0]


def test_a_column_that_only_marks_the_positives_works_if_that_label_is_named():
    assert build(["x", None, ""], positive="x").labels.tolist() == [1, 0, 0]


def test_unlabelled_rows_and_empty_texts_are_counted():
    corpus = build(["a", None, "b", " ", "a"], {"text": ["x", "y", None, "z", "null"]})
    assert corpus.ids.to_list() == ["1", "3", "5"]
    assert corpus.texts["text"].to_list() == ["x", "", "null"]
    assert corpus.notices == (
        "Rows without a label, left out of training: 2.",
        "Rows with an empty text: 1.",
    )


@pytest.mark.parametrize(
    ("labels", "settings", "cause"),
    [
        (["a", "A"], {}, "two classes are needed"),
        (["a", "a"], {"positive": "a"}, "two classes are needed"),
        (["", " "], {}, "no labels"),
        (list("abcdefghii"), {}, "Nearly every value"),
        (["a", "b"], {"positive": "c"}, "No row has the label 'c'"),
        ([["a", "b"], ["a"]], {}, "--positive"),
        (["a", "b"], {"text": ["text", "LABEL"]}, "give the answer away"),
        (["a", "b"], {"text": ["text", "id"]}, "is an id"),
        (["a", "b"] * 6, {"text": ["ticket"]}, "is an id"),
        (["a", "b"], {"label": "lable"}, "nearest: 'label'.*--no-header"),
    ],
)
def test_columns_that_cannot_work_are_refused(labels, settings, cause):
    rows = range(len(labels))
    columns = {"id": [str(n) for n in rows], "ticket": [f"BUG-{n}" for n in rows]}
    with pytest.raises(InputError, match=cause):
        build(labels, columns, **settings)


def test_too_many_classes_are_refused_unless_one_is_positive():
    labels = [str(n) for n in range(300)] * 2
    with pytest.raises(LimitError, match="classes"):
        build(labels)
    assert build(labels, positive="7").labels.sum() == 2


def test_texts_and_group_values_link_rows_but_blanks_do_not():
    texts = ["Café  shut", "cafe\u0301\nshut ", "b", "c", "", " ", "d", "e"]
    groups = pl.Series(["x", "y", "Y ", "z", "", None, "", "z"])
    assert link_groups(pl.DataFrame({"t": texts}), groups).tolist() == [0, 0, 0, 1, 2, 3, 4, 1]


@given(st.lists(st.tuples(st.sampled_from(["", *"abcdef"]), st.sampled_from(["", *"uvwxyz"]))))
def test_groups_are_exactly_the_chains_of_shared_values(rows):
    table = pl.DataFrame(rows, {"text": pl.String, "group": pl.String}, orient="row")
    linked = np.eye(len(rows), dtype=bool)
    for column in table:
        values = column.to_numpy()
        linked |= (values[:, None] == values) & (values != "")
    groups = link_groups(table.select("text"), table["group"])
    assert np.array_equal(groups[:, None] == groups, np.linalg.matrix_power(linked, 32))


def moments(cells, date_format=None):
    times = parse_dates(pl.Series("created", cells), date_format)
    return [datetime.fromtimestamp(time / 1e6, UTC).replace(tzinfo=None) for time in times]


@pytest.mark.parametrize(
    "cell",
    [
        "2025-12-18T20:12:00Z",
        "2025-12-18 21:12:00.000+0100",
        "2025-12-18T14:42:00-05:30",
        "2025/12/18 20:12 UTC",
        "18/Dec/25 8:12 PM",
        "18.12.2025 20:12",
        "12/18/25 8:12:00 pm",
        "December 18th, 2025 at 8:12 p.m.",
        "Thu, 18 Dec 2025 20:12:00 +0000",
        "Thu, 18 Dec 2025 12:12:00 -0800 (PST)",
        "2025-12-18 15:12 EST",
        "Thu Dec 18 20:12:00 2025",
        "1766088720",
        "1766088720000",
        "46009.8416666667",
    ],
)
def test_dates_are_read_in_their_usual_spellings(cell):
    assert moments([cell]) == [datetime(2025, 12, 18, 20, 12)]


def test_day_and_month_are_told_apart_by_the_whole_column_or_a_format():
    assert moments(["01/02/2025", "13/02/2025"])[0] == datetime(2025, 2, 1)
    assert moments(["01/02/2025 12:05 AM", "02/13/2025"])[0] == datetime(2025, 1, 2, 0, 5)
    assert moments(["01/02/2025"], "%d/%m/%Y") == [datetime(2025, 2, 1)]
    for cells in (["01/02/2025", "03/04/2025"], ["24-01-15", "24-02-03"]):
        with pytest.raises(InputError, match=r"cannot be told apart.*--date-format"):
            moments(cells)


@pytest.mark.parametrize("cells", [["2025-01-31", "soon"], ["13/01/2025", "01/13/2025"]])
def test_a_cell_that_is_no_date_is_named(cells):
    with pytest.raises(InputError, match="Row 2 of 'created'"):
        moments(cells)


def test_rows_without_a_date_are_counted():
    corpus = build(["a", "b", "a"], {"day": ["1970-01-02", "1970-01-01", None]}, time="day")
    assert corpus.times.tolist() == [86_400_000_000, 0]
    assert corpus.notices == ("Rows without a date, left out of training: 1.",)
