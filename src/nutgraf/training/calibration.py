"""Fits a model's confidence on its validation rows."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit

from ..data.pairs import Pair
from ..evaluation.scores import row_rouges
from ..models.confidence import UNCALIBRATED
from ..models.modeling_copying import CopyingModel

# A summary's ROUGE-1 against its reference, and the share of such summaries that were rated good (docs/evaluation.md).
_ROUGES, _GOOD_SHARES = (0, 40, 70, 100), (0.3, 0.68, 0.88, 0.94)
_ROWS_TOGETHER = 32
_PULL = 1.0  # towards the uncalibrated weights, so that a few rows do no harm


def calibrate(model: CopyingModel, pairs: Sequence[Pair]) -> list[str]:
    """Sets `confidence_weights`, and gives the summaries that it wrote on the way."""
    order = sorted(range(len(pairs)), key=lambda index: len(pairs[index].text))
    summaries, features = [""] * len(pairs), np.zeros((len(pairs), len(UNCALIBRATED)))
    for start in range(0, len(order), _ROWS_TOGETHER):
        rows = order[start : start + _ROWS_TOGETHER]
        inputs = model.tokenizer([pairs[row].text for row in rows], padding=True, return_tensors="pt")
        with torch.no_grad():
            generated = model.write(**inputs.to(model.device))
        features[rows] = generated.confidence_features.cpu().numpy()
        for row, summary in zip(rows, model.tokenizer.batch_decode(generated.sequences, True), strict=True):
            summaries[row] = summary
    is_good = np.interp(row_rouges(summaries, [pair.summary for pair in pairs])["rouge1"], _ROUGES, _GOOD_SHARES)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, drift = features @ weights, weights - UNCALIBRATED
        value = (np.logaddexp(0, logits) - is_good * logits).sum() + _PULL * drift @ drift / 2
        return value, features.T @ (expit(logits) - is_good) + _PULL * drift

    model.config.confidence_weights = minimize(loss, UNCALIBRATED, jac=True).x.round(4).tolist()
    return summaries
