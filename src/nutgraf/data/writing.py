"""The one writer of every command."""

import csv
import gzip
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from types import MappingProxyType
from typing import Any, TextIO

from .cells import as_json, as_text
from .formats import FilePath, Row, format_of, is_gzipped
from .reading import Table
from .workbooks import check_fits, write_xlsx

_FORMULA = re.compile(r"[\t\r]*[=+\-@]")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_TEXT_FORMATS, _BINARY_SUFFIXES = ("csv", "tsv", "jsonl", "json", "txt"), (".xlsx", ".parquet")


def output_format(path: FilePath) -> str:
    if format_of(path) not in _TEXT_FORMATS and Path(path).suffix.lower() not in _BINARY_SUFFIXES:
        names = ", ".join(f".{name}" for name in _TEXT_FORMATS)
        raise ValueError(f"{path}: an output's name must end in .xlsx, .parquet or, with or without .gz, {names}")
    return str(format_of(path))


def renamed(row: Row, new_names: Mapping[str, str]) -> Row:
    return {new_names.get(name, name): cell for name, cell in row.items()} if new_names else row


def write_rows(
    path: FilePath,
    columns: Sequence[str],
    rows: Iterable[Row],
    like: Table | None = None,
    new_names: Mapping[str, str] = MappingProxyType({}),
    numbers: Sequence[str] = (),
) -> None:
    """Writes a stream of rows in the format that the file's name stands for.

    `like` is the table that the rows extend. It gives the headers and the types, and is checked before any row is
    asked for. `new_names` are those that its columns have in the rows. `numbers` are added columns that are not text.
    """
    kind, headers = output_format(path), [like.headers.get(name, name) if like else name for name in columns]

    def lines(rows: Iterable[Row]) -> Iterator[Sequence[Any]]:
        return chain([headers], ([row.get(name) for name in columns] for row in rows))

    if kind in ("xlsx", "parquet") and like is None:
        rows = list(rows)
    if kind == "xlsx":
        check_fits(lines(renamed(row, new_names) for row in like or rows))
        write_xlsx(Path(path), lines(rows))
    elif kind == "parquet":
        from .parquet import infer_schema, write_parquet

        schema = (like and like.schema) or infer_schema(like.columns if like else columns, like or rows)
        write_parquet(Path(path), columns, rows, schema, new_names, numbers)
    elif kind in ("json", "jsonl"):
        with _opened(path, "utf-8") as file:
            file.writelines(_json_array(rows) if kind == "json" else (as_json(row) + "\n" for row in rows))
    else:
        with _opened(path, "utf-8-sig") as file:  # Excel needs the byte-order mark to read UTF-8
            writer = csv.writer(file, delimiter="," if kind == "csv" else "\t")
            writer.writerows(map(_csv_cell, line) for line in lines(rows))


def _opened(path: FilePath, encoding: str) -> TextIO:
    """Half an emoji, which JSON can hold, goes out as its escape."""
    opener: Any = gzip.open if is_gzipped(path) else open
    return opener(path, "wt", encoding=encoding, errors="backslashreplace", newline="")


def _json_array(rows: Iterable[Row]) -> Iterator[str]:
    yield "["
    yield from (("," if index else "") + "\n" + as_json(row) for index, row in enumerate(rows))
    yield "\n]\n"


def _csv_cell(value: Any) -> str:
    text = as_text(value)
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
