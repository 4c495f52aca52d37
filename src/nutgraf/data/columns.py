"""Finds the text and summary columns of a table, and takes texts and pairs from them."""

import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..models.text import MAX_CHARACTERS, clean
from .formats import FilePath
from .reading import Table

logger = logging.getLogger(__name__)

# The first name of each wins over the others.
_USUAL_NAMES = {
    "text": "text review reviewtext reviewbody content body comment 留言详情 投诉件内容 内容",
    "summary": "summary title reviewtitle reviewheadline headline 留言主题 标题",
}


class Pair(NamedTuple):
    text: str
    summary: str


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def find_column(table: Table, role: str, chosen: str | None) -> str:
    """The column that the user chose for a role, `text` or `summary`, or else the one with a usual name."""
    if chosen in table.columns:
        return str(chosen)
    wanted = [_plain(chosen)] if chosen else _USUAL_NAMES[role].split()
    found = [name for name in table.columns if _plain(name) == wanted[0]]
    found = found or [name for name in table.columns if _plain(name) in wanted]
    if len(found) == 1:
        return found[0]
    problem = f"several possible {role} columns" if found else f"no column {chosen or role!r}"
    listed = ", ".join(f"{name!r:.60}" for name in table.columns[:30])
    raise ValueError(f"{table.path} has {problem}: choose one of {listed} with --{role}-column")


def cell_text(cell: Any) -> str:
    """A cell as text. A missing value is empty, and so is NaN, which is how pandas writes one."""
    if isinstance(cell, list | dict):
        raise ValueError(f"a text must be a string, not {cell!r:.60}")
    return "" if cell is None or cell != cell else str(cell)


def _is_usable(text: str) -> bool:
    return len(text) <= MAX_CHARACTERS and bool(clean(text).strip())


def _report_usable(path: FilePath, usable: int, rows: int, needs: str) -> None:
    reason = f"a row needs {needs} of at most {MAX_CHARACTERS:,} characters"
    if not usable:
        raise ValueError(f"{path} has no usable rows: {reason}")
    if usable < rows:
        logger.warning("%s: left out %d of %d rows: %s", path, rows - usable, rows, reason)


def read_texts(path: FilePath, text_column: str | None = None, encoding: str | None = None) -> list[str]:
    table = Table(path, encoding)
    column = find_column(table, "text", text_column)
    texts = [text for row in table if _is_usable(text := cell_text(row.get(column)))]
    _report_usable(path, len(texts), table.size, "a text")
    return texts


def read_pairs(
    paths: Iterable[FilePath],
    text_column: str | None = None,
    summary_column: str | None = None,
    encoding: str | None = None,
) -> list[Pair]:
    pairs = []
    for path in paths:
        table = Table(path, encoding)
        text, summary = find_column(table, "text", text_column), find_column(table, "summary", summary_column)
        rows = (Pair(cell_text(row.get(text)), cell_text(row.get(summary))) for row in table)
        usable = [pair for pair in rows if all(map(_is_usable, pair))]
        _report_usable(path, len(usable), table.size, "a text and a summary")
        pairs += usable
    return pairs
