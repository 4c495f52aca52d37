"""The one training loop."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import torch
from tqdm.auto import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from .budget import Stage, steps_of
from .interruption import Interrupted, deferred_signals
from .learner import Learner
from .recipes import Recipe

logger = logging.getLogger(__name__)

_GPU_STEPS_BETWEEN_READINGS = 50  # reading the loss makes the host wait for the device
_SECONDS_BETWEEN_SAVES = 120
_VALIDATIONS_TO_FINISH = 4  # the last check, and summarizing the validation texts for the card


@dataclass
class StagePosition:
    first_step: int
    started: float  # on the loop's clock
    deadline: float
    checks: int
    best_loss: float
    progress: float = 0.0
    checked: int = 0
    stale: int = 0


@dataclass
class Position:
    steps: int = 0
    examples: int = 0
    stage: int = 0
    history: list[dict[str, Any]] = field(default_factory=list)


class Loop:
    """Trains in stages, each ending on its best validation loss. `state` is all that it needs to go on exactly.

    Args:
        seconds: the limit of a clock that reads 0 at `started`, a `time.time()`, and stands still between runs.
        save: called with the state every `save_steps`, or else every two minutes, and on a signal.
    """

    def __init__(
        self,
        learner: Learner,
        stages: Sequence[Stage],
        steps: int,
        seconds: float,
        started: float,
        save: Callable[[dict[str, Any]], None],
        save_steps: int | None,
    ) -> None:
        self.learner, self.recipe, self.stages, self.stage_steps = (
            learner,
            learner.recipe,
            stages,
            steps_of(stages, steps),
        )
        self.seconds, self.origin, self.save, self.save_steps = seconds, started, save, save_steps
        self.position = Position()
        self.in_stage: StagePosition | None = None
        self.best_weights: dict[str, torch.Tensor] = {}
        self.saved_at = time.time()

    def clock(self) -> float:
        return time.time() - self.origin

    def state(self) -> dict[str, Any]:
        positions = {"position": asdict(self.position), "in_stage": self.in_stage and asdict(self.in_stage)}
        return positions | {"clock": self.clock(), "best_weights": self.best_weights, "learner": self.learner.state()}

    def restore(self, state: dict[str, Any]) -> None:
        self.position, self.in_stage = Position(**state["position"]), StagePosition(**state["in_stage"])
        self.origin, self.best_weights = time.time() - state["clock"], state["best_weights"]
        self.learner.restore(state["learner"], self.position.steps)

    def run(self) -> None:
        with deferred_signals() as signals, logging_redirect_tqdm([logging.getLogger("nutgraf")]):
            while self.position.stage < len(self.stages):
                stage, steps = self.stages[self.position.stage], self.stage_steps[self.position.stage]
                if steps:
                    self.learner.enter(stage)
                    self.in_stage = self.in_stage or self._begin(stage)
                    self._train(stage, steps, self.in_stage, signals)
                    self.learner.model.load_state_dict(self.best_weights)
                self.position.stage, self.in_stage = self.position.stage + 1, None

    def _begin(self, stage: Stage) -> StagePosition:
        """The weights at the start compete with every later checkpoint."""
        before = self.clock()
        loss, self.best_weights = self._validate(stage), self.learner.weights()
        now, later = self.clock(), sum(one.share for one in self.stages[self.position.stage :])
        validation_seconds = max(1e-3, now - before)
        seconds = (self.seconds - _VALIDATIONS_TO_FINISH * validation_seconds - now) * stage.share / later
        # Under a time limit, validation may take a twentieth of the time.
        [checks] = self.learner.agreed(max(1, min(self.recipe.validations, seconds / 20 / validation_seconds)))
        return StagePosition(self.position.steps, now, now + seconds, int(checks), loss)

    def _train(self, stage: Stage, steps: int, at: StagePosition, signals: list[int]) -> None:
        position, is_hidden = self.position, not self.learner.accelerator.is_main_process
        bar_format = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        options = {"desc": stage.name, "bar_format": bar_format, "disable": is_hidden, "mininterval": 1}
        with tqdm(total=1.0, initial=at.progress, **options) as bar:
            while at.progress < 1 and at.stale < self.recipe.patience:
                loss, rows = self.learner.step(stage.rate * _schedule(at.progress, steps, self.recipe))
                position.steps, position.examples = position.steps + 1, position.examples + rows
                is_read = loss.is_cpu or position.steps % _GPU_STEPS_BETWEEN_READINGS == 0
                by_time = (self.clock() - at.started) / max(1e-9, at.deadline - at.started)
                at.progress, signal, is_due, has_diverged = self.learner.agreed(
                    min(1, max((position.steps - at.first_step) / steps, by_time)),
                    max(signals, default=0),
                    self._is_save_due(),
                    is_read and not loss.isfinite(),
                )
                self._stop_if(has_diverged)
                if is_read:
                    bar.set_postfix(step=position.steps, loss=f"{loss.item():.2f}", refresh=False)
                    self.learner.accelerator.log({f"{stage.name}/loss": loss.item()}, position.steps)
                bar.update(at.progress - bar.n)
                if int(at.progress * at.checks) > at.checked:
                    self._check(stage, at)
                if is_due or signal:
                    self._stop_if(not self.learner.is_finite())
                    self.save(self.state())
                    self.saved_at = time.time()
                if signal:
                    raise Interrupted(int(signal), f"saved step {position.steps}: go on with --resume")
        if at.stale >= self.recipe.patience:
            logger.info("stopped early: the validation loss has not improved in %d checks", at.stale)

    def _is_save_due(self) -> bool:
        if self.save_steps:
            return self.position.steps % self.save_steps == 0
        return time.time() - self.saved_at > _SECONDS_BETWEEN_SAVES

    def _check(self, stage: Stage, at: StagePosition) -> None:
        self._stop_if(not self.learner.is_finite())
        at.checked, at.stale, loss = int(at.progress * at.checks), at.stale + 1, self._validate(stage)
        self._stop_if(not math.isfinite(loss))
        if loss < at.best_loss:
            at.best_loss, self.best_weights, at.stale = loss, self.learner.weights(), 0

    def _stop_if(self, has_diverged: float) -> None:
        if has_diverged:
            raise FloatingPointError(
                f"the loss is no longer finite at step {self.position.steps}: try a lower learning_rate with --set"
            )

    def _validate(self, stage: Stage) -> float:
        loss, step = self.learner.validation_loss(), self.position.steps
        figures = {"validation_loss": loss}
        if stage.name in ("htd", "rhtd"):
            figures["type_reward"] = self.learner.validation_reward()
        self.position.history.append({"stage": stage.name, "step": step} | figures)
        self.learner.accelerator.log({f"{stage.name}/{name}": value for name, value in figures.items()}, step)
        logger.info("%s step %d: validation loss %.3f", stage.name, step, loss)
        return loss


def _schedule(progress: float, steps: int, recipe: Recipe) -> float:
    warmed = min(1, (progress + 1 / steps) / recipe.warmup) if recipe.warmup else 1
    return warmed * (1 - progress if recipe.decay else 1)
