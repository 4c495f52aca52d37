"""Scoring summaries: metrics and extractive baselines."""

from .metric import SummaryMetric
from .run import evaluate_models

__all__ = ["SummaryMetric", "evaluate_models"]
