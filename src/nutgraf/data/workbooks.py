"""Excel's files."""

import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from io import StringIO
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import Any, BinaryIO

from .cells import as_text
from .headers import HEADER_LINES, filled, named_header

Sheets = dict[str, list[list[Any]]]
_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_EXACT_DIGITS = 15
_SURROGATE = re.compile("[\ud800-\udfff]")
_TIME_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}


def read_sheet(file: BinaryIO, is_xlsx: bool, chosen: str | None, names: Collection[str]) -> list[list[Any]]:
    """The cells of the chosen sheet, or else of the one that has a text column."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            sheets = _xlsx_sheets(file) if is_xlsx else _xls_sheets(file)
    except Exception as error:  # both libraries raise whatever a damaged part leads to
        raise ValueError(f"it is damaged, locked with a password, or not a workbook ({error})") from None
    if chosen:
        found = [name for name in sheets if name.casefold() == chosen.casefold()]
    else:
        heads = {name: list(islice(filter(filled, lines), HEADER_LINES)) for name, lines in sheets.items()}
        found = [name for name, head in heads.items() if named_header(head, names) not in (None, len(head) - 1)]
        found = found or [name for name in heads if heads[name]][:1] or list(sheets)[:1]
    if len(found) != 1:
        raise ValueError(f"choose one of its sheets by adding #NAME to its path: {', '.join(found or sheets)}")
    return sheets[found[0]]


def _xlsx_sheets(file: BinaryIO) -> Sheets:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def lines(sheet: Any) -> Iterator[Any]:
        sheet.reset_dimensions()  # some programs record them wrongly
        return sheet.iter_rows()

    sheets: Sheets = {}
    for sheet in load_workbook(file, read_only=True).worksheets:
        cells, formulas = sheets.setdefault(sheet.title, []), []
        for line in lines(sheet):
            formulas += [(len(cells), index) for index, cell in enumerate(line) if cell.data_type == "f"]
            cells.append([unescape(c.value) if c.data_type == "s" else _shown(c.value, c.number_format) for c in line])
        if formulas:  # each stands for its saved result. Without one, it is most likely a text that began with `=`.
            results = list(lines(load_workbook(file, read_only=True, data_only=True)[sheet.title]))
            for row, index in formulas:
                result = results[row][index]
                if result.value is not None or result.data_type == "str":
                    cells[row][index] = _shown(result.value, result.number_format)
    return sheets


def _xls_sheets(file: BinaryIO) -> Sheets:
    import xlrd

    book = xlrd.open_workbook(file_contents=file.read(), formatting_info=True, logfile=StringIO())

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment if cell.value >= 1 else moment.time()
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            number = int(cell.value) if cell.value.is_integer() else cell.value
            return _shown(number, book.format_map[book.xf_list[cell.xf_index].format_key].format_str)
        convert = {
            xlrd.XL_CELL_TEXT: str,
            xlrd.XL_CELL_BOOLEAN: bool,
            xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
        }
        return convert[cell.ctype](cell.value) if cell.ctype in convert else None

    return {sheet.name: [list(map(value, line)) for line in sheet.get_rows()] for sheet in book.sheets()}


def _shown(value: Any, number_format: str | None) -> Any:
    """A number that the sheet pads with zeros is an id, and a day that it shows without a time is a date."""
    if type(value) is int and re.fullmatch("00+", number_format or ""):
        return str(value).zfill(len(number_format or ""))
    if isinstance(value, datetime) and value.time() == time() and "h" not in (number_format or "h").lower():
        return value.date()
    return value


def check_fits(lines: Iterable[Sequence[Any]]) -> None:
    """`lines` start with the header."""
    for number, line in enumerate(lines):
        if number == _MAX_ROWS or len(line) > _MAX_COLUMNS:
            raise ValueError(f"xlsx holds {_MAX_ROWS - 1:,} rows and {_MAX_COLUMNS:,} columns: write .csv or .jsonl")
        for index, text in enumerate(map(as_text, line), 1):
            if _SURROGATE.search(text):
                problem = "half of a character"
            elif 2 * len(text) > _MAX_CELL_CHARACTERS and len(text.encode("utf-16-le")) > 2 * _MAX_CELL_CHARACTERS:
                problem = f"over {_MAX_CELL_CHARACTERS:,} characters"
            else:
                continue
            raise ValueError(
                f"row {number}, column {index} has {problem}, which xlsx cannot hold: write .jsonl or .csv"
            )


def write_xlsx(path: Path, lines: Iterable[Sequence[Any]]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    sheet = book.add_worksheet()
    formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _TIME_FORMATS.items()}
    for row, line in enumerate(lines):
        for column, value in enumerate(line):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif _is_exact_number(value):
                sheet.write_number(row, column, value)
            elif _is_excel_time(value):
                sheet.write_datetime(row, column, value, next(f for k, f in formats.items() if isinstance(value, k)))
            elif (text := as_text(value)).startswith("<r>") and text.endswith("</r>"):
                sheet.write_rich_string(row, column, text[0], text[1], text[2:])  # or it would pass for markup
            elif text:
                sheet.write_string(row, column, text)
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None


def _is_exact_number(value: Any) -> bool:
    return abs(value) < 10**_EXACT_DIGITS if isinstance(value, int) else isinstance(value, float) and isfinite(value)


def _is_excel_time(value: Any) -> bool:
    """Excel has no time zones, and its calendar starts in 1900."""
    is_time = isinstance(value, tuple(_TIME_FORMATS))
    return is_time and getattr(value, "tzinfo", None) is None and getattr(value, "year", 2000) > 1900
