"""The topic extractor (section 3.2 of the topic-graph paper)."""

from typing import Any

import torch
from torch import Tensor, nn

ITERATIONS = 50


class TopicExtractor(nn.Module):
    """LDA's variational inference, as gensim does it, but from a fixed start and for a fixed number of rounds."""

    word_weights: Tensor  # [LDA words, topics] gensim's `expElogbeta`; row 0, for all other words, is zero
    alpha: Tensor  # [topics]

    def __init__(self, words: int, topics: int) -> None:
        super().__init__()
        self.register_buffer("word_weights", torch.zeros(words, topics))
        self.register_buffer("alpha", torch.full((topics,), 1 / topics))

    def load_gensim(self, lda: Any) -> None:
        self.word_weights[1:] = torch.from_numpy(lda.expElogbeta.T)
        self.alpha[:] = torch.from_numpy(lda.alpha)

    @torch.no_grad()
    def forward(self, word_ids: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
        """From two [batch, words]: the documents' shares, [batch, topics], and the words', [batch, words, topics]."""
        weights = self.word_weights[word_ids].float()

        def posterior(gamma: Tensor) -> Tensor:
            joint = weights * (gamma.digamma() - gamma.sum(-1, keepdim=True).digamma()).exp()[:, None]
            return joint / joint.sum(-1, keepdim=True).clamp(min=1e-30)

        gamma = torch.ones_like(weights[:, 0])  # [batch, topics]
        for _ in range(ITERATIONS):
            gamma = self.alpha + (posterior(gamma) * counts[..., None]).sum(1)
        return gamma / gamma.sum(-1, keepdim=True), posterior(gamma)
