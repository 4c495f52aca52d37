"""The sentiment, aspects and place that a row may have beside its summary."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..models.analysis import POLARITIES, Sentiment
from .formats import Row

ASPECT_COLUMNS = {"positive": "praised", "negative": "criticized"}
SEPARATOR = "; "
SENTIMENTS = tuple(sentiment.name.lower() for sentiment in Sentiment)


class Aspect(NamedTuple):
    aspect: str  # as the text words it
    polarity: str


class Labels(NamedTuple):
    """None means not labelled. No aspects, or an empty place, means that the text has none."""

    sentiment: str | None = None
    aspects: tuple[Aspect, ...] | None = None
    place: str | None = None


def labels_of(row: Row) -> Labels:
    """From the columns that `nutgraf analyze` writes, or from `aspects`, a list like the pipeline's.

    A column of the same name that holds something else, such as a score, is no label.
    """
    sentiment = _text(row.get("sentiment")).lower()
    aspects = _listed_aspects(row.get("aspects"))
    if aspects is None and all(column in row for column in ASPECT_COLUMNS.values()):
        cells = ((polarity, _text(row[column])) for polarity, column in ASPECT_COLUMNS.items())
        aspects = tuple(Aspect(name.strip(), own) for own, cell in cells for name in cell.split(";") if name.strip())
    place = _text(row["place"]) if aspects is not None and "place" in row else None
    return Labels(sentiment if sentiment in SENTIMENTS else None, aspects, place)


def aspect_cells(aspects: Iterable[dict[str, Any]]) -> dict[str, str]:
    """The `praised` and `criticized` of the pipeline's aspects."""
    names: dict[str, list[str]] = {polarity: [] for polarity in POLARITIES}
    for aspect in aspects:
        names[aspect["polarity"]].append(aspect["aspect"])
    return {column: SEPARATOR.join(names[polarity]) for polarity, column in ASPECT_COLUMNS.items()}


def _text(cell: Any) -> str:
    return cell.strip() if isinstance(cell, str) else ""


def _listed_aspects(cell: Any) -> tuple[Aspect, ...] | None:
    try:
        aspects = tuple(
            Aspect(one["aspect"], one["polarity"]) for one in (json.loads(cell) if isinstance(cell, str) else cell)
        )
    except (ValueError, TypeError, KeyError):
        return None
    return aspects if all(isinstance(name, str) and polarity in POLARITIES for name, polarity in aspects) else None
