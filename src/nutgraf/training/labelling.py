"""Readies the rows' labels: it supplies those that are missing, and drops summaries that break a guarantee."""

import logging
from collections.abc import Mapping, Sequence

import torch
from torch.nn.functional import pad

from ..checkpoints import BUNDLED
from ..data.labels import Labels, labels_of
from ..data.pairs import Pair
from ..loading import load_pipeline
from ..models.language import language_of
from ..models.modeling_copying import CopyingModel
from ..models.token_ids import BOS
from .batching import Examples

logger = logging.getLogger(__name__)

_ROWS_PER_MINUTE = 3_000  # of the time limit; they take about a fiftieth of it
_READ_CHARACTERS = 2_000  # training reads less
_CHECKED_TOGETHER = 256
_MOST_DROPPED = 0.2


def supplied_labels(
    pairs: Sequence[Pair], given: Mapping[str, Labels], minutes: float | None, device: torch.device
) -> dict[str, Labels]:
    """The rows' own labels, and the bundled models' for what they lack. A time limit affords only a sample."""
    lacking = [text for text in dict(pairs) if _lacks_labels(text, given.get(text, Labels()))]
    lacking = lacking[:: 1 + len(lacking) // int(1 + _ROWS_PER_MINUTE * minutes)] if minutes else lacking
    lacking = [text for text in lacking if language_of(text) in BUNDLED.values()]
    labels = dict(given)
    if lacking:
        openings = [text[:_READ_CHARACTERS] for text in lacking]
        # The labels come from the encoder, so the headline can stop at once.
        results = load_pipeline(device=device)(openings, analyze=True, max_new_tokens=1, num_beams=1)
        for text, result in zip(lacking, results, strict=True):
            own = {name: label for name, label in given.get(text, Labels())._asdict().items() if label is not None}
            labels[text] = labels_of(result)._replace(**own)
    return labels


def _lacks_labels(text: str, labels: Labels) -> bool:
    """Only Chinese has places."""
    return labels.sentiment is None or labels.aspects is None or (labels.place is None and language_of(text) == "zh")


@torch.no_grad()
def keeps_guarantees(model: CopyingModel, examples: Examples) -> list[bool]:
    """For each row, whether the model would be allowed to write its summary."""
    is_allowed: dict[int, bool] = {}
    for indices in examples.by_length(range(len(examples.pairs)), _CHECKED_TOGETHER):
        batch = examples.collate(indices)
        words = model.source_words(batch["input_ids"])
        written = pad(model.targets(words, batch["labels"])[1], (1, 0), value=BOS)
        allowed = model.guarantees(words, model.config.max_summary_words).allows(written)
        is_allowed |= dict(zip(indices, allowed.tolist(), strict=True))
    return [is_allowed[index] for index in range(len(is_allowed))]


def without_broken_guarantees(model: CopyingModel, examples: Examples) -> Examples:
    """For an extractive model. Where many summaries break one, they are what the user wants, and all stay."""
    kept = [index for index, keeps in enumerate(keeps_guarantees(model, examples)) if keeps]
    dropped = len(examples.pairs) - len(kept)
    if not 0 < dropped <= _MOST_DROPPED * len(examples.pairs):
        return examples
    logger.info("left out %d rows whose summary breaks a guarantee", dropped)
    return examples.subset(kept)
