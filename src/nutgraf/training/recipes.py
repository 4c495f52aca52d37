"""Training settings, and how a user's overrides reach them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from huggingface_hub.dataclasses import strict
from huggingface_hub.errors import StrictDataclassError
from transformers import PreTrainedConfig

RECIPES = ("default", "paper")
# Fitted to the data, or fixed by the layout of ids.
_FITTED = {field.name for field in fields(PreTrainedConfig)} | {
    *("format_version", "provenance", "use_cache", "vocab_size", "generated_size", "trained_source_words"),
    *("pad_token_id", "bos_token_id", "eos_token_id", "decoder_start_token_id"),
    *("architecture", "generated_aspects", "generated_opinions"),
    *("by_character", "judges_sentiment", "tags_words", "confidence_weights"),
    *("encoder", "cls_piece_id", "sep_piece_id", "topic_vocab_size", "static_vector_size"),
}
_MAY_BE_ZERO = ("weight_decay", "warmup", "trained_encoder_layers", "_weight")
# What neither paper has.
AS_PUBLISHED: dict[str, Any] = {"grounded": False, "reads_marks": False, "extractive": False, "longest_piece": 1}


@strict
@dataclass
class Recipe:
    """How to train. docs/training.md explains each field."""

    optimizer: str = "adamw"
    learning_rate: float | int = 2e-2
    encoder_learning_rate: float | int = 1e-4
    encoder_layers: int | None = None
    trained_encoder_layers: int | None = None
    weight_decay: float | int = 0.05
    warmup: float | int = 0.03
    decay: bool = True
    max_gradient_norm: float | int = 2.0
    batch_size: int = 128
    epochs: float | int = 10
    validations: int = 10
    validation_rows: int = 5_000
    patience: int = 3
    reinforce_share: float | int = 0.1
    sentiment_weight: float | int = 2.0
    tag_weight: float | int = 0.7
    freeze_vectors: bool = True
    mixed_precision: bool = True
    max_source_words: int = 159
    vocabulary_words: int = 16_000
    generated_words: int = 600
    min_word_rows: int = 5
    num_beams: int = 2

    def validate_ranges(self) -> None:
        if self.optimizer not in ("adamw", "adagrad"):
            raise ValueError(f"optimizer is {self.optimizer!r}, not adamw or adagrad")
        for name, value in vars(self).items():
            if type(value) in (int, float) and not (value > 0 or (name.endswith(_MAY_BE_ZERO) and value == 0)):
                raise ValueError(f"{name} must be above 0")
        if max(self.warmup, self.reinforce_share) >= 1:
            raise ValueError("warmup and reinforce_share must be below 1")


def sorted_settings(settings: Mapping[str, Any], config_class: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that belong to the recipe, and those that belong to the config."""
    for_recipe = {field.name for field in fields(Recipe)}
    for_config = {field.name for field in fields(config_class)} - _FITTED
    if unknown := sorted(settings.keys() - for_recipe - for_config):
        raise ValueError(f"{unknown[0]!r} is not a setting; there are: {', '.join(sorted(for_recipe | for_config))}")
    of_recipe, of_config = (
        {name: settings[name] for name in settings.keys() & own} for own in (for_recipe, for_config)
    )
    return of_recipe, of_config


def apply_settings(
    settings: Mapping[str, Any], recipe: Recipe, config: PreTrainedConfig
) -> tuple[Recipe, PreTrainedConfig]:
    """The recipe and the config with each setting put where its name belongs."""
    of_recipe, of_config = sorted_settings(settings, type(config))
    try:
        return replace(recipe, **of_recipe), type(config)(**config.to_dict() | of_config)
    except StrictDataclassError as error:
        raise ValueError(f"bad setting: {error.__cause__ or error}") from None
