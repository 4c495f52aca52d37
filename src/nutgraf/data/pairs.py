"""Reads texts with their summaries, and says which rows it leaves out and why."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..models.text import clean
from .columns import find_column, text_of
from .formats import FilePath
from .labels import Labels, labels_of
from .reading import Table

logger = logging.getLogger(__name__)

_RATING = re.compile(
    r"(one|two|three|four|five|[1-5](\.0)?( out of 5)?) stars?"
    r"|n/?a|none|untitled|no title|\(no subject\)|无标题|默认好评"
)
_ROWS_NAMED = 5


class Pair(NamedTuple):
    text: str
    summary: str


class Sieve:
    """Remembers the pairs that it has let through, across files."""

    def __init__(self, held_out: Iterable[Pair] = ()) -> None:
        self._held_out = {_normal(pair.text) for pair in held_out}
        self._seen: set[tuple[str, str]] = set()

    def objection(self, pair: Pair) -> str | None:
        text, summary = map(_normal, pair)
        if _RATING.fullmatch(summary) or _is_excerpt(summary, text):
            return "a title that the shop generated"
        if text in self._held_out:
            return "also in the validation file"
        if (text, summary) in self._seen:
            return "a duplicate"
        self._seen.add((text, summary))
        return None


def _normal(text: str) -> str:
    return " ".join(text.casefold().split())


def _is_excerpt(summary: str, text: str) -> bool:
    """Amazon titles an untitled review with a piece of it, cut off by ` ...`."""
    return summary.endswith(" ...") and summary.count(" ") > 3 and summary.strip(". ") in text


def read_texts(path: FilePath, text_column: str | None = None, encoding: str | None = None) -> list[str]:
    table = Table(path, encoding, [text_column])
    return [text for (text,), _ in _usable(table, [find_column(table, "text", text_column)], None)]


def read_pairs(paths: Iterable[FilePath], *options: Any, **named: Any) -> list[Pair]:
    """Takes the arguments of `read_labelled`."""
    return [pair for pair, _ in read_labelled(paths, *options, **named)]


def read_labelled(
    paths: Iterable[FilePath],
    text_column: str | None = None,
    summary_column: str | None = None,
    encoding: str | None = None,
    sieve: Sieve | None = None,
    split: str = "train",
) -> list[tuple[Pair, Labels]]:
    pairs: list[tuple[Pair, Labels]] = []
    problems = []
    for path in paths:
        table = Table(path, encoding, [text_column, summary_column], split)
        columns = [find_column(table, "text", text_column), find_column(table, "summary", summary_column)]
        try:
            pairs += [(Pair(*texts), labels) for texts, labels in _usable(table, columns, sieve)]
        except _NoUsableRows as error:
            problems.append(error)
    if not pairs:
        raise problems[0] if problems else ValueError("no file was given")
    for problem in problems:
        logger.warning("%s", problem)
    return pairs


class _NoUsableRows(ValueError):
    pass


def _usable(table: Table, columns: list[str], sieve: Sieve | None) -> list[tuple[tuple[str, ...], Labels]]:
    kept, left_out, blank = [], defaultdict(list), dict.fromkeys(table.columns)  # JSON rows may leave cells out
    for number, row in enumerate(table, 1):
        texts, problems = zip(*(text_of(row, column) for column in columns), strict=True)
        problem = next(filter(None, problems), None)
        if not problem and not all(clean(text).strip() for text in texts):
            problem = "an empty text or summary" if len(columns) > 1 else "an empty text"
        if problem := problem or (sieve and sieve.objection(Pair(*texts))):
            left_out[problem].append(number)
        else:
            kept.append((texts, labels_of(blank | row)))
    reasons = [f"{len(rows)} ({_named(rows)}): {problem}" for problem, rows in left_out.items()]
    if not kept:
        raise _NoUsableRows(f"{table.name} has no usable rows; left out {'; '.join(reasons[:_ROWS_NAMED])}")
    for reason in reasons:
        logger.warning("%s: left out %s", table.name, reason)
    return kept


def _named(rows: list[int]) -> str:
    listed = ", ".join(map(str, rows[:_ROWS_NAMED])) + (", ..." if len(rows) > _ROWS_NAMED else "")
    return f"row{'s' * (len(rows) > 1)} {listed}"
