"""One-line summaries of customer reviews and Chinese citizen complaints.

Importing this package registers its models with transformers' Auto classes and restores the `summarization` task.
"""

from typing import Any

from .checkpoints import checkpoint
from .models.configuration_topic_graph import TopicGraphConfig
from .models.configuration_typed_decoder import TypedDecoderConfig
from .models.modeling_topic_graph import TopicGraphForConditionalGeneration
from .models.modeling_typed_decoder import TypedDecoderForConditionalGeneration
from .models.tokenization_topic_graph import TopicGraphTokenizer
from .models.tokenization_typed_decoder import TypedDecoderTokenizer
from .registration import register

register()

__all__ = [
    "TopicGraphConfig",
    "TopicGraphForConditionalGeneration",
    "TopicGraphTokenizer",
    "TypedDecoderConfig",
    "TypedDecoderForConditionalGeneration",
    "TypedDecoderTokenizer",
    "checkpoint",
    "digest",
]


def __getattr__(name: str) -> Any:
    if name == "digest":  # summarizing should not wait for its imports
        from .report import digest

        return digest
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
