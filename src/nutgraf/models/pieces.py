"""Copying by the piece: a step writes a generated word, or a whole run of the source's words.

A head chooses among the generated words and the places where a piece can start, and `PieceLength` says how far a piece
runs from there. A piece's output id is `generated_size + start * longest_piece + length - 1`.
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from .spelling import IMPOSSIBLE, NOWHERE, Summary, Words, padded_after_end
from .token_ids import EOS, PAD

_PAIR_SIZE = 32


class PieceWords(Words):
    """A source whose words are told apart by their places."""

    @cached_property
    def output_ids(self) -> Tensor:
        """[batch, words] the head's id for starting a piece at each word. The end token is only generated."""
        position = torch.arange(self.ids.shape[1], device=self.ids.device)
        return torch.where(self.is_copyable, self.generated_size + position, EOS)

    def piece_id(self, start: int, length: int) -> int:
        return self.generated_size + start * self.longest_piece + length - 1

    def spans(self, output_ids: Tensor) -> tuple[Tensor, Tensor]:
        """The places of each piece's first and last word, or `NOWHERE`."""
        piece = output_ids - self.generated_size
        first = piece.div(self.longest_piece, rounding_mode="floor")
        last = (first + piece - first * self.longest_piece).clamp(max=self.ids.shape[1] - 1)
        return first.masked_fill(piece < 0, NOWHERE), last.masked_fill(piece < 0, NOWHERE)

    def start_ids(self, output_ids: Tensor) -> Tensor:
        first, _ = self.spans(output_ids)
        return torch.where(first == NOWHERE, output_ids, self.generated_size + first)

    def vocabulary_ids(self, output_ids: Tensor) -> Tensor:
        """Of each step's last word."""
        _, last = self.spans(output_ids)
        return torch.where(last == NOWHERE, output_ids, self.at(self.ids, last))

    def matches(self, output_ids: Tensor) -> Tensor:
        """[batch * beams, steps, words]: the words that each step copied."""
        first, last = self.spans(output_ids)
        position = torch.arange(self.ids.shape[1], device=self.ids.device)
        return (position >= first[..., None]) & (position <= last[..., None])

    def summary(self, output_ids: Tensor) -> Summary:
        output_ids = padded_after_end(output_ids)
        first, last = self.spans(output_ids)
        lengths = (last - first + 1) * (output_ids != PAD)  # [summaries, steps]
        ends = lengths.cumsum(1)
        position = torch.arange(int(ends.max()), device=ends.device).repeat(len(ends), 1)
        step = torch.searchsorted(ends, position, right=True).clamp(max=ends.shape[1] - 1)  # [summaries, words]
        is_word = position < ends[:, -1:]
        is_copied = is_word & (first.gather(1, step) != NOWHERE)
        places = torch.where(is_copied, (first - ends + lengths).gather(1, step) + position, NOWHERE)
        ids = torch.where(is_copied, self.at(self.ids, places), output_ids.gather(1, step) * is_word)
        return Summary(ids, places, is_copied & (places == pad(places, (1, -1)) + 1))

    def by_piece(self, values: Tensor) -> Tensor:
        """[rows, words] values as a [rows, start, length] view of the value at each piece's last word."""
        return pad(values, (0, self.longest_piece - 1)).unfold(1, self.longest_piece, 1)


class PieceLength(nn.Module):
    """P(length | start): how well a piece's two ends go together, and how much the decoder wants that end now."""

    def __init__(self, feature_size: int, memory_size: int, longest_piece: int) -> None:
        super().__init__()
        self.sizes = [_PAIR_SIZE, _PAIR_SIZE, longest_piece]
        self.ends = nn.Linear(memory_size, sum(self.sizes))
        self.query = nn.Linear(feature_size, memory_size)
        self.length = nn.Linear(feature_size, longest_piece)

    def pair_logits(self, memory: Tensor, words: PieceWords) -> Tensor:
        """[batch, start, length]: the part that is the same at every step."""
        as_first, as_last, length = self.ends(memory).split(self.sizes, -1)
        logits = _near_products(as_first * _PAIR_SIZE**-0.5, as_last, words.longest_piece) + length
        return logits.float().masked_fill(~words.by_piece(words.is_copyable), IMPOSSIBLE)

    def distribution(self, features: Tensor, source: Any) -> Tensor:
        """[steps, start, length], from all rows' [steps, features] and their `EncodedSource`."""
        last, length = self._step_logits(features, source.last_hidden_state)
        logits = source.words.by_piece(last) + length[:, None]
        logits.unflatten(0, (len(source.pair_logits), -1)).add_(source.pair_logits[:, None])
        return logits.softmax(-1)

    def log_probability(self, features: Tensor, source: Any, output_ids: Tensor) -> Tensor:
        """[batch * beams, steps] of these pieces' lengths alone, and 0 for a generated word."""
        first, last = (places.flatten() for places in source.words.spans(output_ids))
        steps, starts = torch.arange(len(first), device=first.device), first.clamp(min=0)
        last_logits, length = self._step_logits(features, source.last_hidden_state)
        places = starts[:, None] + torch.arange(length.shape[1], device=first.device)
        logits = last_logits.gather(1, places.clamp(max=last_logits.shape[1] - 1)) + length
        logits = logits + source.pair_logits[steps // (len(steps) // len(source.pair_logits)), starts]
        chosen = logits.log_softmax(-1).gather(1, (last - first)[:, None])[:, 0]
        return (chosen * (first != NOWHERE)).view_as(output_ids)

    def _step_logits(self, features: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """[steps, words] for a piece's last word, and [steps, length]."""
        batch, words, size = memory.shape
        last = self.query(features).view(batch, -1, size).bmm(memory.mT).float() * size**-0.5
        return last.view(-1, words), self.length(features).float()


def _near_products(left: Tensor, right: Tensor, reach: int) -> Tensor:
    """[batch, words, reach] dot products of left[i] and right[i + k]. Working in blocks keeps it linear in the text."""
    words = left.shape[1]
    spare = -words % reach
    blocks = pad(left, (0, 0, 0, spare)).unflatten(1, (-1, reach))  # [batch, blocks, reach, size]
    windows = pad(right, (0, 0, 0, spare + reach)).unfold(1, 2 * reach, reach)  # [batch, blocks, size, 2 * reach]
    products = (blocks @ windows).flatten(2)
    # Read in rows that are one longer, each block's row i begins at its own column i.
    return pad(products, (0, reach)).unflatten(2, (reach, -1))[..., :reach].flatten(1, 2)[:, :words]
