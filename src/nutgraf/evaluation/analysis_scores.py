"""How well the sentiment and the aspects agree with a test file's labels. docs/evaluation.md defines the scores."""

import re
from collections.abc import Sequence
from statistics import fmean

from ..data.labels import ASPECT_COLUMNS, Labels

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:['’.-][^\W\u3400-\u9fff]+)*")


def score_analysis(found: Sequence[Labels], wanted: Sequence[Labels]) -> dict[str, float]:
    """From 0 to 100, each over the rows that have its label. One with no such rows is left out."""
    rows, shares = list(zip(found, wanted, strict=True)), {}
    if judged := [(ours.sentiment, theirs.sentiment) for ours, theirs in rows if theirs.sentiment]:
        shares["sentiment"] = fmean(ours == theirs for ours, theirs in judged)
    if of_negative := [ours for ours, theirs in judged if theirs == "negative"]:
        shares["flipped"] = fmean(ours == "positive" for ours in of_negative)
    aspects = [
        (_names(ours, polarity), _names(theirs, polarity))
        for ours, theirs in rows
        for polarity in ASPECT_COLUMNS
        if theirs.aspects is not None
    ]
    if total := sum(len(ours) + len(theirs) for ours, theirs in aspects):
        shares["aspect_f1"] = 2 * sum(_hits(ours, sorted(theirs)) for ours, theirs in aspects) / total
    return {name: 100 * share for name, share in shares.items()}


def _names(labels: Labels, polarity: str) -> list[str]:
    return list(dict.fromkeys(name.lower() for name, own in labels.aspects or () if own == polarity))


def _hits(found: list[str], wanted: list[str]) -> int:
    """Each wanted aspect counts once."""
    unmatched = list(wanted)
    for name in found:
        if match := next((one for one in unmatched if _are_alike(name, one)), None):
            unmatched.remove(match)
    return len(wanted) - len(unmatched)


def _are_alike(one: str, other: str) -> bool:
    """As "battery" and "battery life" are: the shorter is in the longer, and is at least a third of it."""
    short, long = sorted((_WORD.findall(one), _WORD.findall(other)), key=len)
    return 0 < len(long) <= 3 * len(short) and any(long[at : at + len(short)] == short for at in range(len(long)))
