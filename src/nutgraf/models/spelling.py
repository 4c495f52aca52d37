"""From the tokenizer's runs of ids to one position for each word, and back again.

Inside a model a word has an *output id*: its vocabulary id if the model can generate it, and otherwise the number of
generated words plus the position where the word first stands in that row's source. `pieces` has the output ids of a
model that copies several words in a step.
"""

from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import pad

from .token_ids import (
    BOS,
    CAPITAL,
    EOS,
    FIRST_MARK,
    FORM_BYTES,
    GLUED,
    KEY_BYTES,
    MARK_OFFSETS,
    PAD,
    RESERVED_WORDS,
    SPELLING_TOKENS,
    UNKNOWN,
    UPPER,
    Mark,
)

IMPOSSIBLE = -1e9  # a finite log of zero: -inf would make gradients NaN
NOWHERE = -1  # the place in the source of a word that was generated
_MIXERS = (-7046029254386353131, -4658895280553007687)  # splitmix64's odd constants, as signed integers
# A word's `traits` add up what its spelling ids say, in fields of eight bits. The lowest field holds its marks.
_WIDER, _MARK_IDS, _CAPITALS, _UPPER, _DIGITS = 8, 16, 24, 40, 48


@cache
def _traits_of_spelling_ids() -> list[int]:
    """Its first entry is for all other ids."""
    traits = dict.fromkeys(range(-1, len(SPELLING_TOKENS)), 0)
    traits |= {offset: int(mark) + (1 << _MARK_IDS) for mark, offset in MARK_OFFSETS.items()}
    traits[MARK_OFFSETS[Mark.WIDE]] = (1 << _WIDER) + (1 << _MARK_IDS)
    traits |= {FORM_BYTES + byte: 1 << _CAPITALS for byte in range(ord("A"), ord("Z") + 1)}
    traits |= {KEY_BYTES + byte: 1 << _DIGITS for byte in b"0123456789"}
    return list((traits | {CAPITAL: 1 << _CAPITALS, UPPER: (1 << _CAPITALS) + (1 << _UPPER)}).values())


@dataclass
class Summary:
    """Finished summaries with one position for each word, from the start token to the end token."""

    ids: Tensor  # [summaries, words] vocabulary ids, `PAD` after the end
    places: Tensor  # [summaries, words] each word's position in the source, or `NOWHERE`
    follows: Tensor  # [summaries, words] whether the source has it straight after the word before it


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
    traits: Tensor  # [batch, words] see `has`, `widths`, `has_capital` and so on
    numbers: Tensor  # [batch, words] each word's number among all of its text's words, boilerplate included
    mask: Tensor  # [batch, words]
    longest_piece: int = 1

    @classmethod
    def collapse(cls, token_ids: Tensor, is_token: Tensor, first_spelling_id: int, generated_size: int) -> Self:
        is_head = is_token & (token_ids < first_spelling_id)  # [batch, tokens]
        word_of = (is_head.cumsum(1) - 1).clamp(min=0)
        counts = is_head.sum(1, keepdim=True)
        longest = int(counts.max()) if counts.is_cpu else token_ids.shape[1]  # asking a GPU would stall it
        numbers = torch.arange(rounded_up(longest), device=token_ids.device).expand(len(token_ids), -1)

        def sum_by_word(values: Tensor) -> Tensor:
            return torch.zeros_like(numbers).scatter_add_(1, word_of, values)

        position = torch.arange(token_ids.shape[1], device=token_ids.device)
        ids, starts = sum_by_word(token_ids * is_head), sum_by_word(position * is_head)
        is_key_byte = is_token & ~is_head & (token_ids < first_spelling_id + FORM_BYTES)
        hashes = (token_ids + ((position - starts.gather(1, word_of)) << 32)) * _MIXERS[0]
        hashes = (hashes ^ (hashes >> 29)) * _MIXERS[1]
        keys = ids + sum_by_word((hashes ^ (hashes >> 32)) * is_key_byte)
        spelling = (token_ids - first_spelling_id + 1).clamp(min=0) * is_token
        traits = sum_by_word(token_ids.new_tensor(_traits_of_spelling_ids())[spelling])
        sizes, mask = sum_by_word(is_token.long()), numbers < counts
        return cls(token_ids, first_spelling_id, generated_size, ids, keys, starts, sizes, traits, numbers, mask)

    def select(self, rows: Tensor) -> Self:
        selected = copy(self)
        tensors = {name: value for name, value in vars(self).items() if isinstance(value, Tensor)}
        vars(selected).update({name: value.index_select(0, rows) for name, value in tensors.items()})
        return selected

    def without_boilerplate(self) -> Self:
        is_kept = self.mask & ~self.has(Mark.BOILERPLATE)
        if is_kept.is_cpu and torch.equal(is_kept, self.mask):
            return self
        order, kept = is_kept.argsort(dim=1, descending=True, stable=True), copy(self)
        kept.mask = is_kept.gather(1, order)
        for name in ("ids", "keys", "starts", "sizes", "traits", "numbers"):
            setattr(kept, name, getattr(self, name).gather(1, order) * kept.mask)
        return kept

    def has(self, mark: Mark) -> Tensor:
        return (self.traits & int(mark)) > 0

    def _trait(self, shift: int, bits: int = 8) -> Tensor:
        return (self.traits >> shift) & ((1 << bits) - 1)

    @property
    def widths(self) -> Tensor:
        """How much of a headline's room each word takes up."""
        return 1 + self._trait(_WIDER)

    @property
    def has_capital(self) -> Tensor:
        """Beyond any that the word usually has."""
        return self._trait(_CAPITALS, 16) > 0

    @property
    def is_upper_case(self) -> Tensor:
        return self._trait(_UPPER) > 0

    @property
    def is_unknown_number(self) -> Tensor:
        return self._trait(_DIGITS) > 0

    @property
    def is_copyable(self) -> Tensor:
        return self.mask & (self.ids != EOS)

    @property
    def opens_sentence(self) -> Tensor:
        return pad(is_sentence_end(self.ids), (1, -1), value=True)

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

    def at(self, values: Tensor, places: Tensor) -> Tensor:
        """[batch, words] values at [batch * beams, steps] places. Those `NOWHERE` get the first word's."""
        return values.gather(1, places.clamp(min=0).reshape(len(values), -1)).view_as(places)

    def vocabulary_ids(self, output_ids: Tensor) -> Tensor:
        """The vocabulary ids of [batch * beams, steps] output ids."""
        copied = self.at(self.ids, output_ids - self.generated_size)
        return torch.where(output_ids < self.generated_size, output_ids, copied)

    def start_ids(self, output_ids: Tensor) -> Tensor:
        """What the head chose at each step."""
        return output_ids

    def matches(self, output_ids: Tensor) -> Tensor:
        """[batch * beams, steps, words]: where each of [batch * beams, steps] output ids stands in its source."""
        by_source = output_ids.reshape(len(self.ids), -1, 1)
        return (by_source == self.output_ids[:, None]).view(*output_ids.shape, -1)

    def summary(self, output_ids: Tensor) -> Summary:
        """The words of [batch * beams, steps] output ids."""
        output_ids = padded_after_end(output_ids)
        match = self.matches(output_ids) & (output_ids > EOS)[..., None]
        follows = match & pad(match, (1, 0, 1, 0))[:, :-1, :-1]
        # Of a word's places, prefer one that continues a copied phrase, then one spelt in the usual way.
        is_usual = self.sizes - self._trait(_MARK_IDS) == 1
        plainness = (1 + 2 * is_usual + ~self.opens_sentence).to(torch.uint8)
        plainness = plainness.repeat_interleave(len(output_ids) // len(self.ids), 0)
        rank, place = (match * plainness[:, None] + follows.to(torch.uint8) * 8).max(-1)  # [batch * beams, steps]
        return Summary(self.vocabulary_ids(output_ids), place.masked_fill(rank == 0, NOWHERE), rank >= 8)

    def spell_out(self, summary: Summary, capitalized: Tensor | None = None) -> Tensor:
        """Token ids, with each word of the source spelt as it is there. `capitalized` is a mask like `summary.ids`."""
        ids, places, first = summary.ids, summary.places, self.first_spelling_id
        is_copied = places != NOWHERE
        own_sizes = torch.where(is_copied, self.at(self.sizes, places), ids != PAD).flatten()
        sizes = own_sizes if capitalized is None else own_sizes + capitalized.flatten()

        # One entry for each token of each word of each summary.
        word = torch.repeat_interleave(sizes)
        offset = torch.arange(len(word), device=ids.device) - (sizes.cumsum(0) - sizes)[word]
        row = word // ids.shape[1]
        column = (self.at(self.starts, places).flatten()[word] + offset).clamp(max=self.token_ids.shape[1] - 1)
        copied = self.token_ids[row // (len(ids) // len(self.ids)), column]
        tokens = torch.where(is_copied.flatten()[word], copied, ids.flatten()[word])

        # A capital that only opened a sentence goes when a known word lands in the middle of one.
        opens_summary_sentence = pad(is_sentence_end(ids) | (ids == BOS), (1, -1), value=True)
        keeps_capital = opens_summary_sentence | ~self.at(self.opens_sentence & (self.ids > EOS), places)
        is_dropped = (tokens >= first + FIRST_MARK) & (tokens < first + CAPITAL)
        is_dropped |= (tokens == first + CAPITAL) & ~keeps_capital.flatten()[word]
        is_dropped |= (tokens == first + GLUED) & ~summary.follows.flatten()[word]
        is_added = offset == own_sizes[word]
        is_kept = is_added | ~is_dropped

        lengths = torch.bincount(row[is_kept], minlength=len(ids))
        is_token = torch.arange(int(lengths.max()), device=ids.device) < lengths[:, None]
        tokens = tokens.masked_fill(is_added, first + CAPITAL)[is_kept]
        return torch.full_like(is_token, PAD, dtype=torch.long).masked_scatter_(is_token, tokens)


def padded_after_end(output_ids: Tensor) -> Tensor:
    return output_ids.masked_fill(pad((output_ids == EOS).cumsum(1), (1, -1)) > 0, PAD)


def rounded_up(size: int) -> int:
    """To one of eight sizes in each doubling. On a CPU, torch compiles a kernel for every new shape."""
    step = 1 << max(3, size.bit_length() - 4)
    return max(step, size + -size % step)


def is_sentence_end(ids: Tensor) -> Tensor:
    return (ids > EOS) & (ids < len(RESERVED_WORDS))
