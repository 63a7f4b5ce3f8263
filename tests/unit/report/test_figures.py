import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsieve.report.confusion import confusion_figures
from termsieve.report.plots import Axis, Plot, Series, Traces, curves
from termsieve.report.tables import SIDE, bars, intervals


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=5))
def test_an_axis_holds_every_value_between_a_few_distinct_ticks(values):
    axis = Axis.over("", values)
    slack = (axis.high - axis.low) * 1e-6
    assert axis.low - slack <= min(values)
    assert max(values) <= axis.high + slack
    places = [place for place, _ in axis.marks]
    assert 2 <= len(set(places)) == len(places) <= 8
    assert (places[0], places[-1]) == (0, 100)


@pytest.mark.parametrize(
    ("values", "options", "texts"),
    [
        ([0.81, 0.865], {}, ["0.81", "0.82", "0.83", "0.84", "0.85", "0.86", "0.87"]),
        ([1.0, 1.0], {"form": ".0%", "least": 0.01}, ["99%", "100%"]),
        ([0, 0], {"form": ".0%", "least": 0.01}, ["0%", "1%"]),
        ([0, 2], {"least": 1}, ["0", "1", "2"]),
    ],
)
def test_ticks_are_round_and_a_flat_rate_stays_within_its_range(values, options, texts):
    assert [text for _, text in Axis.over("", values, **options).marks] == texts


def test_a_logarithmic_axis_gives_each_power_of_ten_the_same_room():
    one, ten, hundred = Axis.logarithmic("", 500).place([1, 10, 100])
    assert one == 0
    assert hundred == pytest.approx(2 * ten, abs=0.2)


def test_a_higher_value_is_drawn_nearer_the_top():
    line = Series("", [0, 5, 10], [0, 0.25, 1])
    assert Plot(Axis.over("", 0, 10), Axis.over("", 0, 1), [line]).path(line) == (
        "M0,100 50,75 100,0h0"
    )


def test_a_long_line_is_thinned_and_keeps_its_ends():
    line = Series("", np.arange(100_001), np.arange(100_001))
    points = Plot(Axis.over("", line.x), Axis.over("", line.y), [line]).points(line)
    assert len(points) <= 400
    assert (points[0], points[-1]) == ((0, 100), (100, 0))


def test_a_search_of_one_generation_is_a_level_across_the_plot():
    lines = [
        ("all", pl.Series([1]), pl.Series([0.5])),
        ("ig", pl.Series([1, 10]), pl.Series([0, 1])),
    ]
    plot = curves("", lines)
    assert plot.points(plot.series[0]) == [(0, 50), (100, 50)]


def test_a_trace_rises_for_a_positive_value_and_falls_for_a_negative_one():
    traces = Traces.of(["one"], np.array([[2.0, -2.0, 1.0]]), ["a", "a", "b"])
    assert traces.groups == [("a", 2, ["M0,0V-20h1V20h1V0z"]), ("b", 1, ["M2,0V-10h1V0z"])]


def test_bars_start_at_zero_and_intervals_lie_on_their_axis():
    assert [cell.bar for cell in bars("", [4, -1, 0]).cells] == [(0, 100), (0, 25), (0, 0)]
    assert [cell.bar for cell in bars("", [0, 0]).cells] == [(0, 0), (0, 0)]
    [cell] = intervals(Axis.over("", 0, 1), [(0.2, 0.6, 0.5)], [""]).cells
    assert (cell.text, cell.bar) == ("0.500", (20, 60, 50))


def test_the_confusion_matrix_has_a_line_per_true_class_shaded_by_its_share():
    cells = [("a", "a", 3), ("a", "b", 1), ("b", "b", 5)]
    [figure] = confusion_figures(pl.DataFrame(cells, orient="row"), "Label", "rows")
    assert figure.body.rows == [("a", [("3", 75), ("1", 25)]), ("b", [None, ("5", 100)])]


def test_of_very_many_classes_the_matrix_keeps_the_confused_ones():
    cells = [(f"c{n}", f"c{n}", 5) for n in range(300)] + [("c298", "c299", 4)]
    matrix, worst = confusion_figures(pl.DataFrame(cells, orient="row"), "Label", "rows")
    assert len(matrix.body.columns) == len(matrix.body.rows) == SIDE
    assert {"c298", "c299"} <= set(matrix.body.columns)
    assert "Of 300" in matrix.caption
    assert [cell.text for cell in worst.body.rows[0]] == ["c298", "c299", "4", "44%"]


def test_a_class_that_was_predicted_but_never_tested_has_a_column_and_no_line():
    [figure] = confusion_figures(pl.DataFrame([("a", "b", 2)], orient="row"), "Author", "texts")
    assert figure.body.columns == ["a", "b"]
    assert figure.body.rows == [("a", [None, ("2", 100)])]
