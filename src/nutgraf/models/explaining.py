"""Says where each word of a summary came from."""

from collections import defaultdict
from typing import Any

from .lexicon import Lexicon
from .text import split_words, word_key, word_spans

Aspects = list[dict[str, Any]] | None  # as `analyze=True` gives them
_PLACES_TRIED = 100  # of a very common word
_TOPIC_WORDS = 10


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


def explanations(summary: str, text: str, aspects: Aspects, model: Any, tokenizer: Any) -> dict[str, Any]:
    """What `explain=True` adds to a result. `aspects` is None for a model that has not learnt them."""
    found = {"words": _words(summary, text, aspects, model, tokenizer)}
    return found | {"topics": _topics(text, model, tokenizer)} if hasattr(model, "topics") else found


def _topics(text: str, model: Any, tokenizer: Any) -> list[dict[str, Any]]:
    inputs = tokenizer([text], return_tensors="pt").to(model.device)
    shares, _ = model.topics(inputs["topic_word_ids"], inputs["topic_word_starts"])
    top = (
        model.topics.word_weights[1:].topk(min(_TOPIC_WORDS, len(tokenizer.topic_words)), 0).indices
    )  # [words, topics]
    return [
        {"share": share, "words": [tokenizer.topic_words[index] for index in words]}
        for share, words in zip(shares[0].tolist(), top.T.tolist(), strict=True)
    ]


def _words(summary: str, text: str, aspects: Aspects, model: Any, tokenizer: Any) -> list[dict[str, Any]]:
    lexicon, by_character = getattr(tokenizer, "lexicon", Lexicon()), tokenizer.by_character
    if aspects is not None:
        in_aspects = frozenset(word_key(word) for one in aspects for word in split_words(one["aspect"], by_character))
        lexicon = Lexicon(in_aspects, lexicon.opinions - in_aspects)
    spans = copied_spans(summary, text if model.head.copies else "", by_character)
    return [
        {"word": word, "type": lexicon.type_of(word_key(word)).name.lower(), "copied": span is not None, "span": span}
        for word, span in zip(split_words(summary, by_character), spans, strict=True)
    ]
