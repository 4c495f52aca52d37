"""Scores models and baselines on a test file."""

from collections.abc import Sequence
from os import fspath
from typing import Any

from ..data.formats import FilePath
from ..data.pairs import read_pairs
from ..loading import ModelName
from ..summarizing import summarize_texts
from .baselines import BASELINES
from .scores import score_summaries
from .tokens import ScoringTokenizer

DEFAULT_MODEL = "bundled"


def evaluate_models(
    test: FilePath,
    models: Sequence[ModelName] = (),
    *,
    text_column: str | None = None,
    summary_column: str | None = None,
    encoding: str | None = None,
    device: str | None = None,
    **generate: Any,
) -> dict[str, dict[str, float]]:
    """Each model's `SummaryMetric` scores, by default the bundled models'. Further arguments go to `generate`."""
    pairs = read_pairs([test], text_column, summary_column, encoding, split="test")
    texts, references = [pair.text for pair in pairs], [pair.summary for pair in pairs]

    def scores(model: ModelName | None) -> dict[str, float]:
        if isinstance(model, str) and model in BASELINES:
            summaries = BASELINES[model](pairs, ScoringTokenizer(references))
        else:
            summaries = summarize_texts(texts, model, device, **generate)
        return score_summaries(summaries, references, texts)

    return {fspath(model): scores(model) for model in models} or {DEFAULT_MODEL: scores(None)}
