"""The settings that both model families share."""

from dataclasses import field, fields
from typing import Any

from transformers import PreTrainedConfig

from .confidence import UNCALIBRATED
from .migration import migrated_config
from .token_ids import BOS, EOS, PAD, RESERVED_WORDS, SPELLING_TOKENS
from .versioning import FORMAT_VERSION, require_readable


def _pipelines() -> dict[str, Any]:
    """A new one each time, since `pipeline` changes what it is given."""
    return {"summarization": {"impl": "pipeline_summarization.SummarizationPipeline", "pt": ["AutoModelForSeq2SeqLM"]}}


class CopyingConfig(PreTrainedConfig):
    """
    Args:
        vocab_size: all of the tokenizer's ids, spelling ids included.
        generated_size: the ids below this can be generated; other words can only be copied.
        max_summary_words: where `generate` stops unless it is given a length.
        trained_source_words: how much of each text training read.
        distance_penalty: attention to the word at position k past that is scaled by (that / k) to this power, so
            that the sheer bulk of a long text does not drown its opening.
        grounded: hold summaries to the guarantees, unless `generate` is told `plain=True`.
        longest_piece: the most words that one step can copy. 1 writes word by word.
        extractive: generate nothing but glue, and quote a tiny text whole.
        capitalized: start each summary with a capital, as an extractive model's training summaries did.
        least_join_probability: a summary with a less likely join gives way to a whole clause of its text.
        by_character: the model reads Chinese.
        judges_sentiment, tags_words: it has learnt the sentiment, and the aspects and places.
        aspect_threshold: the least probability at which a word counts as part of an aspect or a place.
        confidence_weights: see `confidence`. Training fits them on its validation rows.
        reads_marks: the encoder sees capitals, line breaks, personal details and the bounds of Chinese words.
        provenance: what the model's card says of its training and results.
        copy_cues: let the attention see which source words were just written (see `Pointer`).
    """

    keys_to_ignore_at_inference = ["cache"]

    format_version: int = FORMAT_VERSION
    vocab_size: int = len(RESERVED_WORDS) + len(SPELLING_TOKENS)
    generated_size: int = len(RESERVED_WORDS)
    max_summary_words: int = 20
    copy_cues: bool = True
    grounded: bool = True
    longest_piece: int = 1
    extractive: bool = False
    capitalized: bool = False
    least_join_probability: float | int = 0.01
    by_character: bool = False
    judges_sentiment: bool = True
    tags_words: bool = True
    aspect_threshold: float | int = 0.45
    confidence_weights: list[float] = field(default_factory=lambda: list(UNCALIBRATED))
    reads_marks: bool = True
    trained_source_words: int = 256
    distance_penalty: float | int = 3.0
    dropout: float | int = 0.1
    provenance: dict = field(default_factory=dict)
    use_cache: bool = True
    is_encoder_decoder: bool = True
    pad_token_id: int = PAD
    bos_token_id: int = BOS
    eos_token_id: int | list[int] = EOS
    decoder_start_token_id: int = BOS

    def validate_sizes(self) -> None:
        for setting in fields(self):
            is_size = setting.name.endswith(("_size", "_layers", "_heads", "_topics", "_buckets", "_pieces", "_words"))
            if is_size and setting.type is int and getattr(self, setting.name) < 1:
                raise ValueError(f"{setting.name} must be at least 1")

    def validate_pieces(self) -> None:
        if self.longest_piece < 1 + self.extractive:
            raise ValueError("longest_piece must be at least 1, and above that for an extractive model")

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        require_readable(config_dict, "this checkpoint")
        return super().from_dict(
            {key: value for key, value in migrated_config(config_dict).items() if key != "custom_pipelines"}, **kwargs
        )

    def to_diff_dict(self) -> dict[str, Any]:
        """What config.json holds, which always says where the checkpoint's own code is."""
        return super().to_diff_dict() | {"auto_map": self._code_map(), "custom_pipelines": _pipelines()}

    @classmethod
    def _code_map(cls) -> dict[str, str]:
        module = cls.__module__.rpartition(".")[2]
        family = cls.__name__.removesuffix("Config")
        model = f"{module.replace('configuration', 'modeling')}.{family}ForConditionalGeneration"
        return {"AutoConfig": f"{module}.{cls.__name__}", "AutoModel": model, "AutoModelForSeq2SeqLM": model}

    @property
    def custom_pipelines(self) -> dict[str, Any]:
        """`pipeline` demands `trust_remote_code` of a config that has any, so only a checkpoint's own code shows it."""
        return _pipelines() if __name__.startswith("transformers_modules.") else {}

    @property
    def first_spelling_id(self) -> int:
        return self.vocab_size - len(SPELLING_TOKENS)
