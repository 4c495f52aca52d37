"""From files of texts and summaries to a model that is ready to train."""

import logging
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import fspath
from typing import Any

from accelerate.utils import set_seed

from ..data.formats import FilePath
from ..data.pairs import Pair, Sieve, read_pairs
from ..data.sources import has_split
from ..fitting.titles import without_guessed_codes
from ..loading import ModelName, load_model
from ..models.configuration_topic_graph import TOPIC_GRAPH
from ..models.language import languages_of
from ..models.modeling_copying import CopyingModel
from . import topic_graph, typed_decoder
from .budget import Stage, plan_stages
from .job import Job, Summarizer
from .recipes import Recipe

logger = logging.getLogger(__name__)

_HELD_OUT_SHARE, _HELD_OUT_ROWS = 0.05, 1000


@dataclass
class Prepared:
    model: CopyingModel  # with its tokenizer
    recipe: Recipe
    stages: list[Stage]
    pairs: list[Pair]
    held_out: list[Pair]


def read_data(
    files: Sequence[FilePath], validation: FilePath | None, seed: int, **options: Any
) -> tuple[list[Pair], list[Pair]]:
    if validation is None and len(files) == 1:
        with suppress(ValueError):  # reading the data set will name the cause
            validation = files[0] if all(has_split(fspath(files[0]), one) for one in ("train", "validation")) else None
    if validation is None:
        return hold_out(read_pairs(files, sieve=Sieve(), **options), seed)
    held_out = read_pairs([validation], sieve=Sieve(), split="validation", **options)
    return read_pairs(files, sieve=Sieve(held_out), **options), held_out


def hold_out(pairs: list[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Splits off a seeded 5% for validation. Rows with the same text stay on one side."""
    texts = list(dict.fromkeys(pair.text for pair in pairs))
    if len(texts) < 2:
        raise ValueError("training needs at least two different texts, or a --validation file")
    size = min(_HELD_OUT_ROWS, max(1, round(_HELD_OUT_SHARE * len(texts))))
    held = set(random.Random(seed).sample(texts, size))
    held_out = {pair.text: pair for pair in pairs if pair.text in held}
    return [pair for pair in pairs if pair.text not in held], list(held_out.values())


def prepare(
    pairs: list[Pair], held_out: list[Pair], architecture: str | None, from_model: ModelName | None, **choices: Any
) -> Prepared:
    """`choices` are the other fields of `Job`."""
    start = _load_start(from_model) if from_model else None
    started_as = start[0].config.architecture if start else None
    architecture = architecture or started_as or "htd"
    changes_family = (architecture == TOPIC_GRAPH) != (started_as == TOPIC_GRAPH)
    if start and (choices["encoder"] or choices["vectors"] or changes_family):
        raise ValueError(f"{from_model} is {started_as}, and fine-tuning keeps its family, encoder and vectors")
    languages = [*(start[1].languages if start else []), *languages_of([pair.text for pair in pairs])]
    if "zh" in languages and choices["recipe"] != "paper":
        pairs = list(map(without_guessed_codes, pairs))

    set_seed(choices["seed"])
    job = Job(pairs, list(dict.fromkeys(languages)), architecture, start=start, **choices)
    (model, _), recipe = (topic_graph if architecture == TOPIC_GRAPH else typed_decoder).build(job)
    model.generation_config.num_beams = recipe.num_beams
    held_out = random.Random(job.seed).sample(held_out, min(len(held_out), recipe.validation_rows))
    logger.info(
        "training %s, %.1f M parameters, on %d rows; validating on %d",
        *(architecture, model.num_parameters() / 1e6, len(pairs), len(held_out)),
    )
    return Prepared(model, recipe, plan_stages(architecture, started_as, recipe, job.was_polished), pairs, held_out)


def _load_start(name: ModelName) -> Summarizer:
    model, tokenizer = load_model(name)
    if not isinstance(model, CopyingModel):
        raise ValueError(f"only a nutgraf model can be fine-tuned, and {name} is a {type(model).__name__}")
    return model.float(), tokenizer
