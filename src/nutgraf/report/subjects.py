"""What a report counts: an aspect of reviews, or a theme of complaints."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import fsum, log
from typing import TypeVar

from .terms import is_content, terms_of

MOST_SUBJECTS, HEADLINE_SAMPLE = 20, 80
PRAISE, NO_VERDICT, COMPLAINT = 1, 0, -1
VERDICTS = {"positive": PRAISE, "neutral": NO_VERDICT, "negative": COMPLAINT}  # by the model's word for each
Item = TypeVar("Item")


@dataclass
class Subject:
    name: str
    verdicts: dict[int, int] = field(default_factory=dict)  # of each row that raises it
    headlines: list[tuple[str, int]] = field(default_factory=list)  # typical ones, each with its verdict

    def rows(self, verdict: int) -> list[int]:
        return [row for row, own in self.verdicts.items() if own == verdict]


def sign(number: int) -> int:
    return (number > 0) - (number < 0)


def spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: 1 + len(items) // most]


def ranked(subjects: Iterable[Subject]) -> list[Subject]:
    raised = (subject for subject in subjects if subject.verdicts)
    return sorted(raised, key=lambda subject: (-len(subject.verdicts), subject.name))[:MOST_SUBJECTS]


def typical(headlines: Iterable[str], count: int, is_chinese: bool) -> list[str]:
    """The headlines whose words and phrases most of the others share, each unlike those before it."""
    words = [(headline, own) for headline in headlines if (own := terms_of(headline, is_chinese))]
    features = [(headline, {*filter(is_content, own), *pairwise([*own, ""])}) for headline, own in words]
    shared = Counter(feature for _, own in features for feature in own)
    chosen: list[str] = []
    while features and len(chosen) < count:
        best, said = max(features, key=lambda one: fsum(log(min(4, shared[f])) for f in one[1]) / (4 + len(one[1])))
        chosen.append(best)
        features = [(headline, own) for headline, own in features if 2 * len(own & said) < len(own)]
    return chosen
