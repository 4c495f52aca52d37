"""Builds a typed decoder for the data."""

from typing import Any

import torch

from ..fitting.chinese_types import character_types
from ..fitting.patterns import bundled_lexicon, extend_by_patterns
from ..fitting.vectors import load_vectors, project
from ..models.configuration_typed_decoder import TypedDecoderConfig
from ..models.lexicon import Lexicon, WordType
from ..models.modeling_typed_decoder import TypedDecoderForConditionalGeneration
from ..models.text import word_key
from ..models.token_ids import RESERVED_WORDS, UNKNOWN
from ..models.tokenization_typed_decoder import TypedDecoderTokenizer
from ..models.typed_heads import TypedHead
from .job import Job, Summarizer, carry_weights
from .recipes import Recipe

CHINESE: dict[str, Any] = {
    "max_source_words": 255,
    "epochs": 24,
    "weight_decay": 0.2,
    "word_dropout": 0.15,
    "generated_words": 300,
}
PAPER: dict[str, Any] = {
    "optimizer": "adagrad",
    "learning_rate": 0.05,
    "weight_decay": 0,
    "warmup": 0,
    "decay": False,
    "embedding_size": 128,
    "hidden_size": 128,
    "decoder_size": 128,
    "output_size": 384,  # the full rank of equation 1
    "dropout": 0,
    "word_dropout": 0,
    "copy_cues": False,
    "type_decoding": "argmax",
    "generated_words": 16_000,
}
_SIZES = ("embedding_size", "hidden_size", "decoder_size", "output_size", "copy_cues")


def build(job: Job) -> tuple[Summarizer, Recipe]:
    if job.encoder:
        raise ValueError("--encoder is for --architecture topic-graph")
    recipe, config = job.settled(_defaults(job), TypedDecoderConfig(), copies=job.architecture != "seq2seq")
    lexicon = _lexicon(job, recipe)
    vocabulary = job.vocabulary(recipe, config)
    if config.extractive:  # glue is context, and keeps its order
        glue = set(vocabulary.generated)
        lexicon = Lexicon(lexicon.aspects - glue, lexicon.opinions - glue)
    vocabulary, counts = vocabulary.sorted_by_type(lexicon)
    tokenizer = TypedDecoderTokenizer(
        words=vocabulary.words, lexicon=lexicon, languages=job.languages, chinese=job.chinese
    )
    config.architecture = job.architecture
    config.vocab_size, config.generated_size = len(tokenizer), vocabulary.generated_size
    config.generated_aspects, config.generated_opinions = counts[WordType.ASPECT], counts[WordType.OPINION]
    model = TypedDecoderForConditionalGeneration(config)
    if job.start:
        carry_weights(job.start, model, tokenizer)
    if isinstance(model.head, TypedHead):
        _set_word_types(model.head, tokenizer)
    job.complete(model, tokenizer, recipe)
    if job.vectors:
        _start_from_vectors(model, *load_vectors(job.vectors, tokenizer.words), recipe.freeze_vectors)
    return (model, tokenizer), recipe


def _defaults(job: Job) -> dict[str, Any]:
    rows = len(job.pairs)
    batch_size = min(128 if job.device.type == "cpu" else 512, max(16, rows // 400 // 8 * 8))
    defaults = {"batch_size": batch_size, "learning_rate": 0.02 * min(1, batch_size / 128) ** 0.5}
    defaults |= CHINESE if job.is_mostly_chinese else {}
    if job.recipe == "paper":
        return defaults | {name: value for name, value in PAPER.items() if not (job.start and name in _SIZES)}
    if job.start:  # the fewer the rows, the less they should move what the checkpoint knows
        defaults |= {"learning_rate": min(5e-3, max(1e-3, rows * 5e-7)), "epochs": 4}
    return defaults


def _lexicon(job: Job, recipe: Recipe) -> Lexicon:
    inherited = job.start[1].lexicon if job.start else Lexicon()
    given = Lexicon.load(job.lexicon) if job.lexicon else None
    lexicon = given.extended(inherited) if given else inherited
    texts = [pair.text for pair in job.pairs]
    if job.by_character:
        lexicon = lexicon.extended(character_types(texts, given, recipe.min_word_rows))
    if "en" in job.languages and not given:
        base = lexicon if inherited.opinions else lexicon.extended(bundled_lexicon())
        lexicon = extend_by_patterns(base, texts, recipe.min_word_rows)
    if job.start and not given and isinstance(job.start[0].head, TypedHead):
        # A word that the checkpoint generates keeps its type, or fine-tuning would begin by unlearning it.
        generated = set(map(word_key, job.start[1].words[: job.start[0].config.generated_size]))
        lexicon = inherited.extended(Lexicon(lexicon.aspects - generated, lexicon.opinions - generated))
    return lexicon


def _set_word_types(head: TypedHead, tokenizer: TypedDecoderTokenizer) -> None:
    types = torch.tensor([tokenizer.lexicon.type_of(word_key(word)) for word in tokenizer.words])
    types[: len(RESERVED_WORDS)] = WordType.CONTEXT
    types[UNKNOWN : UNKNOWN + len(WordType)] = torch.tensor(list(WordType))
    head.word_types[: len(types)] = types


@torch.no_grad()
def _start_from_vectors(
    model: TypedDecoderForConditionalGeneration, ids: torch.Tensor, vectors: torch.Tensor, is_frozen: bool
) -> None:
    embedding = model.embedding
    vectors = project(vectors, embedding.embedding_dim)
    embedding.weight[ids] = vectors * embedding.weight.std() / vectors.std()
    embedding.frozen[ids] = is_frozen
