"""Finds the text and summary columns of a table, and takes a row's text from them."""

import logging
from typing import Any

from ..models.text import MAX_CHARACTERS
from .formats import BadRow, Row
from .headers import USUAL_NAMES, is_blank, plain_name
from .reading import Table

logger = logging.getLogger(__name__)


def find_column(table: Table, role: str, chosen: str | None, option: str | None = None) -> str:
    """The column that the user chose for a role, such as `text`, or else the one with a usual name."""
    if chosen in table.columns:
        return str(chosen)
    wanted = [plain_name(chosen)] if chosen else USUAL_NAMES[role]
    names = {name: plain_name(table.headers.get(name, name)) for name in table.columns}
    found = [name for name in names if names[name] == wanted[0]] or [name for name in names if names[name] in wanted]
    if len(found) > 1:  # a column that is empty, or a copy of another, is no rival
        found = [name for name in found if any(not is_blank(row.get(name)) for row in table)] or found[:1]
    if found and (len(found) == 1 or all(row.get(name) == row.get(found[0]) for row in table for name in found)):
        return found[0]
    problem = f"several possible {role} columns" if found else f"no column {chosen or role!r}"
    listed = ", ".join(f"{name[:60]!r}" for name in (found or table.columns)[:60])
    raise ValueError(f"{table.name} has {problem}: choose one of {listed} with {option or f'--{role}-column'}")


def text_of(row: Row, column: str) -> tuple[str, str | None]:
    """A cell as text, or nothing and why. A missing value is empty, and so is NaN, which is how pandas writes one."""
    cell: Any = row.get(column)
    if isinstance(row, BadRow):
        return "", row.problem
    if isinstance(cell, list | dict | bytes):
        return "", f"its {column!r} is not text"
    text = "" if cell is None or cell != cell else str(cell)
    if len(text) > MAX_CHARACTERS:
        return "", f"its {column!r} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
    return text, None


def checked_text(row: Row, column: str, number: int) -> str:
    """A row's text. One that cannot be used is empty, and is reported by its number."""
    text, problem = text_of(row, column)
    if problem:
        logger.warning("row %d has no summary: %s", number, problem)
    return text
