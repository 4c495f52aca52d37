"""Lets training finish its step and save before Ctrl-C or SIGTERM ends it."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class Interrupted(KeyboardInterrupt):
    def __init__(self, signal_number: int, *message: str) -> None:
        super().__init__(*message)
        self.signal_number = signal_number


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Collects the signals' numbers. A second Ctrl-C does not wait."""
    received: list[int] = []

    def note(number: int, frame: FrameType | None) -> None:
        if number == signal.SIGINT and received and not is_launched:
            raise Interrupted(number)
        received.append(number)

    is_launched = "LOCAL_RANK" in os.environ  # a launcher passes on the Ctrl-C that its workers have had already
    wanted = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, note) for number in wanted}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
