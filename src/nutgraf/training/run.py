"""From files of texts and summaries to a saved model."""

import json
import logging
import math
import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from os import PathLike
from typing import Any

from accelerate.utils import set_seed

from ..data.columns import Pair, read_pairs
from ..data.formats import FilePath
from ..data.writing import staged_folder
from ..loading import ModelName, load_model
from ..models.configuration_topic_graph import TOPIC_GRAPH
from ..models.configuration_typed_decoder import TYPED_DECODERS
from ..models.language import languages_of
from ..models.modeling_copying import CopyingModel
from ..models.tokenization_topic_graph import TopicGraphTokenizer
from ..models.tokenization_typed_decoder import TypedDecoderTokenizer
from . import topic_graph, typed_decoder
from .batching import Examples
from .budget import Budget
from .hardware import accelerator_for, training_device
from .job import Job, Summarizer
from .loop import Loop
from .recipes import RECIPES

logger = logging.getLogger(__name__)

ARCHITECTURES = (*TYPED_DECODERS, TOPIC_GRAPH)
_HELD_OUT_SHARE, _HELD_OUT_ROWS = 0.05, 1000
_MIN_STEPS = 100
_SECONDS_TO_SAVE = 3.0  # and for Python to exit
_REINFORCE_RATE = 0.03
_FAMILY_FILES = [*TypedDecoderTokenizer.vocab_files_names.values(), *TopicGraphTokenizer.vocab_files_names.values()]


def train(
    train_files: FilePath | Sequence[FilePath],
    output: FilePath,
    *,
    validation: FilePath | None = None,
    architecture: str | None = None,
    from_model: ModelName | None = None,
    lexicon: FilePath | None = None,
    vectors: FilePath | None = None,
    encoder: str | None = None,
    recipe: str = "default",
    settings: Mapping[str, Any] | None = None,
    max_minutes: float | None = None,
    max_steps: int | None = None,
    seed: int = 0,
    text_column: str | None = None,
    summary_column: str | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
    device: str | None = None,
    started: float | None = None,
) -> dict[str, Any]:
    """Trains a model and saves it in `output`. The arguments are those of `nutgraf train` (docs/training.md).

    `max_minutes` counts from `started`, a `time.time()`, or else from now. Returns what `training.json` records.
    """
    started = started or time.time()
    _check_choices(architecture, recipe, max_minutes, max_steps)
    with staged_folder(output, overwrite, _FAMILY_FILES) as staged:
        files = [train_files] if isinstance(train_files, str | PathLike) else train_files
        pairs = read_pairs(files, text_column, summary_column, encoding)
        if validation:
            held_out = read_pairs([validation], text_column, summary_column, encoding)
        else:
            pairs, held_out = hold_out(pairs, seed)

        start = _load_start(from_model) if from_model else None
        started_as = start[0].config.architecture if start else None
        architecture = architecture or started_as or "htd"
        if start and (encoder or vectors or (architecture == TOPIC_GRAPH) != (started_as == TOPIC_GRAPH)):
            raise ValueError(f"{from_model} is {started_as}, and fine-tuning keeps its family, encoder and vectors")
        languages = [*(start[1].languages if start else []), *languages_of([pair.text for pair in pairs])]
        set_seed(seed)
        job = Job(
            pairs=pairs,
            languages=list(dict.fromkeys(languages)),
            architecture=architecture,
            settings=settings or {},
            recipe=recipe,
            start=start,
            lexicon=lexicon,
            vectors=vectors,
            encoder=encoder,
            device=training_device(device),
            minutes=max_minutes,
            seed=seed,
        )
        (model, tokenizer), chosen = (topic_graph if architecture == TOPIC_GRAPH else typed_decoder).build(job)
        held_out = random.Random(seed).sample(held_out, min(len(held_out), chosen.validation_rows))
        logger.info(
            "training %s, %.1f M parameters, on %d rows; validating on %d",
            *(architecture, model.num_parameters() / 1e6, len(pairs), len(held_out)),
        )

        accelerator = accelerator_for(job.device, chosen.mixed_precision, has_lstm=architecture != TOPIC_GRAPH)
        examples = (Examples(rows, tokenizer, chosen.max_source_words) for rows in (pairs, held_out))
        loop = Loop(model, next(examples), next(examples), chosen, seed, accelerator)
        steps = max_steps or max(_MIN_STEPS, math.ceil(chosen.epochs * len(pairs) / chosen.batch_size))
        budget = Budget(steps, max_minutes and started + 60 * max_minutes).less(seconds=_SECONDS_TO_SAVE)
        if budget.deadline and budget.deadline < time.time():
            logger.warning("preparing the data used up --max-minutes, so the model will hardly be trained")
        if architecture == "rhtd" and started_as not in ("htd", "rhtd"):
            _train_htd_then_rhtd(loop, budget)
        else:
            loop.run_stage(architecture, budget)

        record = {"rows": len(pairs), "steps": loop.steps, "examples": loop.examples, "seed": seed}
        summary = record | {"recipe": asdict(chosen), "validation": loop.history}
        if accelerator.is_main_process:
            model.generation_config.num_beams = chosen.num_beams
            model.save_pretrained(staged)
            tokenizer.save_pretrained(staged)
            (staged / "training.json").write_text(json.dumps(summary, indent=1) + "\n")
    logger.info("saved the model in %s after %d steps", output, loop.steps)
    return summary


def hold_out(pairs: list[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Splits off a seeded 5% for validation. Rows with the same text stay on one side."""
    texts = list(dict.fromkeys(pair.text for pair in pairs))
    if len(texts) < 2:
        raise ValueError("training needs at least two different texts, or a --validation file")
    size = min(_HELD_OUT_ROWS, max(1, round(_HELD_OUT_SHARE * len(texts))))
    held = set(random.Random(seed).sample(texts, size))
    return [pair for pair in pairs if pair.text not in held], list(
        {p.text: p for p in pairs if p.text in held}.values()
    )


def _train_htd_then_rhtd(loop: Loop, budget: Budget) -> None:
    loop.model.config.architecture = "htd"
    loop.run_stage("htd", budget.share(1 - loop.recipe.reinforce_share))
    loop.model.config.architecture = "rhtd"
    loop.run_stage("rhtd", budget.less(steps=round((1 - loop.recipe.reinforce_share) * budget.steps)), _REINFORCE_RATE)


def _check_choices(architecture: str | None, recipe: str, max_minutes: float | None, max_steps: int | None) -> None:
    if architecture not in (None, *ARCHITECTURES):
        raise ValueError(f"unknown architecture {architecture!r}; there are: {', '.join(ARCHITECTURES)}")
    if recipe not in RECIPES:
        raise ValueError(f"unknown recipe {recipe!r}; there are: {', '.join(RECIPES)}")
    if not all(limit is None or 0 < limit < math.inf for limit in (max_minutes, max_steps)):
        raise ValueError("--max-minutes and --max-steps must be above 0")


def _load_start(name: ModelName) -> Summarizer:
    model, tokenizer = load_model(name)
    if not isinstance(model, CopyingModel):
        raise ValueError(f"only a nutgraf model can be fine-tuned, and {name} is a {type(model).__name__}")
    return model.float(), tokenizer
