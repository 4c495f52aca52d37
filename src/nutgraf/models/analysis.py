"""What a model reads off its encoder's states beside the summary: the sentiment, the aspects and the place."""

from dataclasses import dataclass
from enum import IntEnum

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, gelu, pad

from .layout import Layout
from .token_ids import Mark

UNLABELLED = -100
NO_ANALYSIS = "this model has not learnt sentiment and aspects: use a bundled one, or one from `nutgraf train`"
_HIDDEN_SIZE = 64


class Sentiment(IntEnum):
    NEUTRAL = 0
    POSITIVE = 1
    NEGATIVE = 2
    MIXED = 3


POLARITIES = ("positive", "negative", "neutral")
# A word's aspect tag is 0 outside any aspect, and otherwise 1 + 2 * its polarity, plus 1 after an aspect's first word.
ASPECT_TAGS = 1 + 2 * len(POLARITIES)


@dataclass
class Tags:
    """Each word's float32 logits."""

    aspect: Tensor  # [batch, words, aspect tags]
    place: Tensor  # [batch, words]
    salience: Tensor  # [batch, words] its weight in the sentiment


@dataclass
class Analysis:
    """What `model.analyze` returns. A span is a first word's number in its text, and one past the last word's."""

    sequences: Tensor  # as from `generate`
    confidence: list[float]  # for each sequence
    sentiment: list[str]  # for each text, like the rest
    aspects: list[list[tuple[int, int, str]]]  # a span and its polarity, the surest first
    place: list[tuple[int, int] | None]


class Tagger(nn.Module):
    def __init__(self, memory_size: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(memory_size, _HIDDEN_SIZE)
        self.output = nn.Linear(_HIDDEN_SIZE, ASPECT_TAGS + 2)

    def forward(self, memory: Tensor) -> Tags:
        logits = self.output(gelu(self.hidden(memory))).float()
        return Tags(logits[..., :ASPECT_TAGS], logits[..., -2], logits[..., -1])


def tag_losses(tags: Tags, aspect_tags: Tensor, place_tags: Tensor) -> Tensor:
    """[batch] sums over the words that are not `UNLABELLED`."""
    aspects = cross_entropy(tags.aspect.flatten(0, 1), aspect_tags.flatten(), reduction="none").view_as(aspect_tags)
    places = binary_cross_entropy_with_logits(tags.place, place_tags.clamp(min=0).float(), reduction="none")
    return (aspects + places * (place_tags != UNLABELLED)).sum(1)


def aspect_spans(tags: Tags, layout: Layout, threshold: float) -> list[list[tuple[int, int, str]]]:
    """The runs of words that are in an aspect with at least this probability."""
    probabilities = tags.aspect.softmax(-1)[..., 1:].unflatten(-1, (len(POLARITIES), 2))
    first, later = probabilities.sum(-2).unbind(-1)  # each [batch, words]
    found: list[list[tuple[int, int, str]]] = [[] for _ in first]
    rows, spans, votes = _runs(first + later > threshold, first > later, probabilities.sum(-1), layout)
    for row, (start, end), polarity in zip(rows, spans, votes.argmax(-1).tolist(), strict=True):
        found[row].append((start, end, POLARITIES[polarity]))
    return found


def place_spans(tags: Tags, layout: Layout, threshold: float) -> list[tuple[int, int] | None]:
    """Each text's surest place."""
    probabilities = tags.place.sigmoid()
    is_inside = probabilities > threshold
    rows, spans, _ = _runs(is_inside, torch.zeros_like(is_inside), probabilities[..., None], layout)
    surest = dict(zip(reversed(rows), reversed(spans), strict=True))
    return [surest.get(row) for row in range(len(is_inside))]


def _runs(
    is_inside: Tensor, is_first: Tensor, votes: Tensor, layout: Layout
) -> tuple[list[int], list[tuple[int, int]], Tensor]:
    """The runs of a [batch, words] mask, surest first: their rows, spans, and means of [batch, words, kinds] votes."""
    is_inside = is_inside & ~(layout.is_personal | layout.is_pause)
    numbers = layout.words.numbers
    is_first = is_first | layout.words.has(Mark.BREAK) | (numbers != pad(numbers, (1, -1)) + 1)  # after boilerplate
    opens = is_inside & (is_first | ~pad(is_inside, (1, -1)))
    closes = is_inside & pad(opens | ~is_inside, (-1, 1), value=True)
    (rows, first), (_, last) = opens.nonzero(as_tuple=True), closes.nonzero(as_tuple=True)
    totals = pad(votes.cumsum(1), (0, 0, 1, 0))
    means = (totals[rows, last + 1] - totals[rows, first]) / (last - first + 1)[:, None]
    order = means.sum(-1).argsort(descending=True, stable=True)
    rows = rows[order]
    spans = zip(numbers[rows, first[order]].tolist(), (numbers[rows, last[order]] + 1).tolist(), strict=True)
    return rows.tolist(), list(spans), means[order]
