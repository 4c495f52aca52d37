"""CSV and its kin."""

import csv
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from io import StringIO
from itertools import islice
from typing import Any, TextIO

from .formats import BadRow
from .headers import HEADER_LINES, filled, named_header

OpenText = Callable[[], AbstractContextManager[TextIO]]
_SEPARATORS = ",\t;|"
_SAMPLE_CHARACTERS = 200_000
csv.field_size_limit(2**31 - 1)  # a long text is refused by its row, later


def find_dialect(
    open_text: OpenText, names: Collection[str], needs_header: bool, has_bom: bool
) -> dict[str, Any] | None:
    """Arguments for `csv.reader`: the separator that gives a header with a known name, and rows as wide as it."""
    with open_text() as file:
        sample = file.read(_SAMPLE_CHARACTERS)

    def fit(separator: str) -> tuple[bool, bool, int, float]:
        reader = csv.reader(StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        lines = list(islice(filter(filled, reader), HEADER_LINES)) or [[]]
        start = named_header(lines, names)
        header, *rows = lines[start or 0 :]
        share = sum(len(row) == len(header) for row in rows) / len(rows) if rows else 1
        is_named = start is not None and (not needs_header or (share > 0.5 and (len(header) > 1 or start == 0)))
        return is_named, len(header) > 1 and share > 0.5, len(header) if is_named else 0, share

    separator = max(_SEPARATORS, key=fit)
    if needs_header and not fit(separator)[0]:
        return None
    header = next((line for line in sample.splitlines() if separator in line), "")
    dialect = {
        "delimiter": separator,
        "strict": True,
        "skipinitialspace": 0 < header.count(separator + " ") == header.count(separator),
    }
    return {"delimiter": separator, "quoting": csv.QUOTE_NONE} if _is_unquoted(open_text, dialect, has_bom) else dialect


def _is_unquoted(open_text: OpenText, dialect: dict[str, Any], has_bom: bool) -> bool:
    """Many programs write TSV with no quoting. Then every line is a row, and a quote is part of its text."""
    if dialect["delimiter"] != "\t":
        return False
    with open_text() as file:
        counts = {line.count("\t") for line in file if not line.isspace()}
    if len(counts) > 1 or counts == {0}:
        return False
    with open_text() as file, suppress(csv.Error):
        reader = csv.reader(file, **dialect)
        # Stray quotes can pair up across lines. But what writes a byte-order mark, as Excel does, quotes properly.
        return sum(1 for _ in reader) != reader.line_num and not has_bom
    return True


def split_lines(lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[list[str] | BadRow]:
    latest, start = "", 0

    def remembered() -> Iterator[str]:
        nonlocal latest
        for latest in lines:  # noqa: UP028
            yield latest

    reader = csv.reader(remembered(), **dialect)
    while True:
        start = reader.line_num + 1
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num > start or "end of data" in str(error):  # no telling which rows it swallowed
                raise ValueError(f"the quote that opens in line {start} is not closed properly ({error})") from None
            yield BadRow.of_line(latest, f"line {start} has a stray quote")
