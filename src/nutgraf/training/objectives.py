"""What training minimises: first the titles' negative likelihood, and then how poor the model's own summaries are."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from statistics import fmean

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from ..models.copying import DecoderCache, EncodedSource
from ..models.grounding import Role
from ..models.modeling_copying import CopyingModel, leading, shifted
from ..models.search import LiveTexts, follow
from ..models.spelling import Words
from ..models.style import Detail, Polarity
from ..models.token_ids import BOS, EOS, PAD
from ..models.typed_heads import HardTypedHead
from .batching import Examples
from .recipes import Recipe
from .rewards import Reward

_PLAIN_SHARE = 0.25  # of the rows, trained without a style for `plain=True`
_POLARITY_WEIGHT = 0.5
_TINY = 1e-12


class Objective(nn.Module):
    """A batch's loss, as a mean over its rows so that processes can share it.

    With `polishes`, it is self-critical training mixed with the likelihood (Paulus, Xiong and Socher 2018), and out of
    training mode it is one less the mean reward.
    """

    def __init__(self, model: CopyingModel, recipe: Recipe, examples: Examples) -> None:
        super().__init__()
        self.model, self.recipe, self.polishes = model, recipe, False
        titles = examples.titles()
        self.title_words = fmean(map(len, titles))
        self.reward = Reward(model.word_roles, titles, recipe)

    def forward(self, input_ids: Tensor, labels: Tensor, polarity: Tensor, chance: Tensor, **inputs: Tensor) -> Tensor:
        """`chance` is [batch, samples, steps] uniform numbers, which give a row the same luck on any process."""
        model = self.model
        source, title = model.encode(model.collapse(input_ids), **inputs), model.collapse(labels)
        targets = source.words.output_ids_of(title)  # [batch, steps]
        is_styled = (chance[:, 0, 0] >= _PLAIN_SHARE) | (model.style is None or not self.training)
        if self.polishes and not self.training:
            written, _ = self._write(model.with_style(source), is_styled, None)
            return 1 - self.reward(source.words, written, title, targets, is_styled).mean()

        loss = torch.zeros((), device=labels.device)
        if model.style is not None:
            loss = _POLARITY_WEIGHT * cross_entropy(model.style.judge(source.mean).float(), polarity)
            source.style = model.style(polarity, self._detail(source.words, title, targets)) * is_styled[:, None]
        loss = loss + model.word_losses(source, title.ids, targets).sum(1).mean() / self.title_words
        if not self.polishes:
            return loss

        if model.style is not None:
            style = model.style(polarity) * is_styled[:, None]
            source = replace(source, style=style, is_negative=(polarity == Polarity.NEGATIVE) & is_styled)
        written, allowed = self._write(source, is_styled, chance)
        rewards = self.reward(source.words, written, title, targets, is_styled)
        surprise = self._surprise(source, written.flatten(0, 1), allowed)
        advantages = rewards - rewards.mean(1, keepdim=True)
        return (advantages.flatten() * surprise).mean() + self.recipe.likelihood_weight * loss

    def type_rewards(self, input_ids: Tensor, labels: Tensor, **ignored: Tensor) -> Tensor:
        """[the titles' words] the reward that RHTD maximises."""
        model, head = self.model, self.model.head
        assert isinstance(head, HardTypedHead)
        source, title = model.with_style(model.encode(model.collapse(input_ids))), model.collapse(labels)
        targets = source.words.output_ids_of(title)
        steps = model.advance(shifted(title.ids), shifted(targets), source, DecoderCache())
        reference = head.reference_types(steps, source.words, targets.flatten())
        return head.expected_reward(head.log_types(steps), reference)[targets.flatten() >= EOS, 0]

    def _detail(self, source: Words, title: Words, targets: Tensor) -> Tensor:
        roles, in_source = self.model.word_roles[title.ids], source.matches(targets).any(-1)
        is_word = title.mask & (title.ids != EOS) & ~roles[..., Role.PUNCTUATION]
        details = (is_word & in_source & ~roles[..., Role.STOCK]).sum(1).clamp(max=Detail.SEVERAL)
        invents = (is_word & ~in_source & roles[..., Role.BOUND]).any(1)
        return details.masked_fill(invents, Detail.INVENTED)

    def _surprise(self, source: EncodedSource, written: Tensor, allowed: Tensor) -> Tensor:
        """[batch * samples] -log P among the words that could be drawn.

        Under the whole distribution, the model could shun a poor sample by favouring words that grounding rules out.
        """
        with self._without_dropout():
            steps = self.model.advance(
                shifted(source.words.vocabulary_ids(written)), shifted(written), source, DecoderCache()
            )
        index = leading(written.flatten() != PAD)
        targets, allowed = written.flatten()[index, None], allowed[:, : written.shape[1]].flatten(0, 1)[index]
        probabilities = self.model.head.distribution(steps.select(index), source.words)
        chosen, total = probabilities.gather(1, targets)[:, 0], (probabilities * allowed).sum(1)
        surprise = (
            ((total + _TINY) / (chosen + _TINY)).log() * allowed.gather(1, targets)[:, 0] * (targets[:, 0] != PAD)
        )
        return surprise.new_zeros(len(written)).index_add(0, index // written.shape[1], surprise)

    @contextmanager
    def _without_dropout(self) -> Iterator[None]:
        """Samples must be scored as they were drawn. The layers stay in training mode, which cuDNN's LSTM needs."""
        self.model.training = False
        try:
            yield
        finally:
            self.model.training = self.training

    @torch.no_grad()
    def _write(self, source: EncodedSource, is_styled: Tensor, chance: Tensor | None) -> tuple[Tensor, Tensor]:
        """Samples, or without `chance` one greedy summary.

        Gives their [batch, samples, steps] output ids, and the [batch * samples, steps, output ids] that were allowed.
        """
        samples, length = 1 if chance is None else chance.shape[1], self.model.config.max_summary_words + 1
        rows = torch.arange(len(is_styled), device=is_styled.device).repeat_interleave(samples)
        source = source.select(rows)
        grounding = self.model.grounding(source)
        if grounding:
            grounding.exempt(~is_styled[rows])
        live = LiveTexts(self.model, source, 1, grounding)
        allowed = is_styled.new_zeros(len(rows), length, source.words.generated_size + source.words.ids.shape[1])

        def draw(probabilities: Tensor) -> Tensor:
            """By one number for each row, where `multinomial` would draw one for each word."""
            assert chance is not None
            allowed[live.rows, live.cache.length - 1] = probabilities > _TINY
            totals, luck = probabilities.cumsum(1), chance.flatten(0, 1)[live.rows, live.cache.length, None]
            return torch.searchsorted(totals, totals[:, -1:] * (1 - luck)).squeeze(1).clamp(max=totals.shape[1] - 1)

        with self._without_dropout():
            sequences = pad(torch.full_like(rows[:, None], BOS), (0, length))
            written = follow(live, sequences, None if chance is None else draw)[:, 1:]
        written = written.masked_fill(pad((written == EOS).cumsum(1), (1, -1)) > 0, PAD)
        return written.unflatten(0, (-1, samples)), allowed
