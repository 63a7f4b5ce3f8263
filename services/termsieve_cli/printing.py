"""A run's result on the terminal."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from termsieve_cli.terminal import plain

_TERMS = 15


def show_result(result: dict[str, Any], out: Path) -> None:
    """The summary, the main table, the notices and where the rest is."""
    console = Console(emoji=False, highlight=False)
    for line in result["summary"]:
        console.print(plain(line), soft_wrap=True)
    if result["kind"] == "select":
        console.print(_terms(result["terms"]))
    if result["kind"] == "compare":
        console.print(_arms(result["arms"]))
    for notice in result["notices"]:
        console.print(f"[yellow]Note:[/] {plain(notice)}", soft_wrap=True)
    console.print(f"Report: {plain(str(out / 'report.html'))}", soft_wrap=True)


def _terms(terms: list[dict[str, Any]]) -> Table:
    rows = (
        (
            term["term"],
            term["field"],
            term["direction"],
            f"{term['weight']:.2f}",
            "" if term["stability"] is None else f"{term['stability']:.0%}",
        )
        for term in terms[:_TERMS]
    )
    table = _table(("term", "field", "points to", "weight", "chosen in folds"), rows)
    if len(terms) > _TERMS:
        table.caption = f"and {len(terms) - _TERMS:,} more in terms.csv"
    return table


def _arms(arms: list[dict[str, Any]]) -> Table:
    def spread(score: dict[str, Any]) -> str:
        deviation = score["balanced_accuracy_sd"]
        return f"{score['balanced_accuracy']:.3f}" + (f" ± {deviation:.3f}" if deviation else "")

    rows = (
        (
            arm["name"],
            spread(arm["held_out"]),
            spread(arm["in_search"]),
            f"{arm['held_out']['terms']:,.0f}",
        )
        for arm in arms
    )
    return _table(("balanced accuracy", "held out", "in search", "terms"), rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(*header, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(plain, row))
    return table
