"""Tells the decoder what kind of summary to write: its polarity, and how much of the text's detail it gives."""

from enum import IntEnum

import torch
from torch import Tensor, nn

from .configuration_copying import CopyingConfig


class Polarity(IntEnum):
    NEUTRAL = 0
    POSITIVE = 1
    NEGATIVE = 2
    MIXED = 3


class Detail(IntEnum):
    """By how many uncommon words a title takes from its text."""

    NONE = 0
    ONE = 1
    SEVERAL = 2
    INVENTED = 3  # it names something that the text does not, so this is never asked for


class StyleControl(nn.Module):
    """Training labels each title's style. In decoding, `judge` reads the polarity off the text."""

    def __init__(self, config: CopyingConfig, memory_size: int, input_size: int) -> None:
        super().__init__()
        self.config = config
        self.judge = nn.Linear(memory_size, len(Polarity))
        self.polarity_embedding = nn.Embedding(len(Polarity), input_size)
        self.detail_embedding = nn.Embedding(len(Detail), input_size)

    def polarity(self, mean: Tensor) -> Tensor:
        """[batch], from the encoder's [batch, size] mean state. Praising a complaint is the costliest mistake."""
        caution, logits = self.config.caution, self.judge(mean).float()
        neutral, positive, negative, mixed = logits.unbind(-1)
        return torch.stack([neutral - caution, positive, negative + caution, mixed + caution / 2], -1).argmax(-1)

    def forward(self, polarity: Tensor, detail: Tensor | None = None) -> Tensor:
        """[batch, input size], to add to each of the decoder's inputs."""
        details = self.detail_embedding.weight
        return self.polarity_embedding(polarity) + details[self.config.detail if detail is None else detail]
