import csv
from datetime import date
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from samples import write_jsonl

from nutgraf.data.reading import Table
from nutgraf.data.staging import staged_file
from nutgraf.data.writing import write_rows

TEXT = st.text(max_size=12) | st.lists(st.sampled_from([*'",;|\t\r\n é中', "_x000D_", "007", "<r>"])).map("".join)
CSV_TEXT = TEXT.filter(lambda cell: not cell.lstrip("\t\r").startswith(("=", "+", "-", "@")))
VALUES = TEXT | st.none() | st.booleans() | st.integers(-(10**15) + 1, 10**15 - 1)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, [CSV_TEXT]) for name in ("a.csv", "a.tsv", "A.CSV.GZ")),
        *((name, [VALUES | st.integers() | st.lists(VALUES, max_size=2)]) for name in ("a.json", "a.jsonl.gz")),
        ("a.xlsx", [(VALUES | st.dates(date(1901, 1, 1))).filter(lambda cell: cell != "")]),
        ("a.parquet", [TEXT | st.none(), st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False), st.dates()]),
    ],
)
@settings(max_examples=60)
@given(data=st.data())
def test_any_table_survives_a_write_and_a_read(tmp_path_factory, name, cells, data):
    others = data.draw(st.lists(CSV_TEXT.filter(lambda one: one.strip() and one != "text"), max_size=3, unique=True))
    kinds = {"text": CSV_TEXT.filter(str.strip)} | {other: data.draw(st.sampled_from(cells)) for other in others}
    rows = data.draw(st.lists(st.fixed_dictionaries(kinds), min_size=1, max_size=4))
    path = tmp_path_factory.getbasetemp() / name
    write_rows(path, list(kinds), rows)
    table = Table(path)
    assert (set(table.columns), list(table)) == (set(kinds), rows)


def test_text_never_becomes_a_formula(tmp_path):
    cells = ["=1+1", "@a", "-bad", "+1 star", "-3.5", "007"]
    for name in ("a.csv", "a.xlsx"):
        write_rows(tmp_path / name, ["=x"], [{"=x": cell} for cell in cells])
    with (tmp_path / "a.csv").open(encoding="utf-8") as file:
        written = [cell for [cell] in csv.reader(file)]
    assert written == ["\ufeff'=x", "'=1+1", "'@a", "'-bad", "'+1 star", "-3.5", "007"]
    stored = [(cell.data_type, cell.value) for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]]
    assert stored == [("s", cell) for cell in ["=x", *cells]]


def test_a_long_id_keeps_its_digits_in_a_workbook(tmp_path):
    write_rows(tmp_path / "a.xlsx", ["text", "id"], [{"text": "x", "id": 12345678901234567891}])
    assert [row["id"] for row in Table(tmp_path / "a.xlsx")] == ["12345678901234567891"]


def test_blank_and_repeated_headers_come_out_as_they_went_in(tmp_path):
    (tmp_path / "in.csv").write_text("id,,id,text\n1,2,3,good\n")
    table = Table(tmp_path / "in.csv")
    write_rows(tmp_path / "out.csv", table.columns, table, table)
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig") == (tmp_path / "in.csv").read_text()


def test_parquet_keeps_its_types(tmp_path):
    before = pa.table({"text": ["x"], "price": [Decimal("1.50")], "small": pa.array([1], pa.int8()), "tags": [["a"]]})
    parquet.write_table(before, tmp_path / "in.parquet")
    table = Table(tmp_path / "in.parquet")
    write_rows(tmp_path / "out.parquet", table.columns, table, table)
    assert parquet.read_table(tmp_path / "out.parquet").equals(before)


def test_a_cell_that_xlsx_cannot_hold_is_named_before_any_row_is_asked_for(tmp_path):
    table = Table(write_jsonl(tmp_path / "a.jsonl", [{"text": "x"}, {"text": "x" * 32_768}]))
    with pytest.raises(ValueError, match="row 2, column 1 has over 32,767"):
        write_rows(tmp_path / "a.xlsx", table.columns, map(pytest.fail, ["a row was asked for"]), table)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), staged_file(tmp_path / "a.csv", overwrite=True) as staged:
        staged.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv", "old")]
