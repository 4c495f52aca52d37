"""The `train` command."""

import logging
import math
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from ..data.formats import FilePath
from ..evaluation.scores import score_summaries
from ..hub import check_can_push, push
from ..loading import ModelName
from ..models.card import weights_digest
from ..models.configuration_topic_graph import TOPIC_GRAPH
from ..models.configuration_typed_decoder import TYPED_DECODERS
from ..processes import Processes
from .calibration import calibrate
from .hardware import accelerator_for, check_trackers, training_device
from .learner import Learner
from .loop import Loop
from .output import LOGS, Output, fingerprint
from .preparation import Prepared, prepare, read_data
from .recipes import RECIPES

logger = logging.getLogger(__name__)

ARCHITECTURES = (*TYPED_DECODERS, TOPIC_GRAPH)
_MIN_STEPS = 100
_SECONDS_TO_SAVE = 3.0  # and for Python to exit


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
    save_steps: int | None = None,
    seed: int = 0,
    resume: bool = False,
    log_with: Sequence[str] = (),
    push_to: str | None = None,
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
    started, target = started or time.time(), training_device(device)
    _check_choices(architecture, recipe, seed, max_minutes, max_steps, save_steps)
    check_trackers(log_with)
    files = [train_files] if isinstance(train_files, str | PathLike) else train_files
    processes, folder = Processes(target), Output(output, overwrite, resume)
    choices: dict[str, Any] = {"settings": settings or {}, "recipe": recipe}
    choices |= {"lexicon": lexicon, "vectors": vectors, "encoder": encoder}
    choices |= {"minutes": max_minutes, "seed": seed, "architecture": architecture, "from_model": from_model}

    def begin() -> tuple[Prepared, dict[str, str], Any, Any]:
        if push_to:
            check_can_push(push_to)
        held.enter_context(folder.held())
        columns = {"text_column": text_column, "summary_column": summary_column, "encoding": encoding}
        data = read_data(files, validation, seed, **columns)
        prepared = prepare(*data, device=target, **choices)
        job = fingerprint(choices | {"steps": max_steps, "data": data, "vocabulary": prepared.model.tokenizer.words})
        return prepared, job, *folder.begin(job)

    with ExitStack() as held:
        prepared, job, record, state = processes.from_main(begin)
        if record:
            logger.info("resuming from step %d, which was the last", record["steps"])
        else:
            model, chosen = prepared.model, prepared.recipe
            model.config.provenance = _origin(files, from_model, prepared)
            accelerator = accelerator_for(target, chosen, model, log_with, Path(output))
            held.callback(lambda: [tracker.finish() for tracker in accelerator.trackers])
            loop = Loop(
                Learner(model, prepared.training, prepared.held_out, chosen, seed, accelerator),
                prepared.stages,
                max_steps
                or max(_MIN_STEPS, math.ceil(chosen.epochs * len(prepared.training.pairs) / chosen.batch_size)),
                60 * max_minutes - _SECONDS_TO_SAVE if max_minutes else math.inf,
                started,
                lambda state: processes.from_main(lambda: folder.save(state, model)),
                save_steps,
            )
            _run(loop, state, resume)
            record = {"rows": len(prepared.training.pairs), "seed": seed, "recipe": asdict(chosen), "job": job}
            record |= {"steps": loop.position.steps, "examples": loop.position.examples}
            record["validation"] = loop.position.history
            processes.from_main(partial(_finish, prepared, record, folder))
    if push_to:
        processes.from_main(lambda: push(Path(output), push_to))
    return record


def _run(loop: Loop, state: dict[str, Any] | None, resume: bool) -> None:
    if state:
        loop.restore(state)
    elif loop.clock() > loop.seconds:
        logger.warning("preparing the data used up --max-minutes, so the model will hardly be trained")
    if resume:
        logger.info("resuming from step %d", loop.position.steps)
    loop.learner.accelerator.init_trackers(LOGS)
    loop.run()


def _origin(files: Sequence[FilePath], from_model: ModelName | None, prepared: Prepared) -> dict[str, Any]:
    """For the card, which names no folder."""
    inherited = prepared.model.config.provenance
    base = from_model or inherited.get("base_model")
    return {name: inherited[name] for name in inherited.keys() & {"license"}} | {
        "base_model": None if base is None or Path(base).exists() else fspath(base),
        "data": [Path(file).name for file in files],
        "rows": len(prepared.training.pairs),
        "settings": asdict(prepared.recipe),
    }


def _finish(prepared: Prepared, record: dict[str, Any], folder: Output) -> None:
    model = prepared.model.eval()
    texts, references = map(list, zip(*prepared.held_out.pairs, strict=True))
    scores = score_summaries(calibrate(model, prepared.held_out.pairs), references, texts)
    model.config.provenance |= {
        "steps": record["steps"],
        "results": [{"data": f"{len(texts):,} held-out rows", "split": "validation", "scores": scores}],
        "weights": weights_digest(model),
    }
    folder.finish(model, record)
    logger.info("saved the model in %s after %d steps", folder.path, record["steps"])


def _check_choices(architecture: str | None, recipe: str, seed: int, *limits: float | None) -> None:
    if architecture not in (None, *ARCHITECTURES):
        raise ValueError(f"unknown architecture {architecture!r}; there are: {', '.join(ARCHITECTURES)}")
    if recipe not in RECIPES:
        raise ValueError(f"unknown recipe {recipe!r}; there are: {', '.join(RECIPES)}")
    if not all(limit is None or 0 < limit < math.inf for limit in limits):
        raise ValueError("--max-minutes, --max-steps and --save-steps must be above 0")
    if not 0 <= seed < 2**32:
        raise ValueError("--seed must be from 0 to 4294967295")
