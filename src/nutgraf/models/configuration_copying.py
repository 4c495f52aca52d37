"""The settings that both model families share."""

from dataclasses import fields
from typing import Any

from transformers import PreTrainedConfig

from .token_ids import BOS, EOS, PAD, RESERVED_WORDS, SPELLING_TOKENS
from .versioning import FORMAT_VERSION, require_readable


class CopyingConfig(PreTrainedConfig):
    """
    Args:
        vocab_size: all of the tokenizer's ids, spelling ids included.
        generated_size: the ids below this can be generated; other words can only be copied.
        max_summary_words: where `generate` stops unless it is given a length.
        trained_source_words: how much of each text training read.
        distance_penalty: attention to the word at position k past that is scaled by (that / k) to this power, so
            that the sheer bulk of a long text does not drown its opening.
        source_bonus: in decoding, how much likelier the words of the source become, generated or copied.
        copy_cues: let the attention see which source words were just written (see `Pointer`).
    """

    keys_to_ignore_at_inference = ["cache"]

    format_version: int = FORMAT_VERSION
    vocab_size: int = len(RESERVED_WORDS) + len(SPELLING_TOKENS)
    generated_size: int = len(RESERVED_WORDS)
    max_summary_words: int = 20
    copy_cues: bool = True
    source_bonus: float | int = 1.0
    trained_source_words: int = 256
    distance_penalty: float | int = 3.0
    dropout: float | int = 0.1
    use_cache: bool = True
    is_encoder_decoder: bool = True
    pad_token_id: int = PAD
    bos_token_id: int = BOS
    eos_token_id: int | list[int] = EOS
    decoder_start_token_id: int = BOS

    def validate_sizes(self) -> None:
        for field in fields(self):
            is_size = field.name.endswith(("_size", "_layers", "_heads", "_topics", "_buckets", "_pieces", "_words"))
            if is_size and field.type is int and getattr(self, field.name) < 1:
                raise ValueError(f"{field.name} must be at least 1")

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        require_readable(config_dict, "this checkpoint")
        return super().from_dict(config_dict, **kwargs)

    @property
    def first_spelling_id(self) -> int:
        return self.vocab_size - len(SPELLING_TOKENS)
