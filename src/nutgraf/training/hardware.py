"""Sets Accelerate up for the hardware at hand."""

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState

from ..loading import checked_device
from ..models.precision import has_fast_bfloat16


def training_device(name: str | None) -> torch.device:
    return checked_device(name) or torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def accelerator_for(target: torch.device, mixed_precision: bool, has_lstm: bool) -> Accelerator:
    precision = "bf16" if has_fast_bfloat16(target.type) else "no"
    # Under any autocast, cuDNN runs an LSTM in float16, and that needs the loss scaling that comes with "fp16".
    if target.type == "cuda" and (has_lstm or precision == "no"):
        precision = "fp16"
    AcceleratorState._reset_state(reset_partial_state=True)  # it is a singleton that refuses a second choice
    accelerator = Accelerator(cpu=target.type == "cpu", mixed_precision=precision if mixed_precision else "no")
    if target.type == "cuda" and target.index is not None and accelerator.num_processes == 1:
        torch.cuda.set_device(target)
    return accelerator
