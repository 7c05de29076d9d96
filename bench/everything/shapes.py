"""Schedules that are unlike a league's, each with a time for every game."""

from functools import lru_cache

import numpy as np

import formbook as fb
from bench.everything.workload import Size

SHAPES = {
    "a ring": None,
    "a star": None,
    "weakly joined clusters": None,
    "8 competitors": None,
    "a time for each game": 1 / 3,
    "a very short half-life": 1 / 1000,
}
"""The half-life of each, as a share of the whole history."""


@lru_cache(maxsize=1)
def shaped_games(shape: str, size: Size) -> fb.Games:
    """Games with random margins."""
    rng, row, count = np.random.default_rng(0), np.arange(size.games), size.competitors

    def other_than(side: np.ndarray, among: int) -> np.ndarray:
        return (side + rng.integers(1, among, size=size.games)) % among

    a = rng.integers(1, count, size=size.games)
    match shape:
        case "a ring":
            b = a % (count - 1) + 1
        case "a star":
            b = np.zeros_like(a)
        case "weakly joined clusters":
            b = np.where(row % 500 == 0, other_than(a, count), a // 10 * 10 + other_than(a, 10))
        case "8 competitors":
            a, b = a % 8, other_than(a, 8)
        case _:
            b = other_than(a, count)
    return fb.Games(a, b, margin=rng.integers(-1, 2, size=size.games), time=row)
