"""Scores models and baselines on a test file."""

from collections.abc import Sequence
from os import fspath
from typing import Any

from ..data.formats import FilePath
from ..data.pairs import read_pairs
from ..loading import ModelName
from ..summarizing import summarize_texts
from .baselines import BASELINES
from .scores import row_rouges, score_summaries
from .significance import paired_difference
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
    """Each model's `SummaryMetric` scores, by default the bundled models'. Further arguments go to `generate`.

    Each model after the first also gets, for each ROUGE, its difference from the first and a 95% interval on that:
    `rouge1_difference`, `rouge1_low`, `rouge1_high` and so on.
    """
    pairs = read_pairs([test], text_column, summary_column, encoding, split="test")
    texts, references = [pair.text for pair in pairs], [pair.summary for pair in pairs]
    first: dict[str, list[float]] = {}

    def scores(model: ModelName | None) -> dict[str, float]:
        if isinstance(model, str) and model in BASELINES:
            summaries = BASELINES[model](pairs, ScoringTokenizer(references))
        else:
            summaries = summarize_texts(texts, model, device, **generate)
        rouges = row_rouges(summaries, references)
        found = score_summaries(summaries, references, texts, rouges)
        for name in first:
            found |= {f"{name}_{part}": x for part, x in paired_difference(rouges[name], first[name])._asdict().items()}
        first.update(first or rouges)
        return found

    return {fspath(model): scores(model) for model in dict.fromkeys(models)} or {DEFAULT_MODEL: scores(None)}
