"""The one reader of every command."""

import codecs
import gzip
import logging
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from os import fspath
from typing import Any, TextIO

from .delimited import find_dialect, split_lines
from .formats import STANDARD_INPUT, SUFFIXES, BadRow, FilePath, Row, format_of
from .headers import Grid, is_blank, known_names
from .json_rows import json_rows
from .sources import Source, is_data_set, load_data_set, split_part
from .workbooks import read_sheet

logger = logging.getLogger(__name__)

_SIGNATURES = {b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xls", b"PAR1": "parquet"}


class Table:
    """The rows of a file or a data set (docs/files.md), read as a stream each time they are asked for.

    Opening it reads it once, so a damaged file is refused before any work is done.

    Args:
        columns: names that the user chose, which help to find the header.
        split: the one to take from a data set that has several.
    """

    def __init__(
        self, path: FilePath, encoding: str | None = None, columns: Iterable[str | None] = (), split: str = "train"
    ) -> None:
        self.path, self._part = split_part(fspath(path))
        self.name = "standard input" if self.path == STANDARD_INPUT else fspath(path)
        self.encoding, self._names = encoding, known_names(columns)
        self.headers: dict[str, Any] = {}  # each column's own, where that is blank or repeated
        self._title_lines = 0
        self.schema: Any = None  # Arrow's, where the source has one
        with self._errors_named():
            self._open(split)
        self._survey()
        if self._title_lines:
            logger.info("%s: skipped %d title line(s) above the header", self.name, self._title_lines)

    def __iter__(self) -> Iterator[Row]:
        with self._errors_named():
            for row in self._rows():
                for name in self._unused:
                    row.pop(name, None)
                yield row

    def _open(self, split: str) -> None:
        self._unused: list[str] = []
        self._rows: Callable[[], Iterator[Row]]
        if is_data_set(self.path):
            data = load_data_set(self.path, self._part, split)
            self.schema = data.data.schema.remove_metadata()
            self._rows = lambda: (row for batch in data.with_format("arrow").iter(4096) for row in batch.to_pylist())
            return
        self._source, named = Source(self.path), format_of(self.path)
        kind = _SIGNATURES.get(self._source.head[:4])
        if kind == "parquet":
            self._rows = self._parquet_rows
        elif kind:
            with self._source.open() as file:
                self._rows = partial(self._grid_rows, read_sheet(file, kind == "xlsx", self._part, self._names), True)
        elif named in ("xlsx", "parquet") or (named == "xls" and b"<" in self._source.head[:9]):
            raise ValueError(f"it is empty, damaged or not really {named}: save it again as xlsx or CSV")
        elif not named and self._source.path.suffix not in ("", ".gz"):
            raise ValueError(f"its name must end in one of {', '.join(SUFFIXES)}, with or without .gz")
        else:
            self.encoding = self.encoding or self._source.encoding()
            if not self.encoding.lower().startswith(("utf", "ascii")):
                logger.info("%s: reading it as %s", self.name, self.encoding)
            self._choose_text_format(named)

    def _choose_text_format(self, named: str | None) -> None:
        with self._text() as file:
            opening = "".join(file.read(4096).split())
        if named in ("json", "jsonl") or (named in (None, "txt") and opening.startswith(('{"', "[{", '["'))):
            self._rows = partial(json_rows, self._text, named == "jsonl", self._names)
        elif dialect := find_dialect(
            self._text, self._names, named in (None, "txt"), self._source.head.startswith(codecs.BOM_UTF8)
        ):
            self._rows = partial(self._delimited_rows, dialect)
        else:
            self._rows = self._text_lines

    def _text(self) -> TextIO:
        encoding = codecs.lookup(self.encoding or "").name
        return TextIOWrapper(
            self._source.open(), "utf-8-sig" if encoding in ("utf-8", "ascii") else encoding, newline=""
        )

    def _text_lines(self) -> Iterator[Row]:
        with self._text() as file:
            yield from ({"text": line.rstrip("\r\n")} for line in file if not line.isspace())

    def _delimited_rows(self, dialect: dict[str, Any]) -> Iterator[Row]:
        with self._text() as file:
            yield from self._grid_rows(split_lines(file, dialect), False)

    def _grid_rows(self, lines: Iterable[Any], may_widen: bool) -> Iterator[Row]:
        grid = Grid(lines, self._names, may_widen)
        self._title_lines = grid.title_lines
        yield from grid
        self.headers = {name: header for name, header in grid.headers.items() if name != header}

    def _parquet_rows(self) -> Iterator[Row]:
        from .parquet import parquet_rows, parquet_schema

        with self._source.open() as file:
            self.schema = parquet_schema(file)
            yield from parquet_rows(file)

    def _survey(self) -> None:
        """Counts the rows and lists the columns, without those that have neither a header nor a value."""
        self.size, problems = 0, []
        values: Row = {}
        for row in self:
            self.size += 1
            if isinstance(row, BadRow):
                problems.append(row.problem)
            for name, value in row.items():
                if is_blank(values.get(name)):
                    values[name] = value
        if self.size == len(problems):
            raise ValueError(f"{self.name} has no {f'readable rows: {problems[0]}' if problems else 'rows'}")
        self._unused = [
            name for name, header in self.headers.items() if is_blank(header) and is_blank(values.get(name))
        ]
        self.columns = [name for name in values if name not in self._unused]

    @contextmanager
    def _errors_named(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise ValueError(f"{self.name} is not {self.encoding} text: name its encoding with --encoding") from None
        except (ValueError, LookupError, OverflowError, EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"{self.name}: {error}") from None
