"""Makes our models and the `summarization` task known to transformers."""

import logging

from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY, REMOVED_TASKS

from .bundled_pipeline import DEFAULT_MODEL, BundledSummarizationPipeline
from .models.modeling_topic_graph import TopicGraphForConditionalGeneration
from .models.modeling_typed_decoder import TypedDecoderForConditionalGeneration


def register() -> None:
    for model in (TypedDecoderForConditionalGeneration, TopicGraphForConditionalGeneration):
        config = model.config_class
        AutoConfig.register(config.model_type, config, exist_ok=True)
        AutoTokenizer.register(config, model.tokenizer_class, exist_ok=True)
        AutoModel.register(config, model, exist_ok=True)
        AutoModelForSeq2SeqLM.register(config, model, exist_ok=True)

    REMOVED_TASKS.pop("summarization", None)
    # `register_pipeline` would also make a saved pipeline demand `trust_remote_code`.
    PIPELINE_REGISTRY.supported_tasks["summarization"] = {
        "impl": BundledSummarizationPipeline,
        "pt": (AutoModelForSeq2SeqLM,),
        "default": {"model": (DEFAULT_MODEL, None)},
        "type": "text",
    }
    # transformers warns that a default model may change on the Hub. Ours is part of the package.
    notice = f"No model was supplied, defaulted to {DEFAULT_MODEL}"
    logging.getLogger("transformers.pipelines").addFilter(lambda record: not str(record.msg).startswith(notice))
