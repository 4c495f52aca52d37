"""Builds a topic graph for the data."""

from typing import Any

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from ..fitting.lda import fit_lda
from ..fitting.vectors import load_vectors, project
from ..loading import explained
from ..models.configuration_topic_graph import TopicGraphConfig
from ..models.modeling_topic_graph import TopicGraphForConditionalGeneration
from ..models.precision import has_fast_bfloat16
from ..models.token_ids import EOS, SPELLING_TOKENS
from ..models.tokenization_topic_graph import TopicGraphTokenizer
from .job import Job, Summarizer, carry_weights
from .recipes import Recipe

DEFAULT: dict[str, Any] = {
    "learning_rate": 1e-3,
    "encoder_learning_rate": 2e-4,
    "weight_decay": 0.01,
    "batch_size": 8,
    "epochs": 3,
    "max_source_words": 224,  # with its markers, one window
    "generated_words": 4_000,
    "validation_rows": 200,
    "num_beams": 4,
}
PAPER: dict[str, Any] = {
    "learning_rate": 1e-3,
    "weight_decay": 0,
    "hidden_size": 768,
    "window_size": 512,
    "max_source_words": 500,
    "use_copy": False,
    "encoder_layers": 12,
}
_LAYERS_PER_CORE_MINUTE = 0.2  # with bfloat16; measured on complaints-zh
_ASSUMED_MINUTES = 20  # where there is no time limit
_LDA_TEXTS_PER_MINUTE = 300  # of the time limit


def build(job: Job) -> tuple[Summarizer, Recipe]:
    if job.lexicon:
        raise ValueError("--lexicon is for the typed decoders: the topic graph has no word types")
    defaults: dict[str, Any] = DEFAULT | ({"batch_size": 32} if job.device.type != "cpu" else {})
    if job.start:
        defaults |= {"learning_rate": 2e-4, "encoder_learning_rate": 3e-5}
    elif job.recipe == "paper":
        defaults |= PAPER
    recipe, config = job.settled(
        defaults, TopicGraphConfig(), copies=(defaults | dict(job.settings)).get("use_copy", True)
    )
    vocabulary = job.vocabulary(recipe, config)
    config.vocab_size, config.generated_size = len(vocabulary.words) + len(SPELLING_TOKENS), vocabulary.generated_size
    if job.start:
        model, tokenizer = _extended(job, job.start, config, vocabulary.words)
    else:
        model, tokenizer = _new(job, recipe, config, vocabulary.words)
    job.complete(model, tokenizer, recipe)
    trained = recipe.trained_encoder_layers
    if trained is None and job.device.type == "cpu" and job.recipe == "default":
        trained = max(1, config.encoder.num_hidden_layers // 4)
    if trained is not None:
        _freeze_lower_layers(model.bert, trained)
    return (model, tokenizer), recipe


def _new(job: Job, recipe: Recipe, config: TopicGraphConfig, words: list[str]) -> Summarizer:
    encoder, pieces = _load_encoder(job, recipe.encoder_layers or _layers_that_suit(job))
    lda = None
    if config.use_topics:
        sample_size = min(20_000, round(_LDA_TEXTS_PER_MINUTE * max(1, job.minutes or _ASSUMED_MINUTES)))
        texts = [pair.text for pair in job.pairs]
        lda = fit_lda(texts, job.by_character, config.num_topics, recipe.min_word_rows, sample_size, job.seed)
    tokenizer = TopicGraphTokenizer(
        words=words,
        languages=job.languages,
        chinese=job.chinese,
        pieces=pieces.backend_tokenizer,
        unknown_piece_id=pieces.unk_token_id,
        topic_words=[lda.id2word[index] for index in range(lda.num_terms)] if lda else [],
    )
    piece_means = _piece_means(encoder, tokenizer)
    static_ids, static_vectors = load_vectors(job.vectors, words) if job.vectors else piece_means

    config.encoder = encoder.config
    config.cls_piece_id, config.sep_piece_id = pieces.cls_token_id, pieces.sep_token_id
    config.window_size = min(config.window_size, encoder.config.max_position_embeddings, pieces.model_max_length)
    config.max_sentence_pieces = min(config.max_sentence_pieces, config.window_size - 2)
    config.topic_vocab_size, config.static_vector_size = len(tokenizer.topic_words) + 1, static_vectors.shape[1]
    config.provenance = {"base_model": _encoder_name(job)}
    model = TopicGraphForConditionalGeneration(config)
    _start_from(model, encoder, *piece_means)
    model.static_vectors[static_ids] = static_vectors
    if lda:
        model.topics.load_gensim(lda)
    return model, tokenizer


def _extended(job: Job, start: Summarizer, config: TopicGraphConfig, words: list[str]) -> Summarizer:
    """The checkpoint's topics and static vectors stay, since its weights were learnt on them."""
    if "encoder_layers" in job.settings:
        raise ValueError("a topic graph keeps its encoder's layers when it is fine-tuned")
    old = start[1]
    tokenizer = TopicGraphTokenizer(
        words=words,
        languages=job.languages,
        chinese=job.chinese,
        pieces=old.pieces,
        unknown_piece_id=old.unknown_piece_id,
        topic_words=old.topic_words,
    )
    model = TopicGraphForConditionalGeneration(config)
    carry_weights(start, model, tokenizer)
    return model, tokenizer


def _freeze_lower_layers(encoder: Any, trained: int) -> None:
    """A frozen layer costs a third of a trained one."""
    layers = next(module for module in encoder.modules() if isinstance(module, torch.nn.ModuleList))
    encoder.requires_grad_(False)
    layers[max(0, len(layers) - trained) :].requires_grad_(True)


def _layers_that_suit(job: Job) -> int | None:
    """On a CPU, fewer layers that see more examples beat more layers that see few."""
    if job.device.type != "cpu":
        return None
    core_minutes = torch.get_num_threads() * (job.minutes or _ASSUMED_MINUTES) / (1 if has_fast_bfloat16() else 3)
    return max(1, round(_LAYERS_PER_CORE_MINUTE * core_minutes))


def _encoder_name(job: Job) -> str:
    return job.encoder or f"google-bert/bert-base-{'chinese' if job.is_mostly_chinese else 'uncased'}"


def _load_encoder(job: Job, layers: int | None) -> tuple[Any, Any]:
    name = _encoder_name(job)
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()  # it would list every weight of the layers left out
    try:
        with explained(name):
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            pieces = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            if config.is_encoder_decoder or None in (pieces.cls_token_id, pieces.sep_token_id) or not pieces.is_fast:
                raise ValueError("--encoder takes a BERT-like encoder with a fast tokenizer")
            config.num_hidden_layers = min(config.num_hidden_layers, layers or config.num_hidden_layers)
            if (
                job.device.type == "cpu" and job.recipe == "default"
            ):  # a third of the step, in a run too short to overfit
                config.update(dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), 0.0))
            encoder = AutoModel.from_pretrained(name, config=config, dtype=torch.float32, trust_remote_code=False)
    finally:
        transformers_logging.set_verbosity(verbosity)
    encoder.pooler, encoder.config.name_or_path = None, ""  # a folder's path is not for a shared checkpoint
    return encoder, pieces


@torch.no_grad()
def _piece_means(encoder: Any, tokenizer: TopicGraphTokenizer) -> tuple[Tensor, Tensor]:
    """The ids of the vocabulary's words, and the mean of the encoder's input embeddings for each one's pieces."""
    table = encoder.get_input_embeddings().weight
    vectors = torch.stack([table[tokenizer.pieces_of(word)].mean(0) for word in tokenizer.words[EOS + 1 :]])
    return torch.arange(EOS + 1, len(tokenizer.words)), vectors


@torch.no_grad()
def _start_from(model: TopicGraphForConditionalGeneration, encoder: Any, ids: Tensor, vectors: Tensor) -> None:
    model.bert.load_state_dict(encoder.state_dict())
    vectors = project(vectors - vectors.mean(0), model.config.hidden_size)
    vectors /= vectors.std()
    model.embedding.weight[ids] = vectors
    output = model.head.words.weight
    output[1:] = vectors[: len(output) - 1] * output.std()  # its first row is the end token's
