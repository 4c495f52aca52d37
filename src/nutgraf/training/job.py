"""What a family's builder is given, and the steps that both builders share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from ..data.formats import FilePath
from ..data.labels import Labels
from ..data.pairs import Pair
from ..fitting.chinese_words import chinese_words
from ..fitting.extracts import are_capitalized, are_extracts, glue_words, headline_room
from ..fitting.patterns import bundled_lexicon
from ..fitting.vocabulary import Vocabulary, fit_vocabulary
from ..fitting.word_roles import abstractive_roles, extractive_roles
from ..models.chinese import ChineseWords
from ..models.lexicon import Lexicon
from ..models.modeling_copying import CopyingModel
from ..models.text import split_words, word_key
from ..models.token_ids import EOS
from ..models.tokenization_copying import CopyingTokenizer
from ..models.word_roles import Role
from .recipes import AS_PUBLISHED, Recipe, apply_settings

_VOCABULARY_ROWS_PER_MINUTE = 100_000  # of the time limit; they take a twentieth of it
_SOFTMAX_WIDTH = 16  # torch takes ten times as long over fewer lengths
_LEAST_JOIN_OF_PIECES, _LEAST_JOIN_OF_TITLES = 0.05, 0.01  # a title is much harder to foresee
Summarizer = tuple[CopyingModel, CopyingTokenizer]


@dataclass
class Job:
    pairs: Sequence[Pair]
    languages: list[str]
    architecture: str
    settings: Mapping[str, Any]
    labels: Mapping[str, Labels] = field(default_factory=dict)  # by text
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
    def chinese(self) -> ChineseWords | None:
        return (self.start and self.start[1].chinese or chinese_words()) if self.by_character else None

    def vocabulary(self, recipe: Recipe, config: Any) -> Vocabulary:
        """The data's frequent words, after those of the checkpoint."""
        sizes = (recipe.vocabulary_words, 0 if config.extractive else recipe.generated_words, recipe.min_word_rows)
        affordable = 5_000 + _VOCABULARY_ROWS_PER_MINUTE * self.minutes if self.minutes else len(self.pairs)
        fitted = fit_vocabulary(self.pairs[:: math.ceil(len(self.pairs) / affordable)], self.languages, *sizes)
        if config.extractive:
            fitted = Vocabulary(glue_words(self.languages)).extended(fitted)
        if self.start is None:
            return fitted
        model, tokenizer = self.start
        return Vocabulary.of(tokenizer.words, model.config.generated_size).extended(fitted)

    def settled(self, defaults: dict[str, Any], new_config: Any, copies: bool) -> tuple[Recipe, Any]:
        """The recipe and the model's config: the user's settings, over the family's, over the checkpoint's."""
        config = self.start[0].config if self.start else new_config
        defaults = defaults | self._way_of_writing(config, copies)
        if self.start:
            defaults |= {"num_beams": self.start[0].generation_config.num_beams or 1}
        recipe, config = apply_settings(defaults | dict(self.settings), Recipe(), config)
        if config.longest_piece > 1 and not copies:
            raise ValueError("a model that does not copy can be neither extractive nor have a longest_piece above 1")
        config.trained_source_words = max(recipe.max_source_words, config.trained_source_words if self.start else 0)
        config.by_character = self.by_character
        config.tags_words = any(own != Labels() for own in self.labels.values()) or bool(
            self.start and config.tags_words
        )
        config.judges_sentiment = config.tags_words or bool(self.start and config.judges_sentiment)
        return recipe, config

    def _way_of_writing(self, config: Any, copies: bool) -> dict[str, Any]:
        """By pieces where the summaries are extracts, and otherwise by words. A checkpoint keeps its kind of step."""
        titles: dict[str, Any] = {"extractive": False, "capitalized": False}
        titles["least_join_probability"] = _LEAST_JOIN_OF_TITLES
        titles["max_summary_words"] = max(self._longest_summary(), config.max_summary_words)
        if self.recipe == "paper":
            return titles | ({"grounded": False} if self.start else AS_PUBLISHED)
        can_extract = config.extractive if self.start else copies
        if not (can_extract and self.settings.get("extractive", are_extracts(self.pairs, self.languages))):
            return titles | {"reads_marks": True}
        capitals = {"capitalized": not self.by_character and are_capitalized(self.pairs)}
        if self.start:
            return capitals
        room = headline_room(self.languages)
        pieces = {"longest_piece": room + -room % _SOFTMAX_WIDTH, "least_join_probability": _LEAST_JOIN_OF_PIECES}
        return capitals | pieces | {"extractive": True, "max_summary_words": room}

    def complete(self, model: CopyingModel, tokenizer: CopyingTokenizer, recipe: Recipe) -> None:
        """Gives a model its tokenizer and its words' roles. An abstractive checkpoint's free words stay so."""
        model.tokenizer = tokenizer
        if model.config.extractive:
            model.word_roles[:] = extractive_roles(tokenizer)
            return
        aspects = getattr(tokenizer, "lexicon", Lexicon()).extended(bundled_lexicon()).aspects
        roles = abstractive_roles(self.pairs, self.labels, tokenizer, aspects, recipe.min_word_rows)
        if self.start:
            is_aspect = torch.tensor([word_key(token) in aspects for token in tokenizer.get_vocab()])
            roles[:, Role.BOUND] &= model.word_roles[:, Role.BOUND] | is_aspect
            roles[:, [Role.OPEN, Role.PRAISE]] |= model.word_roles[:, [Role.OPEN, Role.PRAISE]]
        model.word_roles[:] = roles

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
