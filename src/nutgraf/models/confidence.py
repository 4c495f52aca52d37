"""How likely a summary is to be good: a logistic model on how sure the decoder was."""

import torch
from torch import Tensor

UNCALIBRATED = (2.0, 0.3, 0.0, 0.0, 0.0)  # one weight for each feature
_LEAST = 1e-4


def confidence_features(probabilities: Tensor, sentiment: Tensor, text_words: Tensor) -> Tensor:
    """[summaries, features].

    Args:
        probabilities: [summaries, 1 + steps] of each output id, and 1 at the start and after the end.
        sentiment: [summaries] the probability of the likeliest sentiment.
        text_words: [summaries]
    """
    logs = probabilities.clamp(min=_LEAST).log()
    features = [torch.ones_like(sentiment), logs.sum(1), logs[:, 1], sentiment, text_words.log()]
    return torch.stack(features, 1)


def confidence_of(features: Tensor, weights: list[float]) -> Tensor:
    return (features * features.new_tensor(weights)).sum(1).sigmoid()
