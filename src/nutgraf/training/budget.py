"""Divides a run's steps and time among its stages."""

from collections.abc import Sequence
from dataclasses import dataclass

from .recipes import Recipe

_REINFORCE_RATE = 0.03


@dataclass(frozen=True)
class Stage:
    name: str  # an architecture
    share: float
    rate: float = 1.0  # scales the recipe's learning rates


def plan_stages(architecture: str, started_as: str | None, recipe: Recipe) -> list[Stage]:
    if architecture == "rhtd" and started_as not in ("htd", "rhtd"):
        return [Stage("htd", 1 - recipe.reinforce_share), Stage("rhtd", recipe.reinforce_share, _REINFORCE_RATE)]
    return [Stage(architecture, 1)]


def steps_of(stages: Sequence[Stage], total: int) -> list[int]:
    """They add up to the total. In a very short run, a later stage gets none."""
    later = [int(stage.share * total) for stage in stages[1:]]
    return [total - sum(later), *later]
