"""Adapts the parts of `generate` that deal in token ids to a model that writes output ids (see `spelling`)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import LogitsProcessor

from .spelling import Words
from .token_ids import BOS, EOS


def spelt(output_ids: Tensor, source: Words) -> Tensor:
    """Token ids. An empty source gets an empty summary."""
    is_empty = (source.ids[:, :1] == EOS) | ~source.mask[:, :1]
    is_empty = is_empty.repeat_interleave(len(output_ids) // len(is_empty), 0)
    return source.spell_out(output_ids.masked_fill(is_empty & (output_ids != BOS), EOS))


class Scores(tuple[Tensor, ...]):
    """Each step's scores, with the output ids that index them."""

    output_ids: Tensor

    def of_chosen(self, beam_indices: Tensor | None, normalize: bool) -> Tensor:
        """[sequences, words]"""
        scores = torch.stack(self, 1)  # [batch * beams, steps, output ids]
        scores = scores.log_softmax(-1) if normalize else scores
        if beam_indices is None:
            beam_indices = torch.arange(len(scores), device=scores.device)[:, None].expand(-1, len(self))
        steps = int((beam_indices >= 0).sum(1).max())
        beams, position = beam_indices[:, :steps].long(), torch.arange(steps, device=scores.device)
        return scores[beams.clamp(min=0), position, self.output_ids[:, -steps:]].masked_fill(beams < 0, 0)


class BadPhrases(LogitsProcessor):
    """`bad_words_ids`, for generated and copied words alike, in any of their spellings."""

    def __init__(self, phrases: Sequence[Sequence[int]], source: Words) -> None:
        ids = [source.ids.new_tensor([id_ for id_ in phrase if id_ > BOS and id_ != EOS]) for phrase in phrases]
        padded = pad_sequence(ids, batch_first=True)
        if not padded.numel() or not ((padded[:, 0] > 0) & (padded[:, 0] < source.first_spelling_id)).all():
            raise ValueError("only whole words can be banned: pass the tokenizer's ids for each")
        words = Words.collapse(padded, padded > 0, source.first_spelling_id, source.generated_size)
        rows = source.ids.new_zeros(len(source.ids))
        self.phrases = [
            source.output_ids_of(words.select(rows + index))[:, :size]  # [batch, words]
            for index, size in enumerate(words.mask.sum(1).tolist())
        ]

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        scores = scores.clone()
        for phrase in self.phrases:
            start = input_ids.shape[1] - phrase.shape[1] + 1
            if start >= 0:
                phrase = phrase.repeat_interleave(len(input_ids) // len(phrase), 0)
                is_next = (input_ids[:, start:] == phrase[:, :-1]).all(1, keepdim=True)
                scores.scatter_(1, phrase[:, -1:] * is_next, -torch.inf)
        return scores


class SpellingStreamer:
    """Hands a streamer each new word as the tokenizer's ids."""

    def __init__(self, streamer: Any, source: Words) -> None:
        if len(source.ids) > 1:
            raise ValueError("a streamer takes one text at a time")
        self.streamer, self.source = streamer, source
        self.written: list[int] = []
        self.sent = 0

    def put(self, output_ids: Tensor) -> None:
        self.written += output_ids.flatten().tolist()
        tokens = spelt(self.source.ids.new_tensor([self.written]), self.source).cpu()
        self.streamer.put(tokens[:, self.sent :])
        self.sent = tokens.shape[1]

    def end(self) -> None:
        self.streamer.end()
