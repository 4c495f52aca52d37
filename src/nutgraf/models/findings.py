"""What `analyze=True` adds to the pipeline's results."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from .analysis import Analysis
from .text import clean, word_spans

_MOST_ASPECTS, _WORDS_AN_ASPECT = 5, 100  # a long text may have one more for each hundred words


def no_findings() -> dict[str, Any]:
    """For a text that was not read."""
    return {"sentiment": None, "confidence": None, "aspects": [], "place": None}


def findings_of(analysis: Analysis, texts: Sequence[str], tokenizer: Any) -> Iterator[dict[str, Any]]:
    """One for each of the analysis's sequences."""
    each = len(analysis.confidence) // len(texts)
    for row, text in enumerate(texts):
        tagged, place = analysis.aspects[row], analysis.place[row]
        words = max([0, *(end for _, end, _ in tagged), *(place or ())])
        spans = list(islice(word_spans(text, tokenizer.by_character), words))

        aspects: dict[str, dict[str, Any]] = {}
        for first, end, polarity in tagged:  # of an aspect's mentions, the surest stands for all
            span = spans[first][0], spans[end - 1][1]
            name = _wording(text, *span)
            aspects.setdefault(tokenizer.key_of(name), {"aspect": name, "polarity": polarity, "span": span})
        for confidence in analysis.confidence[row * each : (row + 1) * each]:
            yield {
                "sentiment": analysis.sentiment[row],
                "confidence": round(confidence, 3),
                "aspects": list(aspects.values())[: _MOST_ASPECTS + words // _WORDS_AN_ASPECT],
                "place": place and _wording(text, spans[place[0]][0], spans[place[1] - 1][1]),
            }


def _wording(text: str, start: int, end: int) -> str:
    return " ".join(clean(text[start:end]).split())
