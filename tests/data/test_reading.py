import csv
import gzip
import io
import json
import sys
from datetime import date

import datasets
import openpyxl
import pytest
import xlwt

from nutgraf.data.columns import find_column, text_of
from nutgraf.data.formats import BadRow
from nutgraf.data.pairs import Pair, Sieve, read_pairs, read_texts
from nutgraf.data.reading import Table

ENGLISH = [
    Pair('The café’s "best" blend, so good\nand cheap; really', "Très bon"),
    Pair("Bad lid – it leaks.", "Leaks"),
]
CHINESE = [Pair("幸福路的路灯坏了，请尽快维修。\n谢谢", "路灯损坏"), Pair("小区的电梯经常停运", "电梯故障")]


def delimited(lines, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(lines)
    return text.getvalue()


def save_workbook(path, **sheets):
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        for name, lines in sheets.items():
            sheet = book.add_sheet(name)
            for row, line in enumerate(lines):
                for column, cell in enumerate(line):
                    sheet.write(row, column, cell)
    else:
        book = openpyxl.Workbook(write_only=True)
        for name, lines in sheets.items():
            sheet = book.create_sheet(name)
            for line in lines:
                sheet.append(list(line))
    book.save(path)
    return path


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("pairs", "encoding"),
    [
        *((ENGLISH, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *((CHINESE, encoding) for encoding in ("utf-8", "utf-16", "gb18030")),
    ],
)
def test_any_separator_and_encoding(tmp_path, pairs, encoding, separator):
    header = ["Review Text", "TITLE"] if pairs is ENGLISH else ["留言详情", "留言主题"]
    (tmp_path / "A.CSV").write_bytes(delimited([header, *pairs], delimiter=separator).encode(encoding))
    assert read_pairs([tmp_path / "A.CSV"]) == pairs


def test_the_first_accent_may_lie_far_in(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"text\n" + b"plain words\n" * 200_000 + "It’s a café\n".encode("cp1252"))
    assert read_texts(tmp_path / "a.csv")[-1] == "It’s a café"


def test_a_named_encoding_is_obeyed(tmp_path):
    (tmp_path / "a.csv").write_bytes("text\n路燈壞了".encode("big5"))
    assert read_texts(tmp_path / "a.csv", encoding="big5") == ["路燈壞了"]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.xls"])
def test_titles_blank_rows_and_odd_headers_change_nothing(tmp_path, name):
    lines = [["Reviews"], ["Exported", "today"], [], ["id", "", "id", " Review ", "title"], []]
    lines += [line for pair in ENGLISH for line in (["007", "x", "y", *pair], ["", " "])]
    if name == "a.csv":
        (tmp_path / name).write_bytes(delimited(lines).encode())
    else:
        save_workbook(tmp_path / name, Notes=[["Read me"]], Data=lines)
    assert read_pairs([tmp_path / name]) == ENGLISH
    assert [list(row.values())[:3] for row in Table(tmp_path / name)] == [["007", "x", "y"]] * 2


@pytest.mark.parametrize("title", ["Reviews, March 2024", "导出时间,2024-01-01", "Made by,Shop,on,2024", "Comments"])
def test_a_title_is_not_taken_for_the_header(tmp_path, title):
    (tmp_path / "a.csv").write_text(f"{title}\nname,text\nJo,one\nReview,two\n", encoding="utf-8")
    assert read_texts(tmp_path / "a.csv") == ["one", "two"]


def test_data_is_not_taken_for_the_header(tmp_path):
    (tmp_path / "a.txt").write_text("one\nComments?\ntwo\n")
    (tmp_path / "a.csv").write_text("id,type,via,details\n1,Praise,Mail,one\n2,Complaint,Message,two\n")
    assert Table(tmp_path / "a.txt").size == 3 and Table(tmp_path / "a.csv").columns == ["id", "type", "via", "details"]


def test_two_sheets_of_texts_need_a_choice(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", March=[["text"], ["one"]], April=[["text"], ["two"]])
    with pytest.raises(ValueError, match="#NAME.*March, April"):
        Table(path)
    assert read_texts(f"{path}#april") == ["two"]


def test_a_workbooks_cells_are_read_as_it_shows_them(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["text", "id", "day"])
    book.active.append(["=) nice", 42, date(2024, 3, 1)])
    book.active["B2"].number_format = "00000"
    book.save(tmp_path / "a.xlsx")
    assert list(Table(tmp_path / "a.xlsx")) == [{"text": "=) nice", "id": "00042", "day": date(2024, 3, 1)}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '[{"text": "one"}, {"text": "two, too"}]'),
        ("a.json", '{"count": 2, "reviews": [{"text": "one"}, {"text": "two, too"}]}'),
        ("a.json", '{"message": "ok", "data": {"list": [{"text": "one"}, {"text": "two, too"}]}}'),
        ("a.json", '{"message": "ok", "data": ["one", "two, too"]}'),
        ("a.json", '{"text": {"0": "one", "1": "two, too"}}'),
        ("a.json", '{"text": "one"}\n{"text": "two, too"}\n'),
        ("a.jsonl", '\ufeff{"text": "one"},\r\n\r\n{"text": "two, too"}'),
        ("a.txt", "one\n\ntwo, too\n"),
        ("a.csv", 'text\none\n\n"two, too"\n'),
        ("a.tsv", "id\ttext\n1\tone\n2\ttwo, too\n"),
    ],
)
@pytest.mark.parametrize("source", ["file", "gzip", "pipe"])
def test_other_formats(tmp_path, monkeypatch, name, content, source):
    path = tmp_path / (f"{name}.gz" if source == "gzip" else name)
    path.write_bytes(gzip.compress(content.encode()) if source == "gzip" else content.encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert read_texts("-" if source == "pipe" else path) == ["one", "two, too"]


def test_a_tsv_without_quoting_keeps_its_quotes(tmp_path):
    (tmp_path / "a.tsv").write_text('id\ttext\n1\t"Great" it says\n2\t"never closed\n3\tfine\n')
    assert read_texts(tmp_path / "a.tsv") == ['"Great" it says', '"never closed', "fine"]


def test_a_saved_data_set_and_its_splits(tmp_path):
    splits = {name: datasets.Dataset.from_dict({"text": [name], "summary": ["x"]}) for name in ("train", "test")}
    datasets.DatasetDict(splits).save_to_disk(tmp_path / "set")
    assert [read_texts(f"{tmp_path}/set{part}") for part in ("", "#test")] == [["train"], ["test"]]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.csv", "id,text\n1,one\n2,an unquoted, comma\n3,two\n", "3 cells"),
        ("a.csv", 'id,text\n1,one\n2,"a stray" quote\n3,two\n', "line 3 has a stray quote"),
        ("a.jsonl", '{"text": "one"}\n{"text": "cut of\n{"text": "two"}\n', "line 2 is not valid JSON"),
    ],
)
def test_one_bad_row_is_kept_and_named_and_spares_the_rest(tmp_path, caplog, name, content, problem):
    (tmp_path / name).write_text(content)
    bad = list(Table(tmp_path / name))[1]
    assert isinstance(bad, BadRow) and content.splitlines()[-2].endswith(list(bad.values())[-1])
    assert read_texts(tmp_path / name) == ["one", "two"] and "row 2" in caplog.text and problem in caplog.text


def test_a_text_past_the_limit_is_refused_by_itself(tmp_path):
    (tmp_path / "a.csv").write_text(f"text\n{'a' * 50_000}\n{'b' * 50_001}\n")
    table = Table(tmp_path / "a.csv")
    (first, no_problem), (second, problem) = (text_of(row, find_column(table, "text", None)) for row in table)
    assert (len(first), no_problem, second) == (50_000, None, "") and "limit is 50,000" in problem


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "no rows"),
        ("a.csv", b"text,summary\n,x\n<br>,y\n", "no usable rows"),
        ("a.csv", b"id,words\n1,x\n", "no column 'text'.*'id', 'words'"),
        ("a.csv", b"review,content,title\nx,y,z\n", "several possible text columns.*'review', 'content'"),
        ("a.csv", b"text,text\nx,y\n", "several possible text columns"),
        ("a.csv", b'text,summary\n"x,y\nz,w\n', "line 2 is not closed"),
        ("a.json", b'[{"text": "x"},', "not valid JSON"),
        ("a.jsonl", b"[1]\n", "not a JSON object"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "x"}\n')[:-9], "ended before"),
        ("a.xlsx", b"PK\x03\x04 cut", "damaged"),
        ("a.parquet", b"PAR1 cut", "Parquet"),
        ("a.docx", b"x", "must end in"),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        read_pairs([tmp_path / name])


def test_training_says_what_it_left_out_and_why(tmp_path, caplog):
    rows = [("Good lid", "Nice"), ("Bad lid", ""), ("good  LID", "nice"), ("Fine", "Five Stars"), ("Seen", "Before")]
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps(Pair(*row)._asdict()) for row in rows))
    assert read_pairs([tmp_path / "a.jsonl"], sieve=Sieve([Pair("seen", "x")])) == [rows[0]]
    assert [message.split("left out ")[1] for message in caplog.messages] == [
        "1 (row 2): an empty text or summary",
        "1 (row 3): a duplicate",
        "1 (row 4): a title that the shop generated",
        "1 (row 5): also in the validation file",
    ]
