"""The processes that `accelerate launch` or `torchrun` started. Usually there is just this one."""

import atexit
import os
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import distributed

Result = TypeVar("Result")
PATIENCE = timedelta(hours=6)  # the others wait while the main process reads, prepares or writes


@atexit.register
def _leave_group() -> None:
    """A group's threads abort the process if they outlive the interpreter."""
    if distributed.is_available() and distributed.is_initialized():
        distributed.destroy_process_group()


class Processes:
    def __init__(self, device: torch.device | None = None) -> None:
        """Joins the others. Each takes its own GPU unless `device` is the CPU."""
        self.count, self.index, self.device = 1, 0, device
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
            from accelerate import PartialState

            on_cpu = device.type == "cpu" if device else not torch.accelerator.is_available()
            state = PartialState(cpu=on_cpu, timeout=PATIENCE)
            self.count, self.index, self.device = state.num_processes, state.process_index, state.device

    @property
    def is_main(self) -> bool:
        return self.index == 0

    def gather(self, value: Result) -> list[Result]:
        if self.count == 1:
            return [value]
        values: list[Any] = [None] * self.count
        distributed.all_gather_object(values, value)
        return values

    def from_main(self, function: Callable[[], Result]) -> Result:
        """Runs on the main process alone. All get its result, or its error."""
        if self.count == 1:
            return function()
        outcome: list[Any] = [None, None]
        if self.is_main:
            try:
                outcome[0] = function()
            except Exception as error:
                outcome[1] = error
        distributed.broadcast_object_list(outcome)
        if outcome[1]:
            raise outcome[1]
        return outcome[0]

    def share(self, function: Callable[[Sequence[Any]], list[Result]], items: Sequence[Any]) -> list[Result]:
        """Each process maps its part of the items. All get every result, in order."""
        parts = self.gather(function(items[self.index :: self.count]))
        return [parts[index % self.count][index // self.count] for index in range(len(items))]
