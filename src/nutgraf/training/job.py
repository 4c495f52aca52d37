"""What a family's builder is given, and the steps that both builders share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from ..data.formats import FilePath
from ..data.pairs import Pair
from ..fitting.patterns import bundled_lexicon
from ..fitting.vocabulary import Vocabulary, fit_vocabulary
from ..fitting.word_roles import fit_roles
from ..models.grounding import Role
from ..models.lexicon import Lexicon
from ..models.modeling_copying import CopyingModel
from ..models.text import split_words, word_key
from ..models.token_ids import EOS
from ..models.tokenization_copying import CopyingTokenizer
from .recipes import AS_PUBLISHED, FOR_CHINESE, Recipe, apply_settings

_VOCABULARY_ROWS_PER_MINUTE = 100_000  # of the time limit; they take a twentieth of it
_LIKELIHOOD_WEIGHT_ALONE = 0.2  # where polishing is the only stage, and must also teach the new data
Summarizer = tuple[CopyingModel, CopyingTokenizer]


@dataclass
class Job:
    pairs: Sequence[Pair]
    languages: list[str]
    architecture: str
    settings: Mapping[str, Any]
    recipe: str = "default"
    start: Summarizer | None = None  # the checkpoint to fine-tune
    lexicon: FilePath | None = None
    vectors: FilePath | None = None
    encoder: str | None = None
    device: torch.device = torch.device("cpu")
    minutes: float | None = None
    seed: int = 0

    @property
    def by_character(self) -> bool:
        return "zh" in self.languages

    @property
    def is_mostly_chinese(self) -> bool:
        return self.languages[:1] == ["zh"]

    @property
    def was_polished(self) -> bool:
        return bool(self.start and self.start[0].config.provenance.get("settings", {}).get("polish_share"))

    def vocabulary(self, recipe: Recipe) -> Vocabulary:
        """The data's frequent words, after those of the checkpoint."""
        sizes = (recipe.vocabulary_words, recipe.generated_words, recipe.min_word_rows)
        affordable = 5_000 + _VOCABULARY_ROWS_PER_MINUTE * self.minutes if self.minutes else len(self.pairs)
        fitted = fit_vocabulary(self.pairs[:: math.ceil(len(self.pairs) / affordable)], self.languages, *sizes)
        if self.start is None:
            return fitted
        model, tokenizer = self.start
        return Vocabulary.of(tokenizer.words, model.config.generated_size).extended(fitted)

    def settled(self, defaults: dict[str, Any], new_config: Any) -> tuple[Recipe, Any]:
        """The recipe and the model's config: the user's settings, over the family's, over the checkpoint's."""
        config = self.start[0].config if self.start else new_config
        longest = max(self._longest_summary(), config.max_summary_words)
        defaults = (FOR_CHINESE if self.is_mostly_chinese else {}) | defaults
        defaults |= AS_PUBLISHED if self.recipe == "paper" else {}
        if self.start:
            defaults |= {"num_beams": self.start[0].generation_config.num_beams or 1, "styled": config.styled}
        if self.was_polished and self.architecture == config.architecture:
            defaults |= {"likelihood_weight": _LIKELIHOOD_WEIGHT_ALONE}
        recipe, config = apply_settings({"max_summary_words": longest, **defaults, **self.settings}, Recipe(), config)
        config.trained_source_words = max(recipe.max_source_words, config.trained_source_words if self.start else 0)
        return recipe, config

    def complete(self, model: CopyingModel, tokenizer: CopyingTokenizer, recipe: Recipe) -> None:
        """Gives a model its tokenizer and its words' roles. A checkpoint's free and stock words stay so."""
        aspects = getattr(tokenizer, "lexicon", Lexicon()).extended(bundled_lexicon()).aspects
        roles = fit_roles(self.pairs, tokenizer, aspects, recipe.min_word_rows)
        if self.start:
            is_aspect = torch.tensor([word_key(token) in aspects for token in tokenizer.get_vocab()])
            roles[:, Role.BOUND] &= model.word_roles[:, Role.BOUND] | is_aspect
            roles[:, Role.OPEN] |= model.word_roles[:, Role.OPEN]
            roles[:, Role.STOCK] = model.word_roles[:, Role.STOCK]
        model.word_roles[:], model.tokenizer = roles, tokenizer

    def _longest_summary(self) -> int:
        """In words, leaving out the longest thousandth."""
        sample = self.pairs[:: 1 + len(self.pairs) // 5000]
        lengths = sorted(len(split_words(pair.summary, self.by_character)) for pair in sample)
        return lengths[int(0.999 * len(lengths))]


@torch.no_grad()
def carry_weights(start: Summarizer, model: CopyingModel, tokenizer: CopyingTokenizer) -> None:
    """Copies a checkpoint into a model with a larger vocabulary, so that it begins by behaving as before.

    A new word is read as the unknown word that it was, and starts out as unlikely to be generated as the rarest.
    """
    old_model, old_tokenizer = start
    keys = [word_key(word) for word in tokenizer.words[EOS + 1 :]]
    known = [old_tokenizer.key_ids.get(key, old_tokenizer.unknown_id(key)) for key in keys]
    old_ids = torch.tensor([*range(EOS + 1), *known, *range(old_tokenizer.first_spelling_id, len(old_tokenizer))])
    old_outputs = old_ids[EOS : model.config.generated_size] - EOS
    is_new = (old_outputs < 0) | (old_outputs >= old_model.config.generated_size - EOS)

    weights = model.state_dict()
    for name, old in old_model.state_dict().items():
        if name in model.vocabulary_tensors:
            old = old[old_ids]
        elif name.startswith("head.words."):
            rarest = old.mean(0) if old.ndim > 1 else old.min()
            old = old[old_outputs.masked_fill(is_new, 0)]
            old[is_new] = rarest
        if name not in weights or weights[name].shape != old.shape:
            raise ValueError(f"the architecture or settings do not fit the checkpoint to fine-tune: {name} differs")
        weights[name].copy_(old)
