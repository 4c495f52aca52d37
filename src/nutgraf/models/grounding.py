"""Holds a summary to what its source says, by ruling out next words."""

from copy import copy
from enum import IntEnum

import torch
from torch import Tensor
from torch.nn.functional import embedding, pad
from transformers import LogitsProcessor

from .spelling import Words
from .token_ids import EOS, PAD, RESERVED_WORDS

_LAST_RESORT = 1e-30  # not 0, so that a summary can always go on or end
_MOST_FREE_PRAISE = 48
_NEGATION_REACH = 4  # words of the summary


class Role(IntEnum):
    """The columns of a model's `word_roles`."""

    BOUND = 0  # written only if the source has it
    OPEN = 1  # cannot end a phrase
    STRANDS = 2  # lets the next word end one all the same, as in "what you pay for"
    ONCE = 3  # not written twice
    NEGATOR = 4
    FILLER = 5  # a negation reaches past it, as in "not very good"
    NUMBER = 6  # or a code; it keeps its unit
    PUNCTUATION = 7
    PRAISE = 8  # a negative summary has it only after a negator
    STOCK = 9  # among the commonest words of titles
    BRACKET = 10  # or a quotation mark


class Grounding(LogitsProcessor):
    """docs/models.md lists the rules. A ruled-out word's probability is not shared among the rest."""

    def __init__(self, roles: Tensor, words: Words, is_negative: Tensor | None) -> None:
        self.roles, self.words = roles, words  # [vocabulary, roles]
        ids, source = words.output_ids, embedding(words.ids, roles)  # [batch, words], [batch, words, roles]
        is_free = pad(~roles[: words.generated_size, Role.BOUND], (0, ids.shape[1]))
        self.allowed = is_free.float().repeat(len(ids), 1).scatter_(1, ids, 1.0)  # [batch, output ids]
        self.applies: Tensor | None = None
        self.bound = ids * source[..., Role.BOUND]

        is_content, position = ~source[..., Role.FILLER], torch.arange(ids.shape[1], device=ids.device)
        in_reach = pad(source[..., Role.NEGATOR].gather(1, (position * is_content).cummax(1).values), (1, -1))
        is_negated = in_reach & is_content & (ids > EOS) & ~(source[..., Role.NEGATOR] | source[..., Role.PUNCTUATION])
        is_asserted = torch.zeros_like(self.allowed, dtype=torch.bool).scatter_(1, ids * ~is_negated, True)
        self.negated = ids * ~is_asserted.gather(1, ids)  # `PAD` for all other words
        if is_negative is not None:
            is_praise = is_free[: words.generated_size] & roles[: words.generated_size, Role.PRAISE]
            free_praise = is_praise.byte().topk(min(_MOST_FREE_PRAISE, len(is_praise)))  # `nonzero` would stall a GPU
            self.negated = torch.where(source[..., Role.PRAISE] & is_negative[:, None], ids, self.negated)
            praise = free_praise.indices * free_praise.values * is_negative[:, None]
            self.negated = torch.cat([self.negated, praise], 1)

    def exempt(self, rows: Tensor) -> None:
        """Lifts every rule for the rows of a [batch] mask."""
        self.allowed.masked_fill_(rows[:, None], 1.0)
        self.applies = ~rows[:, None, None]

    def select(self, rows: Tensor, words: Words) -> "Grounding":
        selected = copy(self)
        selected.words = words
        selected.allowed, selected.bound, selected.negated = self.allowed[rows], self.bound[rows], self.negated[rows]
        selected.applies = None if self.applies is None else self.applies[rows]
        return selected

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        return self.restrict(input_ids, scores.exp()).log()

    def restrict(self, written: Tensor, probabilities: Tensor) -> Tensor:
        """Changes [batch * beams, output ids] in place, given the [batch * beams, steps] output ids so far."""
        batch, rows = len(self.allowed), len(written)
        roles = embedding(self.words.vocabulary_ids(written), self.roles).unbind(-1)  # each [batch * beams, steps]
        is_open = roles[Role.OPEN][:, -1:]
        if written.shape[1] > 1:
            is_open = is_open > roles[Role.STRANDS][:, -2:-1]
        endings = torch.arange(EOS, len(RESERVED_WORDS), device=written.device)
        has_negator = roles[Role.NEGATOR][:, -_NEGATION_REACH:].any(1).view(batch, -1, 1)
        unwanted = [
            torch.cat([endings.expand(rows, -1), written[:, -1:]], 1) * is_open,
            written * roles[Role.ONCE],
            torch.where(has_negator, PAD, self.negated[:, None]).view(rows, -1),
        ]
        if written.shape[1] > 2:
            is_repeat = (written[:, :-2] == written[:, -2:-1]) & (written[:, 1:-1] == written[:, -1:])
            unwanted.append(written[:, 2:] * is_repeat)
        is_number = roles[Role.NUMBER][:, -1:]
        if not is_number.is_cpu or is_number.any():
            unwanted.append(self._wrong_units(written[:, -1:]) * is_number)
        ids = torch.cat(unwanted, 1)
        if self.applies is not None:
            ids = (ids.view(batch, -1, ids.shape[1]) * self.applies).view_as(ids)
        probabilities.scatter_(1, ids, probabilities.gather(1, ids).clamp_(max=_LAST_RESORT))
        return probabilities.view(batch, -1, probabilities.shape[1]).mul_(self.allowed[:, None]).view(rows, -1)

    def _wrong_units(self, last: Tensor) -> Tensor:
        """[batch * beams, words]: the source's bound words, but for those that follow `last` there."""
        bound = self.bound.repeat_interleave(len(last) // len(self.bound), 0)
        units = bound * pad(self.words.matches(last)[:, 0], (1, -1))
        is_unit = self.allowed.new_zeros(len(last), self.allowed.shape[1], dtype=torch.bool).scatter_(1, units, True)
        return bound * ~is_unit.gather(1, bound)
