import bz2
import gzip
import io
import json
import lzma
import shutil
import zipfile
from datetime import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from termsieve import limits
from termsieve.corpus.columns import text_of
from termsieve.corpus.settings import ReadSettings
from termsieve.corpus.tables import read_table
from termsieve.errors import InputError, LimitError

RECORDS = [{"text": "a café, open", "label": "0"}, {"text": "it's\nshut", "label": "-1"}]
TABLE = pl.DataFrame(RECORDS)
CSV = TABLE.write_csv().encode()
GRID = [TABLE.columns, *TABLE.rows()]


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(far_cell=None, **sheets):
    file = io.BytesIO()
    with Workbook(file, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if far_cell:
                sheet.write(far_cell, "x")
    return file.getvalue()


def parquet(table):
    file = io.BytesIO()
    table.write_parquet(file)
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        path = tmp_path / "upload[1].csv"  # a wrong suffix, and a name that looks like a pattern
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, ReadSettings(**settings))

    return read


FORMS = {
    "csv": CSV,
    "json": json.dumps(RECORDS, indent=2),
    "json in utf-16": json.dumps(RECORDS).encode("utf-16"),
    "json lines": "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "json pages": "".join(json.dumps([record]) for record in RECORDS),
    "json wrapped": json.dumps({"total": 2, "issues": RECORDS}),
    "json by column": json.dumps(TABLE.to_dict(as_series=False)),
    "parquet": parquet(TABLE.cast({"label": pl.Int8})),
    "xlsx": workbook(Cover=[["Notes"]], Data=[["Title"], [], GRID[0], GRID[1], [], GRID[2]]),
    "arff": "% a note\n@RELATION r\n@attribute text string\n@attribute label numeric\n@data\n"
    "'a café, open',0\n'it\\'s\\nshut',-1\n",
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(json.dumps(RECORDS).encode()),
    "zip": zipped({"x/bugs.csv": CSV, "x/README.md": "notes", "__MACOSX/x/._bugs.csv": b"\0"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_content_tells_the_format(read, form):
    assert read(FORMS[form]).to_dicts() == RECORDS


@pytest.mark.parametrize("form", FORMS)
def test_more_rows_than_the_limit_are_refused(read, form, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 1)
    with pytest.raises(LimitError, match="rows"):
        read(FORMS[form])


@pytest.mark.parametrize("form", ["json", "parquet", "xlsx", "gzip", "bzip2", "xz", "zip"])
def test_a_file_that_is_cut_short_is_refused(read, form):
    with pytest.raises(InputError, match=r"damaged|cut short"):
        read(FORMS[form][:-1] if form == "json" else FORMS[form][:-30])


@given(st.sampled_from(list(FORMS)), st.floats(0, 1), st.binary(max_size=3))
def test_a_damaged_file_gives_a_table_or_a_clear_error(tmp_path_factory, form, place, noise):
    content = FORMS[form] if isinstance(FORMS[form], bytes) else FORMS[form].encode()
    at = int(place * len(content))
    path = tmp_path_factory.mktemp("damaged") / "upload"
    path.write_bytes(content[:at] + noise + content[at + 2 :])
    try:
        table = read_table(path)
    except InputError:
        return
    assert set(table.dtypes) <= {pl.String, pl.List(pl.String)}


def test_thousands_of_columns_keep_their_shape(read):
    wide = pl.DataFrame({f"c{n}": [f"a{n}", f"b{n}"] for n in range(2_000)})
    sheet = workbook(Data=[wide.columns, *wide.rows()])
    for content in (wide.write_csv(), wide.write_ndjson(), parquet(wide), sheet):
        assert read(content).equals(wide)


LARGE = pl.DataFrame({"text": ["word " * 200] * 1_000})


@pytest.mark.parametrize(
    "content",
    [
        LARGE.write_csv(),
        gzip.compress(LARGE.write_csv().encode()),
        zipped({f"a/{n}.txt": "word " * 2_000 for n in range(50)}),
        zipped({f"{n}.csv.gz": gzip.compress(b"text\n" + b"word\n" * 9_000) for n in range(5)}),
        parquet(LARGE),
        workbook(Data=[[f"{n} " + "word " * 200] for n in range(1_000)]),
    ],
    ids=["csv", "gzip", "zip", "gzips in a zip", "parquet", "xlsx"],
)
def test_the_size_limit_holds_after_unpacking(read, content, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    with pytest.raises(LimitError, match="100,000 bytes"):
        read(content)


def test_one_far_cell_does_not_make_a_sheet_take_all_memory(read):
    with pytest.raises(LimitError, match="cells"):
        read(workbook(far_cell="XFD1048576", Data=GRID))


def test_of_two_sheets_with_tables_one_must_be_named(read):
    content = workbook(May=GRID, June=GRID[:2])
    with pytest.raises(InputError, match=r"'May', 'June'.*--sheet"):
        read(content)
    assert read(content, sheet="june").to_dicts() == RECORDS[:1]


def test_a_sheets_numbers_and_dates_become_plain_strings(read):
    content = workbook(Data=[["id", "text", "day"], [1234567890123, 2.5, datetime(2025, 2, 1)]])
    assert read(content).rows() == [("1234567890123", "2.5", "2025-02-01 00:00:00")]


def test_githubs_issues_have_lists_of_label_names(read):
    issues = [
        {"number": 1, "body": None, "labels": [], "user": {"login": "a"}, "locked": False},
        {"number": 2**63, "body": "cut \ud83d", "labels": [{"id": 7, "name": "bug"}], "user": None},
    ]
    table = read(json.dumps(issues))
    assert table.select("number", "body", "labels", "user", "locked").rows() == [
        ("1", None, [], "a", "false"),
        (str(2**63), "cut \ufffd", ["bug"], None, None),
    ]


def test_json_members_that_come_late_or_change_type_are_kept(read):
    records = [{"text": "long " * 100, "label": "a"}] * 5_000 + [{"label": ["a", "b"], "x": 1.50}]
    table = read(json.dumps(records))
    assert table.height == 5_001
    assert table.select("label", "x")[-2:].rows() == [(["a"], None), (["a", "b"], "1.5")]


def test_a_broken_line_of_json_is_named(read):
    with pytest.raises(InputError, match="line 100,001"):
        read('{"text": "fine"}\n' * 100_000 + '{"text": oops}\n{"text": "fine"}\n')


def test_an_empty_json_array_has_no_texts_in_any_column(read):
    assert text_of(read("[]"), "body").to_list() == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        (b"%PDF-1.7", "cannot be read"),
        (b"<!DOCTYPE html><p>Sign in", "cannot be read"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "cannot be read"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b"@relation r\n@attribute a {x}\n@data\n100%\n", "ARFF"),
    ],
    ids=["blank", "pdf", "html", "docx", "deep", "arff"],
)
def test_what_is_no_table_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv.*No such file"):
        read_table(tmp_path / "gone.csv")


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_a_folder_per_class_gives_labels(tmp_path, packing):
    files = {"ham/1.txt": "a, b", "ham/2.txt": "", "spam/1.txt": "c", "spam/.DS_Store": "\0"}
    for name, text in files.items():
        (path := tmp_path / "top/set" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    source = tmp_path / "top"
    if packing:
        source = shutil.make_archive(tmp_path / "packed", packing, source)
    assert read_table(source).rows() == [
        ("ham/1.txt", "ham", "a, b"),
        ("ham/2.txt", "ham", ""),
        ("spam/1.txt", "spam", "c"),
    ]


def test_train_and_test_folders_are_not_classes_and_inner_folders_are_groups(read):
    table = read(zipped({"train/a/novel/1.txt": "x", "test/b/2.txt": "y"}))
    assert table.select("label", "group", "split").rows() == [
        ("b", None, "test"),
        ("a", "a/novel", "train"),
    ]


def test_a_file_in_another_encoding_is_named(read):
    with pytest.raises(InputError, match=r"'b/2\.txt'.*--encoding"):
        read(zipped({"a/1.txt": "x", "b/2.txt": "é".encode("cp1252")}))


def test_an_export_in_several_files_is_one_table(read):
    assert read(zipped({"1.csv": CSV, "2.csv": CSV}))["file"].to_list() == sorted(
        ["1.csv", "2.csv"] * 2
    )
    with pytest.raises(InputError, match="different columns"):
        read(zipped({"1.csv": CSV, "2.csv": "a,b\n1,2\n"}))


@pytest.mark.parametrize(
    ("name", "header", "shape"),
    [
        ("senticr_oracle.xlsx", False, (1_600, 2)),
        ("reuters_corn_test.arff", True, (604, 2)),
        ("geovirus_articles.jsonl", True, (229, 3)),
        ("newsgroups20.csv", True, (18_846, 3)),
        ("sms_spam.csv", True, (5_574, 3)),
    ],
)
def test_real_files_keep_every_row(data, name, header, shape):
    assert read_table(data / name, ReadSettings(header=header)).shape == shape
