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
from ..data.labels import Labels
from ..data.pairs import Pair, Sieve, read_labelled
from ..data.sources import has_split
from ..fitting.titles import without_guessed_codes
from ..loading import ModelName, load_model
from ..models.configuration_topic_graph import TOPIC_GRAPH, TopicGraphConfig
from ..models.configuration_typed_decoder import TypedDecoderConfig
from ..models.language import languages_of
from ..models.modeling_copying import CopyingModel
from . import topic_graph, typed_decoder
from .batching import Examples
from .budget import Stage, plan_stages
from .job import Job, Summarizer
from .labelling import supplied_labels, without_broken_guarantees
from .recipes import Recipe, sorted_settings

logger = logging.getLogger(__name__)

_HELD_OUT_SHARE, _HELD_OUT_ROWS = 0.05, 1000


@dataclass
class Prepared:
    model: CopyingModel  # with its tokenizer
    recipe: Recipe
    stages: list[Stage]
    training: Examples
    held_out: Examples


def read_data(
    files: Sequence[FilePath], validation: FilePath | None, seed: int, **options: Any
) -> tuple[list[Pair], list[Pair], dict[str, Labels]]:
    """The training rows, the validation rows, and the labels of their texts."""
    if validation is None and len(files) == 1:
        with suppress(ValueError):  # reading the data set will name the cause
            validation = files[0] if all(has_split(fspath(files[0]), one) for one in ("train", "validation")) else None
    held = [] if validation is None else read_labelled([validation], sieve=Sieve(), split="validation", **options)
    held_out = [pair for pair, _ in held]
    rows = read_labelled(files, sieve=Sieve(held_out), **options)
    pairs, labels = [pair for pair, _ in rows], {pair.text: own for pair, own in rows + held if own != Labels()}
    return (pairs, held_out, labels) if held_out else (*hold_out(pairs, seed), labels)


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
    pairs: list[Pair],
    held_out: list[Pair],
    labels: dict[str, Labels],
    architecture: str | None,
    from_model: ModelName | None,
    **choices: Any,
) -> Prepared:
    """`choices` are the other fields of `Job`."""
    start = _load_start(from_model) if from_model else None
    started_as = start[0].config.architecture if start else None
    architecture = architecture or started_as or "htd"
    changes_family = (architecture == TOPIC_GRAPH) != (started_as == TOPIC_GRAPH)
    if start and (choices["encoder"] or choices["vectors"] or changes_family):
        raise ValueError(f"{from_model} is {started_as}, and fine-tuning keeps its family, encoder and vectors")
    # A mistyped name should not wait for the labels.
    sorted_settings(choices["settings"], TopicGraphConfig if architecture == TOPIC_GRAPH else TypedDecoderConfig)
    languages = [*(start[1].languages if start else []), *languages_of([pair.text for pair in pairs])]
    if "zh" in languages and choices["recipe"] != "paper":
        pairs = list(map(without_guessed_codes, pairs))

    if choices["recipe"] != "paper":
        labels = supplied_labels(pairs + held_out, labels, choices["minutes"], choices["device"])

    set_seed(choices["seed"])
    job = Job(pairs, list(dict.fromkeys(languages)), architecture, labels=labels, start=start, **choices)
    (model, tokenizer), recipe = (topic_graph if architecture == TOPIC_GRAPH else typed_decoder).build(job)
    model.generation_config.num_beams = recipe.num_beams
    held_out = random.Random(job.seed).sample(held_out, min(len(held_out), recipe.validation_rows))
    training, validation = (Examples(own, labels, tokenizer, recipe.max_source_words) for own in (pairs, held_out))
    if model.config.extractive and model.config.grounded:
        training = without_broken_guarantees(model, training)
    logger.info(
        "training %s, %.1f M parameters, on %d rows; validating on %d",
        *(architecture, model.num_parameters() / 1e6, len(training.pairs), len(held_out)),
    )
    return Prepared(model, recipe, plan_stages(architecture, started_as, recipe), training, validation)


def _load_start(name: ModelName) -> Summarizer:
    model, tokenizer = load_model(name)
    if not isinstance(model, CopyingModel):
        raise ValueError(f"only a nutgraf model can be fine-tuned, and {name} is a {type(model).__name__}")
    return model.float(), tokenizer
