"""Reads a column of dates, and sorts them into the periods of a trend."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any

from dateutil.parser import parse

from ..data.headers import is_blank

logger = logging.getLogger(__name__)

_YEAR_LAST = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d\d)\b")
_YEAR_FIRST = re.compile(r"((?:19|20)\d\d)\s*[年.]?\s*(\d{1,2})\s*(?:月\s*(\d{1,2})?|$)")  # Chinese, or a month
_NUMBER = re.compile(r"\d+(\.\d+)?")
_EXCEL_EPOCH = date(1899, 12, 30)
_UNITS = {"day": 45, "week": 200, "month": 1500, "year": 10**7}  # each serves for up to this many days


def read_dates(cells: Sequence[Any], column: str) -> list[date | None]:
    """None for a cell that is blank or not a date. The whole column decides whether 03/04/2024 is in March."""
    texts = [
        "" if is_blank(cell) or cell != cell else unicodedata.normalize("NFKC", str(cell)[:80]).strip()
        for cell in cells
    ]
    day_first = _is_day_first(texts, column)
    read = cache(lambda text: _date(text, day_first))
    dates = list(map(read, texts))
    unread = [number for number, text in enumerate(texts, 1) if text and not dates[number - 1]]
    example = f"; row {unread[0]} has {texts[unread[0] - 1]!r}" if unread else ""
    if not any(dates):
        raise ValueError(f"the column {column!r} has no dates{example}")
    if unread:
        logger.warning("%d rows are left out of the trend, as their %r is not a date%s", len(unread), column, example)
    return dates


def _is_day_first(texts: Sequence[str], column: str) -> bool:
    numbered = [(number, match) for number, text in enumerate(texts, 1) if (match := _YEAR_LAST.match(text))]
    day_first, month_first = (any(int(match[part]) > 12 for _, match in numbered) for part in (1, 2))
    unclear = [(number, match[0]) for number, match in numbered if int(match[1]) != int(match[2])]
    may_start_with_year = all(len(m[1]) == len(m[3]) == 2 and int(m[2]) <= 12 and int(m[3]) <= 31 for _, m in numbered)
    if unclear and (day_first == month_first or may_start_with_year):
        raise ValueError(
            f"cannot tell whether {unclear[0][1]} in row {unclear[0][0]} of {column!r} has the day, month or "
            "year first: save the dates as 2024-12-31"
        )
    return day_first


def _date(text: str, day_first: bool) -> date | None:
    try:
        if (match := _YEAR_FIRST.match(text)) and not re.fullmatch(r"\d{5}", text):
            return date(int(match[1]), int(match[2]), int(match[3] or 1))
        if _NUMBER.fullmatch(text) and len(text) not in (8, 14) or re.fullmatch(r"\d{5}\.\d+", text):
            return _numeric_date(float(text))
        # The parser fills what a text lacks from its default, so two defaults show whether it has a year and a month.
        options: dict[str, Any] = {"dayfirst": day_first and bool(_YEAR_LAST.match(text)), "ignoretz": True}
        one, other = (parse(text, default=datetime(2000 + n, n, 1), **options).date() for n in (1, 2))
        return one if one == other else None
    except (ValueError, OverflowError):
        return None


def _numeric_date(number: float) -> date | None:
    """A year, Excel's count of days, or Unix time in seconds or milliseconds."""
    if 1900 < number < 2200 and number.is_integer():
        return date(int(number), 1, 1)
    if 20_000 < number < 80_000:
        return _EXCEL_EPOCH + timedelta(int(number))
    seconds = number / 1000 if number > 1e11 else number
    return datetime.fromtimestamp(seconds, UTC).date() if 1e8 < seconds < 1e10 else None


def periods_of(dates: Sequence[date | None]) -> tuple[str, list[str], list[int | None]]:
    """The unit that suits the dates, the name of every period from the first to the last, and each date's period."""
    known = [day for day in dates if day]
    first, last = min(known), max(known)
    unit = next(name for name, days in _UNITS.items() if (last - first).days <= days)

    def name(day: date) -> str:
        start = day - timedelta(day.weekday()) if unit == "week" else day
        return start.isoformat()[: {"month": 7, "year": 4}.get(unit)]

    days = (first + timedelta(offset) for offset in range(0, (last - first).days, 365 if unit == "year" else 1))
    index = {period: place for place, period in enumerate(dict.fromkeys(map(name, (*days, last))))}
    return unit, list(index), [index[name(day)] if day else None for day in dates]
