"""The form of a search, and ways to combine several."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import TypeAlias

import numpy as np

from formbook.arrays import Floats
from formbook.tuning.space import Axis

Search: TypeAlias = Generator[Floats, Floats, None]
"""It yields rows of points in the unit cube, the start first, and is sent their losses.

Lower is better, and infinity marks a failure.
"""


@dataclass(frozen=True)
class Brief:
    """What a search is asked to do. It depends on nothing else but the losses."""

    axes: Sequence[Axis]
    budget: int
    restarts: int
    seed: int
    lanes: int

    @property
    def start(self) -> Floats:
        """The first point."""
        return np.array([axis.start_position for axis in self.axes])


def together(searches: Sequence[Search]) -> Search:
    """Advance the searches in step, so that their points fill the lanes and the cores."""
    with ExitStack() as stack:
        asked = {stack.enter_context(closing(search)): next(search) for search in searches}
        while asked:
            losses = yield np.concatenate(list(asked.values()))
            ends = np.cumsum([len(points) for points in asked.values()])
            for search, own in zip(list(asked), np.split(losses, ends[:-1]), strict=True):
                try:
                    asked[search] = search.send(own)
                except StopIteration:
                    del asked[search]


def for_each_choice(method: Callable[[Brief], Search], brief: Brief) -> Search:
    """Choices have no slope to follow, so each combination of them gets a search of its own."""
    numbers = [axis for axis in brief.axes if not axis.n_choices]
    cells = [
        np.roll((np.arange(axis.n_choices) + 0.5) * axis.grain, -int(axis.start))
        for axis in brief.axes
        if axis.n_choices
    ]
    if not cells:
        return method(brief)
    is_choice = np.array([axis.n_choices > 0 for axis in brief.axes])
    combinations = list(islice(product(*cells), brief.budget))
    share = replace(brief, axes=numbers, budget=brief.budget // len(combinations))

    def with_choices(chosen: Sequence[float]) -> Search:
        with closing(method(share) if numbers else _one_point()) as search:
            own = next(search)
            while True:
                points = np.empty((len(own), len(is_choice)))
                points[:, is_choice], points[:, ~is_choice] = chosen, own
                try:
                    own = search.send((yield points))
                except StopIteration:
                    return

    return together(list(map(with_choices, combinations)))


def _one_point() -> Search:
    yield np.empty((1, 0))
