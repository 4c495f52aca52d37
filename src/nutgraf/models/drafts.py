"""What the guarantees need to know of the summaries so far, and what they leave open for the next step."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import embedding, pad

from .layout import Layout
from .pieces import PieceWords
from .spelling import NOWHERE
from .token_ids import BOS, EOS
from .word_roles import Role


@dataclass
class Draft:
    written: Tensor  # [batch, beams, steps] output ids, from the start token on
    roles: Tensor  # [batch, beams, steps, roles] of each step's last word
    copied: Tensor  # [batch, beams, words] the source's words that it has
    continues: Tensor  # [batch, beams, words] the word that the source has next
    is_mid_unit: Tensor  # [batch, beams, 1] it stands inside a word, a name or a number
    is_negating: Tensor  # [batch, beams, 1] it has a negator that governs nothing yet
    is_open: Tensor  # [batch, beams, 1] it cannot end here

    @classmethod
    def of(cls, written: Tensor, layout: Layout, word_roles: Tensor) -> "Draft":
        """From [batch * beams, steps] output ids."""
        words = layout.words
        written = written.view(len(words.ids), -1, written.shape[1])
        roles = embedding(words.vocabulary_ids(written), word_roles)
        is_open = roles[..., -1:, Role.OPEN] | (written[..., -1:] == BOS)
        matches = words.matches(written)  # [batch, beams, steps, words]
        negates, is_filler = roles[..., Role.NEGATOR], roles[..., Role.FILLER]

        if isinstance(words, PieceWords):
            _, last = words.spans(written)
            is_piece = last != NOWHERE
            ends = torch.arange(words.ids.shape[1], device=written.device) == last[..., -1:]
            negates = torch.where(is_piece, words.at(layout.awaits_negated, last), negates)
            is_filler = is_filler & ~is_piece
            is_open = torch.where(is_piece[..., -1:], words.at(layout.is_open, last[..., -1:]), is_open)
            is_mid_unit = torch.zeros_like(is_open)  # no such piece is ever allowed
        else:
            ends = _likely_places(matches, layout)
            # 别 negates only in some words, so the source has the say where it has the word.
            negates = torch.where(matches.any(-1), (matches & layout.is_negator[:, None, None]).any(-1), negates)
            is_open = is_open & ~_any(ends & ~layout.is_open[:, None])
            is_own = roles[..., -1:, Role.BOUND] | (written[..., -1:] >= words.generated_size)
            is_mid_unit = is_own & _any(ends) & ~_any(ends & (layout.can_end | layout.is_pause)[:, None])

        last_telling = (torch.arange(written.shape[-1], device=written.device) * ~is_filler).amax(-1, keepdim=True)
        is_negating = negates.gather(-1, last_telling)
        return cls(written, roles, matches.any(-2), pad(ends, (1, -1)), is_mid_unit, is_negating, is_open)


def _likely_places(matches: Tensor, layout: Layout) -> Tensor:
    """[batch, beams, words] where the last word came from. An output id names a word, and the source may repeat it."""
    last = matches[:, :, -1]
    follows = last & pad(matches[:, :, -2:-1].any(2), (1, -1))
    return torch.where(_any(follows), follows, last & layout.can_start[:, None])


def _any(mask: Tensor) -> Tensor:
    return mask.any(-1, keepdim=True)


@dataclass
class Options:
    """What the next step may be. Each guarantee narrows it."""

    generated: Tensor  # [batch, beams, generated words]
    starts: Tensor  # [batch, beams, words] where copying may start
    reach: Tensor  # [batch, beams, words] the most words that a piece from there may have
    banned: list[Tensor]  # [batch, beams, any] output ids, whether generated or copied

    @classmethod
    def everything(cls, draft: Draft, generated_size: int, longest_piece: int) -> "Options":
        generated = draft.copied.new_ones(*draft.copied.shape[:2], generated_size)
        generated[..., :EOS] = False
        reach = torch.full_like(draft.copied, longest_piece, dtype=torch.int32)
        return cls(generated, torch.ones_like(draft.copied), reach, [])
