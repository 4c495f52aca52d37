"""Counts the aspects that the model tags in English reviews, with each review's verdict on them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ..models.focus import singular
from .subjects import VERDICTS, Subject, ranked, sign

_FOLDED_ENDINGS = ("life", "quality")


def find_aspects(tagged: Sequence[Sequence[dict[str, Any]]]) -> list[Subject]:
    """The commonest of those that several rows raise. `tagged` has each row's `aspects`, as from `analyze=True`."""
    mentions = [(row, one) for row, aspects in enumerate(tagged) for one in aspects if _is_showable(one["aspect"])]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for _, mention in mentions:
        name = mention["aspect"]
        spellings[_key(name)][name.lower() if name == name.capitalize() else name] += 1  # but USB and iPad stay

    votes: dict[str, Counter[int]] = defaultdict(Counter)  # each row's praise less its complaints
    for row, mention in mentions:
        key = _key(mention["aspect"])
        thing, _, ending = key.rpartition(" ")
        if ending in _FOLDED_ENDINGS and thing in spellings:  # "battery life" counts as "battery"
            key = thing
        votes[key][row] += VERDICTS[mention["polarity"]]

    return ranked(
        Subject(spellings[key].most_common(1)[0][0], {row: sign(total) for row, total in totals.items()})
        for key, totals in votes.items()
        if len(totals) >= min(2, len(tagged))
    )


def _key(name: str) -> str:
    """What `Screens` and `screen` share, or `Wi-Fi` and `wifi`."""
    return " ".join(map(singular, name.lower().replace("-", "").split()))


def _is_showable(name: str) -> bool:
    """The model can tag any stretch of a text, and a chart would read `<` as markup."""
    return any(map(str.isalpha, name)) and "<" not in name
