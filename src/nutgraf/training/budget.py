"""How much training is left."""

import time
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Budget:
    """A number of steps, and optionally a `time.time()` by which they must end."""

    steps: int
    deadline: float | None = None

    def share(self, fraction: float) -> "Budget":
        """The first part of this budget, from now."""
        now = time.time()
        deadline = self.deadline and now + fraction * (self.deadline - now)
        return Budget(max(1, round(fraction * self.steps)), deadline)

    def less(self, steps: int = 0, seconds: float = 0) -> "Budget":
        return replace(self, steps=max(1, self.steps - steps), deadline=self.deadline and self.deadline - seconds)

    def progress(self, step: int, started: float) -> float:
        """From 0 to 1, by whichever of the steps and the time is running out first."""
        by_time = (time.time() - started) / max(1e-9, self.deadline - started) if self.deadline else 0
        return min(1, max(step / self.steps, by_time))
