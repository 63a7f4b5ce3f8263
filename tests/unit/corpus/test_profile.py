import io
import shlex
from pathlib import Path

import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from termsieve.corpus.columns import distinct_names
from termsieve.corpus.labelled import build_corpus
from termsieve.corpus.profile import profile
from termsieve.corpus.settings import ColumnSettings, ReadSettings
from termsieve.corpus.tables import read_table
from termsieve.runs.kinds import KINDS
from termsieve_cli.inspect import show_profile
from termsieve_cli.terminal import plain

EXAMPLES = Path(__file__).parents[3] / "examples"


def roles(found):
    return {column.name: column.role for column in found.columns if column.role}


def test_the_examples_suggest_jobs_that_are_valid():
    bugs, mail = (profile(read_table(EXAMPLES / name)) for name in ("bugs.csv", "mail.csv"))
    assert bugs.suggested == {"text": ["summary", "description"], "label": "label"}
    assert mail.suggested == {"text": "text", "author": "author", "group": "group"}
    assert (bugs.kind, mail.kind) == ("select", "authors")
    for found in (bugs, mail):
        KINDS[found.kind].settings.parse(found.suggested)


def test_a_jira_export_is_understood(tmp_path):
    header = (
        "Summary,Issue key,Issue id,Issue Type,Created,Labels,Labels,Description,Comment,Comment"
    )
    rows = [
        f"Fault {n} seen,AB-{n},{n},Bug,{n + 1:02}/Dec/25 8:12 AM,{'ui' * (n % 5 > 0)},"
        f"{'security' * (n % 4 == 0)},It fails {n} times,a remark,{',' * 190}"
        for n in range(20)
    ]
    custom = "".join(f",Custom field ({n})" for n in range(190))
    (path := tmp_path / "jira.csv").write_text("\n".join([header + custom, *rows]))
    table = read_table(path)
    found = profile(table)
    assert roles(found) == {
        "Summary": "text",
        "Description": "text",
        "Issue key": "id",
        "Created": "time",
        "Labels": "label",
    }
    corpus = build_corpus(table, ColumnSettings(**found.suggested, time="created"))
    assert (corpus.classes[1], corpus.labels.sum(), corpus.ids[0]) == ("security", 5, "AB-0")


def test_columns_with_unknown_names_are_judged_by_content_and_counted():
    texts = ["one two three", "ONE two  three", None, "four five", "six seven", "eight nine"]
    found = profile(pl.DataFrame({"a": texts, "b": ["x", "X ", "x", "y", "y", None]}))
    assert found.suggested == {"text": ["a"], "label": "b"}
    assert (found.rows, found.empty_texts, found.repeated_texts) == (6, 1, 1)
    assert [(count.value.lower(), count.rows) for count in found.columns[1].values] == [
        ("x", 3),
        ("y", 2),
    ]


def test_a_first_row_of_data_is_not_taken_for_a_header(tmp_path):
    (path := tmp_path / "a.csv").write_text("".join(f"a text of {n},{n % 2}\n" for n in range(9)))
    found = profile(read_table(path))
    assert (found.rows, found.suggested) == (9, {"text": ["1"], "label": "2", "header": False})


@given(st.lists(st.tuples(*[st.none() | st.text("a1 /:-é", max_size=10)] * 3), max_size=6))
def test_any_table_has_a_profile(rows):
    table = pl.DataFrame(
        rows, dict.fromkeys(distinct_names(["*", "^a.*$", "date"]), pl.String), orient="row"
    )
    assert profile(table).rows == len(rows)


def test_the_printed_command_survives_a_shell_and_escapes_stay_text(capsys):
    texts = [f"\x1b[2J[/bold] text {n}" for n in range(4)]
    table = pl.DataFrame({"it's $(x)": texts, "-[b]": ["[red]a", "\x1b]0;b"] * 2})
    show_profile(profile(table), Path("my bugs.csv"), ReadSettings(encoding="cp1252", header=False))
    printed = capsys.readouterr().out
    assert "\x1b" not in printed
    assert "[red]a" in printed
    assert shlex.split(printed.splitlines()[-1]) == [
        *("termsieve", "select", "my bugs.csv", "--text", "it's $(x)", "--label=-[b]"),
        *("--encoding", "cp1252", "--no-header", "--out", "my bugs-run"),
    ]


@given(st.lists(st.sampled_from(["[", "]", "\\", "bold", "/", ":", "smile", "@", "1", "[b]"])))
def test_plain_text_prints_as_it_is(pieces):
    console = Console(file=io.StringIO(), width=1_000)
    console.print(f"[bold]{plain(''.join(pieces))}[/bold]")
    assert console.file.getvalue() == "".join(pieces) + "\n"
