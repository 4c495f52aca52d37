"""The one training loop."""

import logging
import math
import time
from collections.abc import Iterator
from typing import Any

import torch
from accelerate import Accelerator
from tqdm.auto import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from ..models.modeling_copying import CopyingModel
from .batching import Examples
from .budget import Budget
from .recipes import Recipe

logger = logging.getLogger(__name__)

_GPU_STEPS_BETWEEN_READINGS = 50  # reading the loss makes the host wait for the device


class Loop:
    """Trains a model in one or more stages, each ending on its best validation loss."""

    def __init__(
        self,
        model: CopyingModel,
        training: Examples,
        validation: Examples,
        recipe: Recipe,
        seed: int,
        accelerator: Accelerator,
    ) -> None:
        self.model, self.training, self.validation, self.recipe = model, training, validation, recipe
        self.accelerator = accelerator
        self.optimizer = _optimizer(model.to(accelerator.device), recipe)
        self.peak_rates = [group["lr"] for group in self.optimizer.param_groups]
        self.prepared, self.optimizer = accelerator.prepare(model, self.optimizer)
        self.batches: Iterator[list[int]] = training.shuffled(recipe.batch_size, seed)
        self.validation_batches = validation.by_length(range(len(validation.pairs)), recipe.batch_size)
        self.steps = self.examples = 0
        self.history: list[dict[str, Any]] = []

    def run_stage(self, name: str, budget: Budget, rate: float = 1.0) -> None:
        """`rate` scales the recipe's learning rates. The weights at the start compete with every later checkpoint."""
        before = time.time()
        best_loss, best_weights = self._validate(name), self._weights()
        started, first_step = time.time(), self.steps
        validation_seconds = max(1e-3, started - before)
        budget = budget.less(seconds=1.5 * validation_seconds)
        # Under a time limit, validation may take a twentieth of the time.
        affordable = (budget.deadline - started) / 20 / validation_seconds if budget.deadline else math.inf
        checks = max(1, int(min(self.recipe.validations, affordable)))
        progress, checked, stale = 0.0, 0, 0

        bar_format = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        bar = tqdm(
            total=1.0, desc=name, bar_format=bar_format, disable=not self.accelerator.is_main_process, mininterval=1
        )
        with bar, logging_redirect_tqdm([logging.getLogger("nutgraf")]):
            while progress < 1 and stale < self.recipe.patience:
                loss = self._step(rate * _schedule(progress, 1 / budget.steps, self.recipe))
                progress = self._agreed(budget.progress(self.steps - first_step, started))
                if loss.is_cpu or self.steps % _GPU_STEPS_BETWEEN_READINGS == 0:
                    bar.set_postfix(step=self.steps, loss=f"{loss.item():.2f}", refresh=False)
                bar.update(progress - bar.n)
                if int(progress * checks) > checked:
                    checked, stale = int(progress * checks), stale + 1
                    latest = self._validate(name)
                    if latest < best_loss:
                        best_loss, best_weights, stale = latest, self._weights(), 0
                    elif not math.isfinite(latest):
                        self._report_divergence()
                        break
        if stale >= self.recipe.patience:
            logger.info("stopped early: the validation loss has not improved in %d checks", stale)
        self.model.load_state_dict(best_weights)

    def _report_divergence(self) -> None:
        """An error, unless there is an improved checkpoint to keep."""
        losses = [check["validation_loss"] for check in self.history]
        cause = f"the loss is no longer finite at step {self.steps}: try a lower learning_rate with --set"
        if not any(loss < losses[0] for loss in losses):
            raise FloatingPointError(cause)
        self.history.pop()
        logger.warning("%s; keeping the best checkpoint before that", cause)

    def _step(self, rate: float) -> torch.Tensor:
        for group, peak in zip(self.optimizer.param_groups, self.peak_rates, strict=True):
            group["lr"] = peak * rate
        indices = next(self.batches)
        own = indices[self.accelerator.process_index :: self.accelerator.num_processes] or indices[:1]
        self.model.train()
        loss = self.prepared(**self._on_device(self.training, own)).loss
        self.accelerator.backward(loss)
        self.accelerator.clip_grad_norm_(self.model.parameters(), self.recipe.max_gradient_norm)
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.steps, self.examples = self.steps + 1, self.examples + len(indices)
        return loss.detach()

    @torch.no_grad()
    def _validate(self, stage: str) -> float:
        self.model.eval()
        rows, batches = len(self.validation.pairs), self.validation_batches
        total = sum(self.model(**self._on_device(self.validation, b), loss_only=True).loss * len(b) for b in batches)
        loss = self._agreed(float(total) / rows)
        self.history.append({"stage": stage, "step": self.steps, "validation_loss": loss})
        logger.info("%s step %d: validation loss %.3f", stage, self.steps, loss)
        return loss

    def _on_device(self, examples: Examples, indices: list[int]) -> dict[str, torch.Tensor]:
        return {name: tensor.to(self.accelerator.device) for name, tensor in examples.collate(indices).items()}

    def _agreed(self, value: float) -> float:
        """The same on every process, so that they all stop and validate together."""
        if self.accelerator.num_processes == 1:
            return value
        return self.accelerator.gather(torch.tensor([value], device=self.accelerator.device)).max().item()

    def _weights(self) -> dict[str, torch.Tensor]:
        return {name: tensor.to("cpu", copy=True) for name, tensor in self.model.state_dict().items()}


def _schedule(progress: float, one_step: float, recipe: Recipe) -> float:
    warmed = min(1, (progress + one_step) / recipe.warmup) if recipe.warmup else 1
    return warmed * (1 - progress if recipe.decay else 1)


def _optimizer(model: CopyingModel, recipe: Recipe) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        # Decay would shrink frozen word vectors, and the vectors of words too rare to push back.
        decay = recipe.weight_decay if parameter.ndim > 1 and "embedding" not in name else 0.0
        rate = recipe.encoder_learning_rate if name.startswith("bert.") else recipe.learning_rate
        if parameter.requires_grad:
            groups.setdefault((rate, decay), []).append(parameter)
    settings = [
        {"params": parameters, "lr": rate, "weight_decay": decay} for (rate, decay), parameters in groups.items()
    ]
    if recipe.optimizer == "adagrad":
        return torch.optim.Adagrad(settings, initial_accumulator_value=0.1)
    return torch.optim.AdamW(settings, betas=(0.9, 0.98), fused=True)
