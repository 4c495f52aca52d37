import csv
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nutgraf.data.pairs import Pair, read_pairs
from nutgraf.data.reading import Table
from nutgraf.data.staging import staged_file, write_rows

CELLS = st.text(max_size=12).filter(lambda cell: not cell.lstrip("\t\r").startswith(("=", "+", "-", "@", "\ufeff")))


@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl", "ROWS.CSV.GZ", "rows.jsonl.gz"])
@given(data=st.data())
def test_any_table_survives_a_write_and_a_read(tmp_path_factory, name, data):
    columns = data.draw(st.lists(CELLS.filter(bool), min_size=1, max_size=3, unique=True))
    records = data.draw(st.lists(st.tuples(*[CELLS] * len(columns)), min_size=1, max_size=4))
    rows = [dict(zip(columns, cells, strict=True)) for cells in records]
    path = tmp_path_factory.getbasetemp() / name
    write_rows(path, columns, rows)
    table = Table(path)
    assert (table.columns, list(table)) == (columns, rows)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ('text,summary\n"café, good\nvery",fine\n'.encode(), None),
        ('\ufeffReview Text,Title,,\r\n\r\n"café, good\nvery",fine,,\r\n,\r\n'.encode(), None),
        ('text,summary\n"café, good\nvery",fine'.encode("cp1252"), "cp1252"),
    ],
)
def test_csv_as_people_save_it(tmp_path, content, encoding):
    (tmp_path / "rows.csv").write_bytes(content)
    assert read_pairs([tmp_path / "rows.csv"], encoding=encoding) == [Pair("café, good\nvery", "fine")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "no rows"),
        ("a.csv", b"text,summary\n,x\n<br>,y\n", "no usable rows"),
        ("a.csv", b"id,words\n1,x\n", "no column 'text'.*'id', 'words'"),
        ("a.csv", b"review,content,title\nx,y,z\n", "several possible text columns"),
        ("a.csv", b"text,text\nx,y\n", "more than one column"),
        ("a.csv", b"text,summary\nx,y,z\n", "line 2 has 3 cells"),
        ("a.csv", b'text,summary\n"x,y\nz,w\n', "not valid CSV"),
        ("a.csv", "text,summary\né,x".encode("cp1252"), "--encoding"),
        ("a.jsonl", b'{"text": "x"}\n{"text": \n', "line 2 is not valid JSON"),
        ("a.jsonl", b"[1]\n", "line 1 is not a JSON object"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "x"}\n')[:-9], "ended before"),
        ("a.docx", b"x", "must end in"),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        read_pairs([tmp_path / name])


def test_a_one_column_csv_keeps_its_empty_rows(tmp_path):
    (tmp_path / "a.csv").write_text("text\ngood\n\nbad\n")
    assert [row["text"] for row in Table(tmp_path / "a.csv")] == ["good", "", "bad"]


def test_text_never_becomes_a_formula(tmp_path):
    cells = ["=1+1", "@a", "-bad", "+1 star", "-3.5", "007"]
    write_rows(tmp_path / "a.csv", ["=x"], [{"=x": cell} for cell in cells])
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert [cell for [cell] in csv.reader(file)] == ["'=x", "'=1+1", "'@a", "'-bad", "'+1 star", "-3.5", "007"]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), staged_file(tmp_path / "a.csv", overwrite=True) as staged:
        staged.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv", "old")]
