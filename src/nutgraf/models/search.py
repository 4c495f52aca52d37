"""Greedy and beam search that stop working on a text once its summary has ended.

Most summaries end within five steps while the longest of a batch takes twenty, and transformers' loops run every row
to the end. These give the same results, and hand anything beyond plain search back to those loops.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers import GenerationConfig
from transformers.generation import EosTokenCriteria, GenerationMixin, MaxLengthCriteria

from .copying import DecoderCache
from .guarantees import Guarantees
from .spelling import IMPOSSIBLE
from .token_ids import EOS

_GPU_STEPS_BETWEEN_CHECKS = 4  # a check makes the host wait for the device
_WORTH_DROPPING = 0.7  # dropping rows copies the encoder's states of the rest


class Found(NamedTuple):
    sequences: Tensor  # [summaries, 1 + steps] output ids. Those after a row's end mean nothing.
    probabilities: Tensor  # [summaries, 1 + steps] of each one


def search(
    model: Any,
    input_ids: Tensor,
    logits_processor: Any,
    stopping_criteria: Any,
    generation_config: GenerationConfig,
    **model_kwargs: Any,
) -> Any:
    """For `custom_generate`. Gives `Found`, or what transformers' loop gives."""
    config, has_beams = generation_config, generation_config.num_beams > 1
    guarantees = next((one for one in logits_processor if isinstance(one, Guarantees)), None)
    is_plain = (
        all(one is guarantees for one in logits_processor)
        and not (config.do_sample or config.return_dict_in_generate or config.early_stopping == "never")
        and {type(criteria) for criteria in stopping_criteria} == {EosTokenCriteria, MaxLengthCriteria}
        and config.eos_token_id in (EOS, [EOS])
        and config.use_cache
        and input_ids.shape[1] == 1
    )
    if not is_plain:
        stock = GenerationMixin._beam_search if has_beams else GenerationMixin._sample
        return stock(model, input_ids, logits_processor, stopping_criteria, config, **model_kwargs)
    sequences = pad(input_ids, (0, config.max_length - 1))
    live = LiveTexts(model, model_kwargs["encoder_outputs"], config.num_beams, guarantees)
    return _beam_search(live, sequences, config) if has_beams else _greedy_search(live, sequences)


class LiveTexts:
    """The decoder's state for the texts that are still being summarized."""

    def __init__(self, model: Any, source: Any, beams: int, guarantees: Guarantees | None) -> None:
        self.model, self.source, self.guarantees, self.cache = model, source, guarantees, DecoderCache()
        self.beams = torch.arange(beams, device=source.words.ids.device)
        self.rows = torch.arange(len(source.words.ids), device=self.beams.device)  # in the batch
        self.is_done = torch.zeros_like(self.rows, dtype=torch.bool)

    def next_distribution(self, written: Tensor) -> Tensor:
        """[texts * beams, output ids] after the [texts * beams, steps] output ids so far."""
        words, last = self.source.words, written[:, -1:]
        steps = self.model.advance(words.vocabulary_ids(last), last, self.source, self.cache)
        probabilities = self.model.distribution(steps, self.source)
        return self.guarantees.restrict(written, probabilities) if self.guarantees else probabilities

    def finish(self, is_done: Tensor) -> bool:
        """Marks [texts] as done, drops them when that pays, and tells whether all are."""
        self.is_done |= is_done
        if self.rows.device.type != "cpu" and self.cache.length % _GPU_STEPS_BETWEEN_CHECKS:
            return False
        running = len(self.rows) - int(self.is_done.sum())
        size = max(4, 1 << (running - 1).bit_length())  # few sizes, since each needs its kernels compiled
        if running and size <= _WORTH_DROPPING * len(self.rows):
            kept = self.is_done.argsort(stable=True)[:size]
            self.rows, self.is_done, self.source = self.rows[kept], self.is_done[kept], self.source.select(kept)
            self.guarantees = self.guarantees and self.guarantees.select(kept, self.source.words)
            self.cache.reorder_cache((kept[:, None] * len(self.beams) + self.beams).flatten())
        return not running


def _greedy_search(live: LiveTexts, sequences: Tensor) -> Found:
    chosen = torch.ones_like(sequences, dtype=torch.float32)
    for position in range(1, sequences.shape[1]):
        best = live.next_distribution(sequences[live.rows, :position]).max(-1)
        chosen[live.rows, position], sequences[live.rows, position] = best
        if live.finish(best.indices == EOS):
            break
    return Found(sequences[:, : position + 1], chosen[:, : position + 1])


def _beam_search(live: LiveTexts, sequences: Tensor, config: GenerationConfig) -> Found:
    beams, length = config.num_beams, sequences.shape[1]
    # Each step's output id and its probability move together: [batch, beams, 2, length]. Floats hold the ids exactly.
    growing = torch.stack([sequences, torch.ones_like(sequences)], 1).float().unflatten(0, (-1, beams))
    ended = growing.clone()
    ended_scores = torch.full(ended.shape[:2], IMPOSSIBLE, device=ended.device)  # [batch, beams], best first
    scores = ended_scores.masked_fill(live.beams == 0, 0)

    for position in range(1, length):
        rows, penalty = live.rows, position**config.length_penalty
        # Twice as many candidates as beams leaves enough that do not end. Only these need their logarithm.
        written = growing[rows, :, 0, :position].flatten(0, 1).long()
        probabilities, words = live.next_distribution(written).topk(2 * beams, sorted=False)
        top, index = (probabilities.log() + scores[rows].view(-1, 1)).view(len(rows), -1).topk(2 * beams)
        parents = index // (2 * beams)
        candidates = growing[rows[:, None], parents]  # [texts, 2 * beams, 2, length]
        candidates[..., position] = torch.stack(
            [one.view(len(rows), -1).gather(1, index) for one in (words, probabilities)], -1
        )
        ends = (candidates[..., 0, position] == EOS) | (position == length - 1)

        new_scores = (top / penalty).masked_fill(~ends | live.is_done[:, None], IMPOSSIBLE)[:, :beams]
        ended_scores[rows], order = torch.cat([ended_scores[rows], new_scores], 1).topk(beams)
        ended[rows] = torch.cat([ended[rows], candidates], 1).take_along_dim(order[..., None, None], 1)
        scores[rows], order = top.masked_fill(ends, IMPOSSIBLE).topk(beams)
        growing[rows] = candidates.take_along_dim(order[..., None, None], 1)
        first_beams = torch.arange(len(rows), device=rows.device)[:, None] * beams
        live.cache.reorder_cache((first_beams + parents.gather(1, order)).flatten())

        worst = ended_scores[rows, -1]
        if live.finish(worst > IMPOSSIBLE if config.early_stopping else scores[rows, 0] / penalty <= worst):
            break
    sequences, chosen = ended[:, : config.num_return_sequences, :, : position + 1].flatten(0, 1).unbind(1)
    return Found(sequences.long(), chosen)
