import csv
import io
import zipfile

import polars as pl
import pytest

from termsieve.corpus.export import csv_bytes, write_table
from termsieve.corpus.tables import read_table
from termsieve.errors import InputError, LimitError

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "-1+1"]
HARMLESS = ["-1", "+2.5", "-1e-3", "a=b", "{=1}", "http://example.org", "<r>x</r>", 'தமிழ், "a"\nb']
TABLE = pl.DataFrame({"text": FORMULAS + HARMLESS, "=score": -0.5})


def test_csv_disarms_formulas_but_not_numbers():
    header, *rows = csv.reader(io.StringIO(csv_bytes(TABLE).decode("utf-8-sig")))
    assert header == ["text", "'=score"]
    assert [text for text, _ in rows] == [f"'{text}" for text in FORMULAS] + HARMLESS
    assert {score for _, score in rows} == {"-0.5"}


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet", ".XLSX"])
def test_other_formats_hold_the_exact_text(tmp_path, suffix):
    write_table(TABLE, path := tmp_path / f"out{suffix}")
    assert read_table(path).equals(TABLE.cast(pl.String))


def test_a_workbook_has_no_formula_and_no_link(tmp_path):
    write_table(TABLE, path := tmp_path / "out.xlsx")
    sheet = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"<hyperlink" not in sheet


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_lists_are_joined_where_a_cell_holds_one_value(tmp_path, suffix):
    write_table(pl.DataFrame({"labels": [["a", "b"]], "n": 1}), path := tmp_path / f"out{suffix}")
    assert read_table(path).rows() == [("a, b", "1")]


@pytest.mark.parametrize(
    "cells", [["x" * 32_768], ["😀" * 16_384], pl.zeros(1_048_576, eager=True)], ids=range(3)
)
def test_what_a_sheet_cannot_hold_is_refused_and_the_old_file_stays(tmp_path, cells):
    (path := tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(LimitError, match=r"\.parquet instead"):
        write_table(pl.DataFrame({"text": cells}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(InputError, match=r"end its name in \.csv"):
        write_table(TABLE, tmp_path / "out.pdf")
    (tmp_path / "out.csv").mkdir()
    with pytest.raises(InputError, match="Cannot write"):
        write_table(TABLE, tmp_path / "out.csv")
