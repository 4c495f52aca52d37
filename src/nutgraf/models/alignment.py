"""Finds the pieces of its text that a training summary is made of."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .layout import Layout
from .pieces import PieceWords
from .spelling import NOWHERE, Words
from .token_ids import EOS, PAD, UNKNOWN
from .word_roles import Role

# A piece costs 1. Among equally few pieces, those near each other and in the text's order win.
_GLUE_COST, _GUESS_COST, _BAD_CUT_COST, _BACKWARD_COST, _DISTANCE_COST = 0.8, 5.0, 2.0, 0.15, 0.002
_PATHS_KEPT = 8


class _Path(NamedTuple):
    cost: float
    last_copied: int
    places: tuple[int, ...]  # of the summary's words so far


def piece_targets(layout: Layout, summary: Words, roles: Tensor) -> Tensor:
    """[batch, steps] output ids. A word that can be neither generated nor copied is `UNKNOWN`."""
    source = layout.words
    assert isinstance(source, PieceWords)
    is_generated = (summary.ids >= EOS) & (summary.ids < source.generated_size)
    generated = torch.where(is_generated, summary.ids, UNKNOWN)
    costs = torch.where(is_generated & ~roles[summary.ids, Role.BOUND], _GLUE_COST, _GUESS_COST)
    keys = source.keys.masked_fill(~source.is_copyable, PAD)
    columns = (keys, layout.can_start, layout.can_end, summary.keys, costs, generated, summary.mask.sum(1))
    rows = []
    for own_keys, can_start, can_end, wanted, own_costs, ids, size in zip(*map(Tensor.tolist, columns), strict=True):
        places = _cheapest_places(own_keys, can_start, can_end, wanted[:size], own_costs)
        rows.append(_steps(places, ids, source))
    width = max(map(len, rows))
    return summary.ids.new_tensor([row + [PAD] * (width - len(row)) for row in rows])


def _cheapest_places(
    keys: list[int], can_start: list[bool], can_end: list[bool], wanted: list[int], generating: list[float]
) -> tuple[int, ...]:
    """Where to copy each wanted word from, by a Viterbi search."""
    places_of = defaultdict(list)
    for place, key in enumerate(keys):
        places_of[key].append(place)

    def ended(path: _Path) -> float:
        return path.cost + _BAD_CUT_COST * (path.places[-1] != NOWHERE and not can_end[path.last_copied])

    def copying(path: _Path, place: int) -> float:
        if path.places[-1] == place - 1 != NOWHERE:
            return path.cost
        jump = _DISTANCE_COST * abs(place - path.last_copied) + _BACKWARD_COST * (place <= path.last_copied)
        return ended(path) + 1 + jump + _BAD_CUT_COST * (not can_start[place])

    paths = [_Path(0, NOWHERE, (NOWHERE,))]
    for key, cost in zip(wanted, generating, strict=False):
        longer = [_Path(ended(path) + cost, path.last_copied, (*path.places, NOWHERE)) for path in paths]
        for place in places_of[key]:
            total, before = min((copying(path, place), path) for path in paths)
            longer.append(_Path(total, place, (*before.places, place)))
        # A path that is dear now may be the one that goes on into a long piece, so every place keeps one.
        paths = sorted(longer[: len(paths)])[:_PATHS_KEPT] + sorted(longer[len(paths) :])[: 4 * _PATHS_KEPT]
    return min(paths).places[1:]


def _steps(places: Sequence[int], generated: Sequence[int], source: PieceWords) -> list[int]:
    steps: list[int] = []
    length = 0
    for index, place in enumerate(places):
        if place == NOWHERE:
            steps.append(generated[index])
            length = 0
        elif 0 < length < source.longest_piece and place == places[index - 1] + 1:
            length += 1
            steps[-1] = source.piece_id(place - length + 1, length)
        else:
            steps.append(source.piece_id(place, 1))
            length = 1
    return steps
