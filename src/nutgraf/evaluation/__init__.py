"""Scoring summaries: metrics and extractive baselines."""

from typing import Any

from .run import evaluate_models

__all__ = ["SummaryMetric", "evaluate_models"]


def __getattr__(name: str) -> Any:
    if name == "SummaryMetric":  # importing `evaluate` takes over a second
        from .metric import SummaryMetric

        return SummaryMetric
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
