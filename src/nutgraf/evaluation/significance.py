"""How sure a difference between two systems is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_RESAMPLES = 1000


class Difference(NamedTuple):
    difference: float
    low: float
    high: float


def paired_difference(scores: Sequence[float], baseline: Sequence[float]) -> Difference:
    """The mean difference of two systems' scores on the same rows, and its 95% interval by a seeded bootstrap."""
    differences, chance = np.subtract(scores, baseline), np.random.default_rng(0)
    means = [chance.choice(differences, len(differences)).mean() for _ in range(_RESAMPLES)]
    return Difference(float(differences.mean()), *np.percentile(means, [2.5, 97.5]).tolist())
