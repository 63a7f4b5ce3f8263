import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsieve.corpus.columns import text_of
from termsieve.corpus.settings import ReadSettings
from termsieve.corpus.tables import read_table
from termsieve.errors import InputError

HEADER = ["id", "text", "label"]
ROWS = [
    ("1", 'a café, a "quote"; and\na second line', "yes"),
    ("2", "NA", "no"),
    ("3", None, "no"),
    ("4", "தமிழ், null, None", "yes"),
]


def written(rows=(HEADER, *ROWS), **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return file.getvalue()


CLEAN = written()


@pytest.fixture
def read(tmp_path):
    def read(content, name="upload", **settings):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, ReadSettings(**settings))

    return read


SAVED = {
    "clean": CLEAN,
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "bars": written(delimiter="|"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": written(lineterminator="\r\r\n"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": written(delimiter="\t").encode("utf-16"),
    "utf-32": CLEAN.encode("utf-32"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n\n" + CLEAN.replace("\n2,", "\n\n,,\n  \n2,") + "\n,,\n",
    "title": "Open bugs\n\n" + CLEAN,
    "padded title": "Open bugs,,\n,,\n" + CLEAN,
    "title with commas": "Bugs, May, all teams\n" + written(delimiter=";"),
    "title of two cells": "Exported,2025-01-31\nBy,the tracker\n" + CLEAN,
    "separator hint": "sep=;\n" + written(delimiter=";"),
    "trailing separators": written((*row, "") for row in (HEADER, *ROWS)),
    "trailing separators under the header": "id,text,label\n" + written((*r, "") for r in ROWS),
    "joined files": written([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, form):
    table = read(SAVED[form])
    assert (table.columns, table.rows()) == (HEADER, ROWS)


@given(
    st.lists(st.tuples(st.text('ab ,;\t"\né\\'), st.sampled_from("xy")), max_size=8),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_wrote_comes_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("csv") / "upload"
    path.write_bytes(written([("text", "label"), *rows], delimiter=separator).encode())
    assert read_table(path).fill_null("").rows() == rows


def test_cells_of_a_megabyte_are_whole(read):
    long = 'many "words",\n' * 80_000
    rows = [("1", long, "a"), ("2", "short", "b"), ("3", long, "b")]
    assert read(written([HEADER, *rows])).rows() == rows


def test_another_encoding_must_be_named_even_if_it_shows_late(read):
    content = ("text,label\n" + "plain,a\n" * 100_000 + "café,b\n").encode("cp1252")
    with pytest.raises(InputError, match="--encoding"):
        read(content)
    assert read(content, encoding="cp1252").row(-1) == ("café", "b")


def test_utf16_without_a_bom_is_not_read_as_utf8(read):
    with pytest.raises(InputError, match="--encoding"):
        read("text,label\nx,y\n".encode("utf-16-le"))
    assert read(CLEAN.encode("utf-16-le"), encoding="utf-16-le").rows() == ROWS


@pytest.mark.parametrize("encoding", ["klingon", "zlib", "a\0"])
def test_an_unknown_encoding_is_refused(read, encoding):
    with pytest.raises(InputError, match="no encoding"):
        read(CLEAN, encoding=encoding)


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize(
    "texts", [['a 5" disk', "none", 'a 3" disk'], ['"Hi" he said', '"open', "shut"]]
)
def test_quotes_in_a_file_without_quoting_are_text(read, separator, texts):
    content = "".join(f"{text}{separator}x\n" for text in ["text", *texts])
    assert read(content)["text"].to_list() == texts


def test_a_stray_pair_of_quotes_does_not_swallow_the_rows_of_a_tsv(read):
    assert read('label\ttext\na\t"one\nb\ttwo\na\tthree"\n').height == 3


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,one, two,b", "Line 3 has 4 cells"),
        ('2,"never, closed,b', "line 3 does not end"),
        ('2,"a, \\"b\\" c",b', "line 3 does not end"),
    ],
)
def test_a_broken_row_is_refused_by_its_line(read, row, cause):
    with pytest.raises(InputError, match=cause):
        read(f"id,text,label\n1,fine,a\n{row}\n3,fine,a\n")


def test_typed_spaces_after_commas_are_no_part_of_a_cell(read):
    assert read('id, text, label\n1, "a, b", x\n').to_dicts() == [
        {"id": "1", "text": "a, b", "label": "x"}
    ]


def test_one_column_keeps_its_commas_and_its_empty_texts(read):
    assert read("text\nHello, you\nWell, no\n")["text"].to_list() == ["Hello, you", "Well, no"]
    assert read('text\n"a, b"\n""\n\nc\n')["text"].to_list() == ["a, b", None, "c"]


def test_an_unnamed_index_does_not_hide_the_header(read):
    assert read(",text\n0,a b\n1,c d\n").columns == ["1", "text"]
    table = read(",Inhalt,Art\nA,eins,security\nB,zwei,security\n")
    assert (table.columns, table.height) == (["1", "Inhalt", "Art"], 2)


def test_without_a_header_columns_are_numbered_and_every_row_is_data(read):
    table = read("only a text\n" + "some words;1\n" * 9, header=False)
    assert (table.columns, table.height) == (["1", "2"], 10)


def test_a_header_alone_is_a_table_without_rows(read):
    assert read("text,label").shape == (0, 2)


def test_a_repeated_name_means_all_its_columns(read):
    table = read("Summary,Comment,Comment,comment \na,one,,three\nb,,,\n")
    assert text_of(table, " COMMENT").to_list() == ["one\n\nthree", ""]


def test_a_letter_is_one_text_and_no_table(read):
    letter = "Dear all,\n\nThe roof leaks, again, over the stairs.\nPlease send someone.\n"
    assert read(letter, "letter.txt").rows() == [("letter.txt", letter)]
