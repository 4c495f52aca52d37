"""Divides a run's steps and time among its stages."""

from collections.abc import Sequence
from dataclasses import dataclass

from .recipes import Recipe

POLISH = "polish"
_REINFORCE_RATE = 0.03


@dataclass(frozen=True)
class Stage:
    name: str  # an architecture, or `POLISH`
    share: float
    rate: float = 1.0  # scales the recipe's learning rates


def plan_stages(architecture: str, started_as: str | None, recipe: Recipe, was_polished: bool) -> list[Stage]:
    # The likelihood alone would undo what a checkpoint's polishing gained.
    if recipe.polish_share == 1 or (recipe.polish_share and was_polished and started_as == architecture):
        return [Stage(POLISH, 1)]
    share = 1 - recipe.polish_share
    stages = [Stage(architecture, share)]
    if architecture == "rhtd" and started_as not in ("htd", "rhtd"):
        second = share * recipe.reinforce_share
        stages = [Stage("htd", share - second), Stage("rhtd", second, _REINFORCE_RATE)]
    return [*stages, Stage(POLISH, recipe.polish_share, recipe.polish_rate)] if recipe.polish_share else stages


def steps_of(stages: Sequence[Stage], total: int) -> list[int]:
    """They add up to the total. In a very short run, a later stage gets none."""
    later = [int(stage.share * total) for stage in stages[1:]]
    return [total - sum(later), *later]
