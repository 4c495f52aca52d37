"""From the tokenizer's runs of ids to one position for each word, and back again.

Inside a model a word has an *output id*: its vocabulary id if the model can generate it, and otherwise the number of
generated words plus the position where the word first stands in that row's source.
"""

from copy import copy
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import pad

from .token_ids import BOS, CAPITAL, EOS, FORM_BYTES, GLUED, PAD, RESERVED_WORDS, UNKNOWN

_MIXERS = (-7046029254386353131, -4658895280553007687)  # splitmix64's odd constants, as signed integers


@dataclass
class Words:
    """A batch of texts with one position for each word, padded on the right."""

    token_ids: Tensor  # [batch, tokens] as the tokenizer wrote them
    first_spelling_id: int
    generated_size: int
    ids: Tensor  # [batch, words] vocabulary ids
    keys: Tensor  # [batch, words] equal for the same word, in the vocabulary or not
    starts: Tensor  # [batch, words] where each word's run starts in `token_ids`
    sizes: Tensor  # [batch, words] each run's length
    mask: Tensor  # [batch, words]

    @classmethod
    def collapse(cls, token_ids: Tensor, is_token: Tensor, first_spelling_id: int, generated_size: int) -> "Words":
        is_head = is_token & (token_ids < first_spelling_id)  # [batch, tokens]
        word_of = (is_head.cumsum(1) - 1).clamp(min=0)
        counts = is_head.sum(1, keepdim=True)
        longest = int(counts.max()) if counts.is_cpu else token_ids.shape[1]  # asking a GPU would stall it
        mask = torch.arange(rounded_up(longest), device=token_ids.device) < counts

        def sum_by_word(values: Tensor) -> Tensor:
            return torch.zeros_like(mask, dtype=torch.long).scatter_add_(1, word_of, values)

        position = torch.arange(token_ids.shape[1], device=token_ids.device)
        ids, starts = sum_by_word(token_ids * is_head), sum_by_word(position * is_head)
        is_key_byte = is_token & ~is_head & (token_ids < first_spelling_id + FORM_BYTES)
        hashes = (token_ids + ((position - starts.gather(1, word_of)) << 32)) * _MIXERS[0]
        hashes = (hashes ^ (hashes >> 29)) * _MIXERS[1]
        keys = ids + sum_by_word((hashes ^ (hashes >> 32)) * is_key_byte)
        return cls(token_ids, first_spelling_id, generated_size, ids, keys, starts, sum_by_word(is_token.long()), mask)

    def select(self, rows: Tensor) -> "Words":
        selected = copy(self)
        tensors = {name: value for name, value in vars(self).items() if isinstance(value, Tensor)}
        vars(selected).update({name: value.index_select(0, rows) for name, value in tensors.items()})
        return selected

    @cached_property
    def output_ids(self) -> Tensor:
        """[batch, words] of these words as a source."""
        return self.output_ids_of(self)

    def output_ids_of(self, other: "Words") -> Tensor:
        """[batch, other's words]; `UNKNOWN` where a word can be neither generated nor copied from this source."""
        keys, positions = self.keys.sort(dim=1, stable=True)
        found = torch.searchsorted(keys, other.keys).clamp(max=keys.shape[1] - 1)
        copy_ids = torch.where(
            keys.gather(1, found) == other.keys, positions.gather(1, found) + self.generated_size, UNKNOWN
        )
        is_generated = ((other.ids >= EOS) & (other.ids < self.generated_size)) | ~other.mask
        return torch.where(is_generated, other.ids, copy_ids)

    def vocabulary_ids(self, output_ids: Tensor) -> Tensor:
        """The vocabulary ids of [batch * beams, steps] output ids."""
        by_source = output_ids.reshape(len(self.ids), -1)
        copied = self.ids.gather(1, (by_source - self.generated_size).clamp(min=0)).view_as(output_ids)
        return torch.where(output_ids < self.generated_size, output_ids, copied)

    def matches(self, output_ids: Tensor) -> Tensor:
        """[batch * beams, steps, words]: where each of [batch * beams, steps] output ids stands in its source."""
        by_source = output_ids.reshape(len(self.ids), -1, 1)
        return (by_source == self.output_ids[:, None]).view(*output_ids.shape, -1)

    def spell_out(self, output_ids: Tensor) -> Tensor:
        """Token ids for [batch * beams, steps] output ids, with each word of the source spelt as it is there."""
        beams = len(output_ids) // len(self.ids)
        sources = self.token_ids.cpu().numpy()
        glued, capital = self.first_spelling_id + GLUED, self.first_spelling_id + CAPITAL
        runs = self._source_runs(output_ids, beams).cpu().numpy()
        rows = []
        for index, row in enumerate(output_ids.tolist()):
            row = row[: row.index(EOS) + 1] if EOS in row else row
            tokens = []
            for output_id, (start, size, keeps_glue, keeps_capital) in zip(
                row, runs[index, : len(row)].tolist(), strict=True
            ):
                if size:
                    run = sources[index // beams, start : start + size].tolist()
                    tokens += [id_ for id_ in run if (keeps_glue or id_ != glued) and (keeps_capital or id_ != capital)]
                else:
                    tokens.append(output_id)
            rows.append(tokens)
        width = max(map(len, rows))
        return output_ids.new_tensor([tokens + [PAD] * (width - len(tokens)) for tokens in rows])

    def _source_runs(self, output_ids: Tensor, beams: int) -> Tensor:
        """[batch * beams, steps, 4]: each word's run in `token_ids`, and whether it keeps its glue and its capital.

        The run is a start and a size, which is 0 where the output id says it all.
        """
        match = self.matches(output_ids)
        follows = match & pad(match, (1, 0, 1, 0))[:, :-1, :-1]
        opens_sentence = pad(is_sentence_end(self.ids), (1, 0), value=True)[:, :-1]
        # Of a word's places, prefer one that continues a copied phrase, then one spelt in the usual way.
        plainness = (1 + 2 * (self.sizes == 1) + ~opens_sentence).to(torch.uint8).repeat_interleave(beams, 0)
        rank, place = (match * plainness[:, None] + follows.to(torch.uint8) * 8).max(-1)  # [batch * beams, steps]

        def at_place(values: Tensor) -> Tensor:
            return values.repeat_interleave(beams, 0).gather(1, place)

        sizes = at_place(self.sizes) * (rank > 0)
        sizes *= (sizes > 1) | (output_ids >= self.generated_size)
        # A capital that only opened a sentence goes when a known word lands in the middle of one.
        opens_summary_sentence = pad(is_sentence_end(output_ids) | (output_ids == BOS), (1, 0), value=True)[:, :-1]
        keeps_capital = opens_summary_sentence | ~at_place(opens_sentence & (self.ids > EOS))
        return torch.stack([at_place(self.starts), sizes, rank >= 8, keeps_capital], -1)


def rounded_up(size: int) -> int:
    """To one of eight sizes in each doubling. On a CPU, torch compiles a kernel for every new shape."""
    step = 1 << max(3, size.bit_length() - 4)
    return max(step, size + -size % step)


def is_sentence_end(ids: Tensor) -> Tensor:
    return (ids > EOS) & (ids < len(RESERVED_WORDS))
