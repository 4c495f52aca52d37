"""Scores models and baselines on a test file."""

from collections.abc import Sequence
from os import fspath
from typing import Any

from ..data.formats import FilePath
from ..data.labels import Labels, labels_of
from ..data.pairs import read_labelled
from ..loading import ModelName
from ..summarizing import Summarizer, results_of
from .analysis_scores import score_analysis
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
    `rouge1_difference`, `rouge1_low`, `rouge1_high` and so on. Where the file has labels for them, a model that has
    learnt sentiment and aspects also gets `sentiment`, `flipped` and `aspect_f1`.
    """
    rows = read_labelled([test], text_column, summary_column, encoding, split="test")
    pairs, labels = [pair for pair, _ in rows], [own for _, own in rows]
    texts, references = [pair.text for pair in pairs], [pair.summary for pair in pairs]
    first: dict[str, list[float]] = {}

    def scores(model: ModelName | None) -> dict[str, float]:
        of_analysis: dict[str, float] = {}
        if isinstance(model, str) and model in BASELINES:
            summaries = BASELINES[model](pairs, ScoringTokenizer(references))
        else:
            summarizer = Summarizer(model, device, **generate)
            analyzes = summarizer.pipeline.can_analyze and any(own != Labels() for own in labels)
            summarizer.generate |= {"analyze": analyzes}
            results = results_of(texts, summarizer)
            summaries = [result["summary_text"] for result in results]
            of_analysis = score_analysis(list(map(labels_of, results)), labels) if analyzes else {}
        rouges = row_rouges(summaries, references)
        found = score_summaries(summaries, references, texts, rouges) | of_analysis
        for name in first:
            found |= {f"{name}_{part}": x for part, x in paired_difference(rouges[name], first[name])._asdict().items()}
        first.update(first or rouges)
        return found

    return {fspath(model): scores(model) for model in dict.fromkeys(models)} or {DEFAULT_MODEL: scores(None)}
