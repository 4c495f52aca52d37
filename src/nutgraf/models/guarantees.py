"""Holds a summary to its text, by ruling out next steps. docs/models.md lists the guarantees, one function each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import pad
from transformers import LogitsProcessor

from .drafts import Draft, Options
from .layout import Layout, first_place
from .pieces import PieceWords
from .spelling import NOWHERE, Words
from .token_ids import EOS
from .word_roles import Role

_LONGEST_GLUE = 4  # words in a row, as in ", but not too"
_MID_CLAUSE_WEIGHT = 0.6  # chosen by blind ratings of validation rows (docs/results.md)
_LAST_RESORT = 1e-30  # not 0, so that a summary can always end


@dataclass(eq=False)
class Guarantees(LogitsProcessor):
    """A ruled-out step's probability is not shared among the rest."""

    rules: Sequence[Callable[["Guarantees", Draft, Options], None]]
    layout: Layout
    word_roles: Tensor  # [vocabulary, roles]
    is_negative: Tensor  # [batch] the texts that an abstractive model judges so
    room: int  # the most words
    plain: bool = False

    @property
    def words(self) -> Words:
        return self.layout.words

    def select(self, rows: Tensor, words: Words) -> "Guarantees":
        return replace(self, layout=self.layout.select(rows, words), is_negative=self.is_negative[rows])

    def generated(self, role: Role) -> Tensor:
        """[generated words] mask."""
        return self.word_roles[: self.words.generated_size, role]

    def generated_at(self, mask: Tensor) -> Tensor:
        """[batch, 1, generated words]: those that the source has somewhere in a [batch, words] mask."""
        size = self.words.generated_size
        found = mask.new_zeros(len(mask), size + 1).scatter_(1, (self.words.ids * mask).clamp(max=size), True)
        return found[:, None, :size]

    @cached_property
    def only_negated(self) -> Tensor:
        is_negated = self.layout.is_negated
        is_content = ~(self.generated(Role.FILLER) | self.generated(Role.PUNCTUATION))
        return self.generated_at(is_negated) & ~self.generated_at(~is_negated) & is_content

    @cached_property
    def absent(self) -> Tensor:
        return ~self.generated_at(self.words.mask)

    @cached_property
    def whole_pieces(self) -> Tensor:
        """[batch, 1, start, length]: those that end where a text may be cut, and close every bracket that they open."""
        words = self.words
        assert isinstance(words, PieceWords)
        is_bracket = self.word_roles[:, Role.BRACKET][words.ids]
        is_inside = is_bracket.cumsum(1) % 2 == 1
        is_balanced = words.by_piece(is_inside) == (is_inside ^ is_bracket)[..., None]
        return (words.by_piece(self.layout.can_end) & is_balanced)[:, None]

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        return self.restrict(input_ids, scores.exp()).log()

    def restrict(self, written: Tensor, probabilities: Tensor) -> Tensor:
        """Changes [batch * beams, output ids] in place, given the [batch * beams, steps] output ids so far."""
        self.favour_clause_ends(probabilities).mul_(self.allowed(written))
        probabilities[:, EOS].clamp_(min=_LAST_RESORT)
        if isinstance(self.words, PieceWords):  # as at transformers' length limit, having to stop costs nothing
            probabilities[:, EOS].masked_fill_(self.room_left(written).flatten() <= 0, 1)
        return probabilities

    def favour_clause_ends(self, probabilities: Tensor) -> Tensor:
        """Changes [batch * beams, ..., output ids] in place. A piece that stops inside a clause is often cut short."""
        if isinstance(self.words, PieceWords) and not self.plain:
            weights = self.words.by_piece(torch.where(self.layout.ends_clause, 1.0, _MID_CLAUSE_WEIGHT))
            pieces = probabilities.view(len(weights), -1, probabilities.shape[-1])[..., self.words.generated_size :]
            pieces.unflatten(-1, weights.shape[1:]).mul_(weights[:, None])
        return probabilities

    def room_left(self, written: Tensor) -> Tensor:
        """[batch, beams, 1] after pieces."""
        words = self.words
        assert isinstance(words, PieceWords)
        (first, last), ends = words.spans(written), words.widths.cumsum(1)
        widths = words.at(ends, last) - words.at(ends - words.widths, first)
        return self.room - torch.where(first == NOWHERE, written > EOS, widths).sum(-1).view(len(ends), -1, 1)

    def allowed(self, written: Tensor) -> Tensor:
        """[batch * beams, output ids] mask."""
        words, draft = self.words, Draft.of(written, self.layout, self.word_roles)
        options = Options.everything(draft, words.generated_size, words.longest_piece)
        for rule in self.rules:
            rule(self, draft, options)

        if isinstance(words, PieceWords):
            lengths = torch.arange(words.longest_piece, device=written.device, dtype=torch.int32)
            pieces = lengths < (options.reach * options.starts)[..., None]  # [batch, beams, start, length]
            pieces = pieces if self.plain else pieces & self.whole_pieces
            allowed = torch.cat([options.generated, pieces.flatten(2)], -1)
        else:  # a word may be written if it may be generated, or copied from any of its places
            allowed = pad(options.generated, (0, words.ids.shape[1]))
            allowed.scatter_(-1, (words.output_ids * words.is_copyable)[:, None] * options.starts, True)
        for ids in options.banned:
            allowed.scatter_(-1, ids, False)
        return allowed.flatten(0, 1)

    def allows(self, written: Tensor) -> Tensor:
        """[batch]: whether [batch, steps] output ids, from the start token on, break no guarantee."""
        is_allowed = torch.ones_like(written[:, 0], dtype=torch.bool)
        for step in range(1, written.shape[1]):
            has_ended = (written[:, :step] == EOS).any(1)
            is_allowed &= (
                has_ended | self.allowed(written[:, :step].contiguous()).gather(1, written[:, step, None])[:, 0]
            )
        return is_allowed


def keep_within_room(on: Guarantees, draft: Draft, options: Options) -> None:
    """For pieces, whose steps are not words. A generated word that needs another needs room for it."""
    widths, left = on.words.widths, on.room_left(draft.written)
    needed = 1 + (on.generated(Role.OPEN) | on.generated(Role.FIRST_HALF)) * (not on.plain)
    options.generated[..., EOS + 1 :] &= needed[EOS + 1 :] <= left

    ends = widths.cumsum(1)
    limits = torch.searchsorted(ends, ((ends - widths)[:, None] + left).flatten(1), right=True, out_int32=True)
    _stop_pieces_at(limits.view_as(options.reach), options)


def copy_nothing_twice(on: Guarantees, draft: Draft, options: Options) -> None:
    """For pieces."""
    _stop_pieces_at(first_place(draft.copied), options)


def copy_something(on: Guarantees, draft: Draft, options: Options) -> None:
    """For an extractive model, whose glue says nothing by itself."""
    options.generated[..., EOS] &= draft.copied.any(-1)
    is_glue = (draft.written > EOS) & (draft.written < on.words.generated_size)
    options.generated[..., EOS + 1 :] &= is_glue[..., -_LONGEST_GLUE:].sum(-1, keepdim=True) < _LONGEST_GLUE


def name_nothing_new(on: Guarantees, draft: Draft, options: Options) -> None:
    """Aspects, names and numbers come only from the text. An extractive model can generate nothing but glue."""
    options.generated &= ~on.generated(Role.BOUND)


def hide_personal_details(on: Guarantees, draft: Draft, options: Options) -> None:
    options.starts &= ~on.layout.is_personal[:, None]
    _stop_pieces_at(on.layout.next_personal[:, None], options)


def keep_units_whole(on: Guarantees, draft: Draft, options: Options) -> None:
    """No word, name or number is cut. `Guarantees.whole_pieces` sees to where a piece ends."""
    options.starts &= draft.continues | (on.layout.can_start[:, None] & ~draft.is_mid_unit)
    options.generated &= ~draft.is_mid_unit

    last = draft.written[..., -1:]
    is_half_written = draft.roles[..., -1:, Role.FIRST_HALF] & (last < on.words.generated_size)
    is_second_half = pad(on.generated(Role.FIRST_HALF), (1, -1))
    completes = torch.arange(on.words.generated_size, device=last.device) == last + 1
    options.generated &= torch.where(is_half_written, completes, ~is_second_half)
    options.starts &= ~is_half_written


def keep_negators(on: Guarantees, draft: Draft, options: Options) -> None:
    """What the text negates is written only after a negator."""
    has_negator = (draft.copied & on.layout.is_negator[:, None]).any(-1, keepdim=True)
    options.starts &= ~on.layout.is_negated[:, None] | draft.is_negating | (draft.continues & has_negator)
    options.generated &= ~on.only_negated | draft.is_negating


def add_no_negation(on: Guarantees, draft: Draft, options: Options) -> None:
    """A negator is written only to restate one of the text's, so it must go on to what that one governs."""
    has_negator = on.layout.is_negator.any(1)[:, None, None]
    options.generated &= ~on.generated(Role.NEGATOR) | has_negator
    options.starts &= ~draft.is_negating | on.layout.is_in_negation[:, None] | draft.continues
    rephrases = on.absent & ~on.generated(Role.PUNCTUATION) & on.is_negative[:, None, None]  # as in "not good"
    options.generated &= ~draft.is_negating | on.generated(Role.FILLER) | rephrases


def add_no_praise(on: Guarantees, draft: Draft, options: Options) -> None:
    """A text that the model judges negative is praised only after a negator, or within a phrase of its own."""
    is_wary = on.is_negative[:, None, None] & ~draft.is_negating
    options.generated &= ~(is_wary & on.generated(Role.PRAISE))
    is_praise = on.word_roles[:, Role.PRAISE][on.words.ids]
    options.starts &= ~(is_wary & is_praise[:, None]) | draft.continues


def finish_phrases(on: Guarantees, draft: Draft, options: Options) -> None:
    """Neither a clause nor the summary ends on a word that needs another."""
    options.generated &= ~(draft.is_open & on.generated(Role.PAUSE))
    options.generated[..., EOS : EOS + 1] &= ~draft.is_open
    options.starts &= ~(draft.is_open & on.layout.is_pause[:, None])


def repeat_no_words(on: Guarantees, draft: Draft, options: Options) -> None:
    """No content word comes twice, nor do three steps in a row."""
    written = draft.written
    is_repeat = (written[..., :-2] == written[..., -2:-1]) & (written[..., 1:-1] == written[..., -1:])
    options.banned += [written * draft.roles[..., Role.ONCE], written[..., -1:] * draft.is_open]
    options.banned += [written[..., 2:] * is_repeat] if written.shape[-1] > 2 else []


def _stop_pieces_at(places: Tensor, options: Options) -> None:
    """`places` has, for each start, the first word that a piece may not reach."""
    starts = torch.arange(places.shape[-1], device=places.device, dtype=torch.int32)
    torch.minimum(options.reach, places - starts, out=options.reach)


PIECE_RULES = (keep_within_room, copy_nothing_twice)  # these hold for a plain summary too
TRUTH_RULES = (
    name_nothing_new,
    hide_personal_details,
    keep_units_whole,
    keep_negators,
    add_no_negation,
    finish_phrases,
)
EXTRACTIVE_RULES = (copy_something,)
ABSTRACTIVE_RULES = (add_no_praise, repeat_no_words)
