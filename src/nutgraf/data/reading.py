"""The one reader of every command."""

import csv
import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from .formats import FilePath, format_of, is_gzipped

Row = dict[str, Any]
csv.field_size_limit(2**31 - 1)  # a long text is refused by its row, later


class Table:
    """The rows of a JSON Lines or CSV file, read as a stream each time they are asked for.

    Opening it reads the file once, so a damaged file is refused before any work is done.
    """

    def __init__(self, path: FilePath, encoding: str | None = None) -> None:
        self.path, self.encoding = path, encoding or "utf-8"
        self.size = 0
        names: Row = {}
        for row in self:
            self.size += 1
            names |= row
        self.columns = list(names)
        if not self.size:
            raise ValueError(f"{path} has no rows")

    def __iter__(self) -> Iterator[Row]:
        parse = _csv_rows if format_of(self.path) == "csv" else _json_rows
        encoding = "utf-8-sig" if self.encoding.lower().replace("-", "") == "utf8" else self.encoding
        try:
            with (gzip.open if is_gzipped(self.path) else open)(self.path, "rt", encoding=encoding, newline="") as file:
                yield from parse(file)
        except UnicodeError:
            raise ValueError(f"{self.path} is not {self.encoding} text: name its encoding with --encoding") from None
        except (ValueError, LookupError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{self.path}: {error}") from None


def _json_rows(lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                row = json.loads(line, strict=False)
            except json.JSONDecodeError as error:
                raise ValueError(f"line {number} is not valid JSON ({error.msg})") from None
            if not isinstance(row, dict):
                raise ValueError(f"line {number} is not a JSON object")
            yield row


def _csv_rows(lines: Iterable[str]) -> Iterator[Row]:
    reader = csv.reader(lines, strict=True)
    try:
        header = next((cells for cells in reader if any(cells)), [])
        while header and not header[-1]:
            header.pop()
        if repeated := [name for name, count in Counter(header).items() if count > 1]:
            raise ValueError(f"more than one column is named {repeated[0]!r}")
        for cells in reader if len(header) == 1 else filter(None, reader):  # an empty text, or else a blank line
            if any(cells[len(header) :]):
                raise ValueError(f"line {reader.line_num} has {len(cells)} cells, but the header has {len(header)}")
            yield dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} is not valid CSV ({error})") from None
