"""Our scores as an `evaluate` metric."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import datasets
import evaluate

from .scores import score_summaries


class SummaryMetric(evaluate.Metric):
    """Scores summaries from 0 to 100, offline, in English or Chinese.

    `SummaryMetric().compute(predictions=..., references=..., sources=...)` gives:

    - `rouge1`, `rouge2`, `rougeL`: mean F1.
    - `specific`: micro F1 over the tokens outside the references' 100 commonest.
    - `distinct`: the share of different summaries.
    - `empty`: the share of summaries without a token.
    - `invented_numbers`, if `sources` are given: the share of summaries with digits that their source lacks.
    """

    def __init__(self, **kwargs: Any) -> None:
        if kwargs.get("num_process", 1) == 1:  # otherwise users' text would be written to evaluate's cache
            kwargs = {"keep_in_memory": True, "experiment_id": uuid4().hex} | kwargs
        super().__init__(**kwargs)

    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features({"predictions": datasets.Value("string"), "references": datasets.Value("string")})
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)

    def _compute(
        self, predictions: Sequence[str], references: Sequence[str], sources: Sequence[str] | None = None
    ) -> dict[str, float]:
        return score_summaries(list(predictions), list(references), sources)
