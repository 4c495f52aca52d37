"""The copy mechanism of both model families (See et al. 2017; equations 2 and 3 of the typed-decoder paper)."""

from dataclasses import dataclass, fields
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, pad
from transformers.utils import ModelOutput

from .analysis import Tags
from .pieces import PieceWords
from .spelling import IMPOSSIBLE, NOWHERE, Words
from .token_ids import EOS

# A piece's distance from the last one's end falls in one of these ranges. 1 would simply continue it.
_DISTANCE_BOUNDS = (-48, -24, -12, -6, 0, 1, 2, 3, 4, 5, 7, 10, 15, 23, 35, 55, 90)


@dataclass
class EncodedSource(ModelOutput):
    last_hidden_state: Tensor  # [batch, words, size]
    words: Words = None  # type: ignore[assignment]  # a ModelOutput's later fields must default to None
    prior: Tensor = None  # type: ignore[assignment]  # [batch, words] added to the logits of attention over the source
    mean: Tensor = None  # type: ignore[assignment]  # [batch, size]
    for_decoder: Any = None  # a tuple of [batch, ...] that the family's decoder needs, computed once
    pair_logits: Tensor = None  # type: ignore[assignment]  # [batch, start, length] see `PieceLength`
    sentiment: Tensor = None  # type: ignore[assignment]  # [batch, sentiments] logits
    tags: Tags = None  # type: ignore[assignment]

    def select(self, rows: Tensor) -> "EncodedSource":
        """What the decoder needs of some of the rows."""
        for_decoder = tuple(tensor.index_select(0, rows) for tensor in self.for_decoder)
        tensors: dict[str, Any] = {
            name: value.index_select(0, rows) for name, value in vars(self).items() if isinstance(value, Tensor)
        }
        return EncodedSource(words=self.words.select(rows), for_decoder=for_decoder, **tensors)


@dataclass
class Steps:
    """What a decoder knows at each step, with the steps of all rows in one flat dimension."""

    features: Tensor  # [steps, features]
    attention: Tensor  # [steps, words] float32 logits, `IMPOSSIBLE` on padding
    gate: Tensor  # [steps] float32 logit of p_gen
    rows: Tensor  # [steps] the source that each step reads

    def select(self, index: Tensor) -> "Steps":
        return Steps(*(getattr(self, field.name)[index] for field in fields(self)))


class DecoderCache:
    """A decoder's state between steps of `generate`: named tensors with one row for each beam."""

    is_compileable = False

    def __init__(self) -> None:
        self.length = 0
        self.tensors: dict[str, Tensor] = {}

    def get_seq_length(self) -> int:
        return self.length

    def reorder_cache(self, beam_idx: Tensor) -> None:
        self.tensors = {name: tensor.index_select(0, beam_idx) for name, tensor in self.tensors.items()}


class Pointer(nn.Module):
    """Attention over the source and the gate between generating and copying.

    With `cues`, the attention also knows which source words follow the last word or two written, and which were
    written already. That teaches it to copy whole phrases, unknown words included, and not to repeat itself. For
    pieces, it knows instead how far each word is from the last piece's end.
    """

    def __init__(self, state_size: int, memory_size: int, input_size: int, cues: bool, pieces: bool) -> None:
        super().__init__()
        self.query = nn.Linear(state_size, memory_size)
        self.cue_weights = nn.Linear(state_size, len(_DISTANCE_BOUNDS) + 2 if pieces else 3) if cues else None
        self.gate = nn.Linear(state_size + memory_size + input_size, 1)

    def forward(
        self, states: Tensor, inputs: Tensor, written: Tensor, source: EncodedSource, cache: DecoderCache
    ) -> Steps:
        """`states` (s_t), `inputs` (x_t) and `written` output ids are [batch * beams, steps, ...].

        The beams of a row share its source.
        """
        memory = source.last_hidden_state  # h_k
        batch, words, size = memory.shape
        logits = self.query(states).reshape(batch, -1, size).bmm(memory.mT).float() * size**-0.5
        if self.cue_weights is not None:
            weights = self.cue_weights(states).float()  # [batch * beams, steps, cues]
            if isinstance(source.words, PieceWords):
                bonus = _piece_bonus(weights, written, source.words, cache)
            else:
                bonus = _word_bonus(weights, source.words.matches(written), cache)
            logits = logits + bonus.view_as(logits)
        logits = logits + source.prior[:, None]  # [batch, beams * steps, words]
        context = logits.softmax(-1).to(memory.dtype) @ memory  # h*_t
        features = torch.cat([states.flatten(0, 1), context.flatten(0, 1)], -1)
        gate = self.gate(torch.cat([features, inputs.flatten(0, 1)], -1)).squeeze(-1).float()
        rows = torch.arange(batch, device=memory.device).repeat_interleave(logits.shape[1])
        return Steps(features, logits.view(-1, words), gate, rows)


def _word_bonus(weights: Tensor, match: Tensor, cache: DecoderCache) -> Tensor:
    """Shaped like `match`, [batch * beams, steps, words]."""
    after_one = pad(match, (1, 0))[..., :-1]
    earlier = torch.cat([cache.tensors.get("after_one", torch.zeros_like(match[:, :1])), after_one[:, :-1]], 1)
    after_two = after_one & pad(earlier, (1, 0))[..., :-1]
    cache.tensors["after_one"] = after_one[:, -1:]
    return weights[..., :1] * after_one + weights[..., 1:2] * after_two + weights[..., 2:] * _seen(match, cache)


def _piece_bonus(weights: Tensor, written: Tensor, words: PieceWords, cache: DecoderCache) -> Tensor:
    """[batch * beams, steps, words]"""
    _, last = words.spans(written)
    ends = torch.cat([cache.tensors.get("end", torch.full_like(last[:, :1], NOWHERE)), last], 1)
    latest_piece = (torch.arange(ends.shape[1], device=ends.device) * (ends != NOWHERE)).cummax(1).values
    ends = ends.gather(1, latest_piece)[:, 1:]  # a generated word keeps the end before it
    cache.tensors["end"] = ends[:, -1:]

    size = words.ids.shape[1]
    buckets = torch.bucketize(torch.arange(-size, size + 1, device=ends.device), ends.new_tensor(_DISTANCE_BOUNDS))
    by_end = buckets.unfold(0, size, 1)  # row r has the buckets of each word's distance from word `size - r`
    return weights.gather(-1, by_end[size - ends]) + weights[..., -1:] * _seen(words.matches(written), cache)


def _seen(match: Tensor, cache: DecoderCache) -> Tensor:
    """The words that were written up to each step."""
    seen = match if match.shape[1] == 1 else match.cumsum(1, dtype=torch.int16) > 0
    seen = seen | cache.tensors["seen"] if "seen" in cache.tensors else seen
    cache.tensors["seen"] = seen[:, -1:]
    return seen


def extended_distribution(generated: list[Tensor], copied: Tensor, source_ids: Tensor) -> Tensor:
    """Equation 3: [steps, output ids], from the shares of [steps, generated words], in parts, and [steps, words]."""
    parts = [copied.new_zeros(len(copied), EOS), *generated, torch.zeros_like(copied)]
    return torch.cat(parts, 1).scatter_add_(1, source_ids, copied)


def target_log_probability(
    log_vocabulary: Tensor, attention: Tensor, gate: Tensor, source_ids: Tensor, targets: Tensor
) -> Tensor:
    """The log of equation 3 at [steps] `targets` alone, without building the extended distribution."""
    size = log_vocabulary.shape[1]
    generated = log_vocabulary.gather(1, (targets[:, None] - EOS).clamp(max=size - 1)).squeeze(1)
    generated = generated.masked_fill(targets - EOS >= size, IMPOSSIBLE)
    copied = attention.log_softmax(-1).masked_fill(source_ids != targets[:, None], IMPOSSIBLE).logsumexp(-1)
    return torch.logaddexp(logsigmoid(gate) + generated, logsigmoid(-gate) + copied)


class CopyHead(nn.Module):
    """One softmax over the generated words (equation 1), mixed with the attention if the model copies."""

    def __init__(
        self, feature_size: int, output_size: int, generated_size: int, copies: bool, softmaxes: int = 1
    ) -> None:
        super().__init__()
        self.copies = copies
        self.project = nn.Linear(feature_size, output_size * softmaxes)
        self.words = nn.Linear(output_size, generated_size - EOS)

    def log_vocabulary(self, steps: Steps, source: Words) -> Tensor:
        """[steps, generated words] log P_vocab."""
        return self.words(self.project(steps.features)).log_softmax(-1, dtype=torch.float32)

    def gate(self, steps: Steps) -> Tensor:
        return steps.gate if self.copies else torch.full_like(steps.gate, -IMPOSSIBLE)

    def distribution(self, steps: Steps, source: Words) -> Tensor:
        """[steps, output ids] P(w)."""
        gate = self.gate(steps)[:, None]
        generated = self.log_vocabulary(steps, source).exp() * gate.sigmoid()
        copied = steps.attention.softmax(-1) * (-gate).sigmoid()
        return extended_distribution([generated], copied, source.output_ids.index_select(0, steps.rows))

    def losses(self, steps: Steps, source: Words, targets: Tensor) -> Tensor:
        """[steps] for target output ids that the model can write."""
        source_ids = source.output_ids[steps.rows]
        return -target_log_probability(
            self.log_vocabulary(steps, source), steps.attention, self.gate(steps), source_ids, targets
        )
