"""Sets Accelerate up for the hardware at hand."""

from collections.abc import Sequence
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState
from accelerate.tracking import get_available_trackers

from ..loading import checked_device
from ..models.precision import has_fast_bfloat16
from .recipes import Recipe


def training_device(name: str | None) -> torch.device:
    return checked_device(name) or torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def check_trackers(names: Sequence[str]) -> None:
    """Accelerate would skip a missing one in silence."""
    installed = list(map(str, get_available_trackers()))
    if missing := [name for name in names if name not in installed]:
        raise ValueError(f"{missing[0]!r} is not an installed tracker of Accelerate's: try `pip install {missing[0]}`")


def accelerator_for(
    target: torch.device, recipe: Recipe, model: torch.nn.Module, trackers: Sequence[str], output: Path
) -> Accelerator:
    precision = "bf16" if has_fast_bfloat16(target.type) else "no"
    # Under any autocast, cuDNN runs an LSTM in float16, and that needs the loss scaling that comes with "fp16".
    has_lstm = any(isinstance(module, torch.nn.LSTM) for module in model.modules())
    if target.type == "cuda" and (has_lstm or precision == "no"):
        precision = "fp16"
    # It is a singleton that refuses a second choice.
    AcceleratorState._reset_state(reset_partial_state=not torch.distributed.is_initialized())
    accelerator = Accelerator(
        cpu=target.type == "cpu",
        mixed_precision=precision if recipe.mixed_precision else "no",
        log_with=list(trackers) or None,
        project_dir=output,
        kwargs_handlers=[DistributedDataParallelKwargs(broadcast_buffers=False, find_unused_parameters=True)],
    )
    if target.type == "cuda" and target.index is not None and accelerator.num_processes == 1:
        torch.cuda.set_device(target)
    return accelerator
