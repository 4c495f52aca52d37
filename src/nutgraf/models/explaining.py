"""Says where each word of a summary came from."""

from collections import defaultdict
from typing import Any

from .lexicon import Lexicon
from .text import split_words, word_key, word_spans

_PLACES_TRIED = 100  # of a very common word


def copied_spans(summary: str, text: str, by_character: bool) -> list[tuple[int, int] | None]:
    """For each word of the summary, its characters in the text: those in the longest phrase that the two share."""
    wanted = [word_key(word) for word in split_words(summary, by_character)]
    keys, places = [word_key(word) for word in split_words(text, by_character)], defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)

    def shared(place: int) -> int:
        pairs = zip(wanted[len(found) :], keys[place : place + len(wanted)], strict=False)
        return next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(wanted) - len(found), len(keys) - place))

    found: list[int | None] = []
    while len(found) < len(wanted):
        best = max(places[wanted[len(found)]][:_PLACES_TRIED], key=shared, default=None)
        found += [None] if best is None else range(best, best + shared(best))
    last = max((place for place in found if place is not None), default=-1)
    spans = list(zip(range(last + 1), word_spans(text, by_character), strict=False))
    return [None if place is None else spans[place][1] for place in found]


def explain_words(summary: str, text: str, model: Any, tokenizer: Any) -> list[dict[str, Any]]:
    lexicon, by_character = getattr(tokenizer, "lexicon", Lexicon()), tokenizer.by_character
    spans = copied_spans(summary, text if model.head.copies else "", by_character)
    return [
        {"word": word, "type": lexicon.type_of(word_key(word)).name.lower(), "copied": span is not None, "span": span}
        for word, span in zip(split_words(summary, by_character), spans, strict=True)
    ]
