"""How good a summary is, for the polishing stage: its overlap with the title, less a penalty for reading badly."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from ..models.grounding import Role
from ..models.spelling import Words, is_sentence_end
from ..models.token_ids import EOS, PAD
from .recipes import Recipe

_PLAIN_STRICTNESS = 0.1
_DETAIL_COST = 0.045  # of each uncommon word, or copying a whole sentence would pay
_BREAK = EOS  # what every punctuation mark, and each end of a text, counts as


class Reward(nn.Module):
    """Overlap alone would teach the model to string likely words together, as in "great easy tablet".

    So each *seam* costs something: three words in a row that neither the source nor three training titles have.
    """

    roles: Tensor  # [vocabulary, roles]
    phrases: Tensor  # sorted triples of vocabulary ids

    def __init__(self, roles: Tensor, titles: Sequence[Sequence[int]], recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        self.register_buffer("roles", roles.cpu())
        ids = pad_sequence([torch.tensor(title) for title in titles], batch_first=True)
        phrases, counts = self._triples(ids, ids).unique(return_counts=True)
        self.register_buffer("phrases", pad(phrases[counts > 2], (1, 0)))

    def forward(self, source: Words, written: Tensor, title: Words, targets: Tensor, is_styled: Tensor) -> Tensor:
        """[batch, samples] for [batch, samples, steps] output ids. Only a styled row is rewarded for detail."""
        ids = source.vocabulary_ids(written)
        roles, title_roles = self.roles[ids], self.roles[title.ids][:, None]
        words = written * ((written > EOS) & ~roles[..., Role.PUNCTUATION])
        wanted = targets[:, None] * ((targets[:, None] != EOS) & ~title_roles[..., Role.PUNCTUATION])
        uncommon = words * ~roles[..., Role.STOCK]
        is_stock = ~((uncommon > 0) & roles[..., Role.BOUND]).any(-1)  # any other word would fit any text
        seams, cuts = self._seams(source, written, ids)
        is_lone_word = ((words > 0).sum(-1) < 2) & ((wanted > 0).sum(-1) > 1)  # "battery" says nothing
        faults = self.recipe.seam_penalty * seams + self.recipe.cut_penalty * (cuts + 2 * is_lone_word)
        detail = _hits(uncommon, wanted) - _DETAIL_COST * (uncommon > 0).sum(-1)
        style = self.recipe.detail_reward * detail - self.recipe.stock_penalty * is_stock - faults
        return _f1(words, wanted) + torch.where(is_styled[:, None], style, -_PLAIN_STRICTNESS * faults)

    def _seams(self, source: Words, written: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
        """Counts those inside a phrase, and then the cuts: seams at its ends, second sentences and lone brackets."""
        of_source = self._triples(source.output_ids, source.ids)[:, None, None]  # [batch, 1, 1, words]
        is_quoted = (self._triples(written, ids)[..., None] == of_source).any(-1)
        triples = self._triples(ids, ids)
        is_usual = self.phrases[torch.searchsorted(self.phrases, triples, right=True) - 1] == triples
        is_seam, at_end = ~is_quoted & ~is_usual, (triples % (1 << 21) == _BREAK) | (triples >> 42 == _BREAK)
        runs_on = is_sentence_end(ids[..., :-1]) & (ids[..., 1:] != EOS)
        is_bracket = self.roles[ids, Role.BRACKET]
        cuts = (is_seam & at_end).sum(-1) + runs_on.sum(-1) + is_bracket.sum(-1) % 2
        # A mark starts the triples afresh, so the model could hide a seam behind one.
        is_mark = self.roles[ids, Role.PUNCTUATION] & ~is_sentence_end(ids)
        match = source.matches(written.flatten(1)).unflatten(1, written.shape[1:])  # [batch, samples, steps, words]
        is_in_place = (match[..., :-1, :-1] & match[..., 1:, 1:]).any(-1)
        return (is_seam & ~at_end).sum(-1), cuts + (is_mark[..., 1:] & ~is_in_place).sum(-1)

    def _triples(self, words: Tensor, ids: Tensor) -> Tensor:
        """One number for each of [..., steps] `words` and the two before it, back to a break. 0 on padding."""
        is_break = self.roles[ids, Role.PUNCTUATION] | (ids == EOS)
        third = words.masked_fill(is_break, _BREAK)
        second = pad(third, (1, -1), value=_BREAK)
        first = pad(second, (1, -1), value=_BREAK).masked_fill(second == _BREAK, _BREAK)
        return ((first << 42) + (second << 21) + third) * (words != PAD)


def _f1(written: Tensor, wanted: Tensor) -> Tensor:
    return 2 * _hits(written, wanted) / ((written > 0).sum(-1) + (wanted > 0).sum(-1)).clamp(min=1)


def _hits(written: Tensor, wanted: Tensor) -> Tensor:
    """[batch, samples] from [batch, samples, steps] and [batch, 1, steps] items, where 0 is no item."""
    repeats = (written[..., None] == written[..., None, :]).tril().sum(-1)
    return ((repeats <= (written[..., None] == wanted[..., None, :]).sum(-1)) & (written > 0)).sum(-1)
