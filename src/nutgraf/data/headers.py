"""Finds the header of a grid of cells, and turns the lines below it into rows."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median
from typing import Any

from .formats import BadRow, Row

# The first name of each wins over the others.
USUAL_NAMES = {
    "text": """
        text review reviewtext reviewbody reviewcontent reviewstext reviews content body comment comments feedback
        complaint message 留言详情 留言内容 投诉件内容 投诉内容 诉求内容 评论内容 评价内容 内容 正文
    """.split(),  # noqa: SIM905
    "summary": """
        summary title reviewtitle reviewstitle reviewsummary reviewheadline headline subject 留言主题 标题 主题 摘要
    """.split(),  # noqa: SIM905
}
HEADER_LINES = 30  # where a header is looked for
Line = Sequence[Any]
_YEAR = re.compile(r"(?:19|20)\d\d")


def plain_name(name: Any) -> str:
    """What the spellings of a column's name share."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", str(name)[:200]).casefold()))


def known_names(chosen: Iterable[str | None]) -> set[str]:
    return {*chain(*USUAL_NAMES.values()), *(plain_name(name) for name in chosen if name)} - {""}


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and (not cell or cell.isspace()))


def filled(line: Line) -> int:
    return sum(not is_blank(cell) for cell in line)


def named_header(lines: Sequence[Line], names: Collection[str]) -> int | None:
    """The first line with a known name that is neither a title, such as "Reviews", nor data. No line is blank."""
    widths = [max((n for n, cell in enumerate(line, 1) if not is_blank(cell)), default=0) for line in lines]
    hits = [sum(plain_name(cell) in names for cell in line) for line in lines]
    is_dated = [any(_YEAR.search(str(cell)[:200]) for cell in line) for line in lines]
    named = [index for index, count in enumerate(hits) if count]

    def is_title(index: int) -> bool:
        later = [other for other in named if other > index]
        if any(widths[other] > widths[index] for other in later):
            return widths[index] == 1 or widths[index] < median(widths[index + 1 :])
        opens_with_name = plain_name(lines[index][0]) in names
        return opens_with_name and is_dated[index] and any(not is_dated[other] for other in later)

    def is_data(index: int) -> bool:
        above = (other for other in range(index) if not (hits[other] or is_dated[other]))
        is_all_names = hits[index] == filled(lines[index]) > 1
        return not is_all_names and any(widths[other] >= max(2, widths[index]) for other in above)

    return next((index for index in named if not is_title(index) and not is_data(index)), None)


class Grid:
    """The rows under a header. `headers` gives each column's own header, which may be blank or repeated."""

    def __init__(self, lines: Iterable[Line | BadRow], names: Collection[str], may_widen: bool) -> None:
        self._lines = (line for line in lines if isinstance(line, BadRow) or not all(map(is_blank, line)))
        first = list(islice(self._lines, HEADER_LINES))
        cells = [[None] if isinstance(line, BadRow) else line for line in first]
        start = named_header(cells, names)
        if start is None:
            start = next((index for index, line in enumerate(cells) if filled(line) > 1), 0)
        self.headers: dict[str, Any] = {}
        for header in cells[start] if cells else ():
            self._add_column(header)
        self.title_lines = start
        self._first, self._may_widen = first[start + 1 :], may_widen

    def _add_column(self, header: Any) -> None:
        number = len(self.headers) + 1
        key = f"column {number}" if is_blank(header) else str(header)
        while key in self.headers:
            key = f"{key} ({number})"
        self.headers[key] = header

    def __iter__(self) -> Iterator[Row]:
        keys = list(self.headers)
        width, blank = len(keys), None if self._may_widen else ""
        for line in chain(self._first, self._lines):
            if isinstance(line, BadRow):
                yield line
            elif len(line) <= width or not filled(line[width:]):
                yield dict(zip(keys[:width], chain(line, [blank] * (width - len(line))), strict=False))
            else:
                while len(self.headers) < len(line):
                    self._add_column(None)
                keys = list(self.headers)
                row = dict(zip(keys, line, strict=False))
                # In a text file, an extra cell means that a separator went unquoted and the columns have shifted.
                yield row if self._may_widen else BadRow(row, f"it has {len(line)} cells, and the header {width}")
