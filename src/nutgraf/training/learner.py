"""A model with its optimizer and its data, on one process or many."""

from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from torch import Tensor

from ..models.modeling_copying import CopyingModel
from ..models.typed_heads import HardTypedHead
from .batching import Batch, Examples
from .budget import Stage
from .objectives import Objective
from .recipes import Recipe


class Learner:
    """Every process draws the same batches, and takes its part of each."""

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
        self.seed, self.accelerator = seed, accelerator
        self.objective = Objective(model, recipe, training).to(accelerator.device)
        optimizer = _optimizer(model, recipe)
        self.peak_rates = [group["lr"] for group in optimizer.param_groups]
        self.prepared, self.optimizer = accelerator.prepare(self.objective, optimizer)
        self.batches = training.shuffled(recipe.batch_size, seed)
        self.validation_batches = validation.by_length(range(len(validation.pairs)), recipe.batch_size)
        torch.manual_seed(seed + accelerator.process_index)

    def enter(self, stage: Stage) -> None:
        if isinstance(self.model.head, HardTypedHead):
            self.model.head.reinforces = stage.name == "rhtd"

    def step(self, rate: float) -> tuple[Tensor, int]:
        """This process's loss, and the size of the whole batch."""
        for group, peak in zip(self.optimizer.param_groups, self.peak_rates, strict=True):
            group["lr"] = peak * rate
        indices, processes = next(self.batches), self.accelerator.num_processes
        has_rows = self.accelerator.process_index < len(indices)  # one without must still join the others' sum
        own = slice(self.accelerator.process_index, None, processes) if has_rows else slice(1)
        batch = self._batch(self.training, indices[own])
        loss = self.prepared.train()(**batch)
        self.accelerator.backward(loss * (has_rows * processes * len(batch["labels"]) / len(indices)))
        self.accelerator.clip_grad_norm_(self.model.parameters(), self.recipe.max_gradient_norm)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.detach(), len(indices)

    @torch.no_grad()
    def validation_loss(self) -> float:
        self.objective.eval()
        own = self.validation_batches[self.accelerator.process_index :: self.accelerator.num_processes]
        losses = [self.objective(**self._batch(self.validation, rows)) * len(rows) for rows in own]
        return sum(gather_object([float(sum(losses))])) / len(self.validation.pairs)

    @torch.no_grad()
    def validation_reward(self) -> float:
        """An HTD's mean reward for its types, on a quarter of the validation rows."""
        self.objective.eval()
        batches = (self._batch(self.validation, rows) for rows in self.validation_batches[::4])
        return float(torch.cat([self.objective.type_rewards(**batch) for batch in batches]).mean())

    def _batch(self, examples: Examples, indices: list[int]) -> Batch:
        return {name: tensor.to(self.accelerator.device) for name, tensor in examples.collate(indices).items()}

    def agreed(self, *values: float) -> list[float]:
        """Each one's largest on any process, so that they all stop, validate and save together."""
        if self.accelerator.num_processes == 1:
            return list(values)
        own = torch.tensor([values], dtype=torch.float64, device=self.accelerator.device)
        return self.accelerator.gather(own).amax(0).tolist()

    def is_finite(self) -> bool:
        return all(weights.isfinite().all() for weights in self.model.parameters())

    def weights(self) -> dict[str, Tensor]:
        return {name: tensor.to("cpu", copy=True) for name, tensor in self.model.state_dict().items()}

    def state(self) -> dict[str, Any]:
        scaler, random = self.accelerator.scaler, [generator.get_rng_state() for generator in self._generators()]
        return {
            "weights": self.weights(),
            "optimizer": self.optimizer.state_dict(),
            "scaler": scaler and scaler.state_dict(),
            "random": gather_object([random]),
        }

    def restore(self, state: dict[str, Any], steps: int) -> None:
        self.model.load_state_dict(state["weights"])
        self.optimizer.load_state_dict(state["optimizer"])
        if self.accelerator.scaler and state["scaler"]:
            self.accelerator.scaler.load_state_dict(state["scaler"])
        if len(state["random"]) == self.accelerator.num_processes:
            for generator, saved in zip(
                self._generators(), state["random"][self.accelerator.process_index], strict=False
            ):
                generator.set_rng_state(saved)
        self.batches = self.training.shuffled(self.recipe.batch_size, self.seed, skip=steps)

    def _generators(self) -> list[Any]:
        return [torch, torch.cuda] if self.accelerator.device.type == "cuda" else [torch]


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
