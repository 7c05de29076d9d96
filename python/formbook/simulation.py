"""Seeded leagues whose true skills are known."""

from typing import Any

import numpy as np

from formbook.arrays import Floats, frozen
from formbook.errors import whole_number
from formbook.games import Games

_POINTS_PER_LOG_ODDS = 7


class League(Games):
    """Simulated games. ``skills[label]`` is a competitor's true skill at the end, in log-odds."""

    __slots__ = ("skills",)
    skills: Floats

    def __reduce__(self) -> tuple[Any, ...]:
        return _league, (self[:], self.skills)


def simulate_league(
    n_competitors: int = 100,
    n_games: int = 5000,
    *,
    n_periods: int = 100,
    home_advantage: float = 0.3,
    draw_width: float = 0.2,
    drift: float = 0.4,
    inequality: float = 1.0,
    mismatch: float = 0.2,
    seed: int = 0,
) -> League:
    """Simulate a league that is hard in the ways that real ones are.

    Activity is very unequal, opponents are of similar strength, and labels say nothing about
    either. Side a is at home. A game's performance gap is the skill gap plus logistic noise; it
    gives the margin, and so the result.

    Args:
        n_competitors: Labels run from 0 to one less than this. The least active may not play.
        n_games: How many games are played.
        n_periods: Times run from 1 to this.
        home_advantage: In log-odds.
        draw_width: A performance gap smaller than this is a draw.
        drift: How far skills wander over the whole league, in log-odds.
        inequality: The standard deviation of the logarithm of activity.
        mismatch: The typical gap between opponents, as a share of the ranking.
        seed: The same seed gives the same league.
    """
    n_competitors = whole_number("n_competitors", n_competitors, 2)
    n_games = whole_number("n_games", n_games, 1)
    n_periods = whole_number("n_periods", n_periods, 1)
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    lasting_skill = np.sort(rng.normal(size=n_competitors))
    slow, fast = rng.normal(scale=drift, size=(2, n_competitors))
    activity = np.cumsum(rng.lognormal(sigma=inequality, size=n_competitors))

    # A place is a share of all activity, counted from the weakest competitor.
    place_a = rng.random(n_games)
    place_b = 1 - np.abs(1 - (place_a + rng.normal(scale=mismatch, size=n_games)) % 2)
    a, b = (np.searchsorted(activity, place * activity[-1]) for place in (place_a, place_b))
    b = np.where(a != b, b, np.where(a > 0, a - 1, 1))

    time = np.arange(n_games) * n_periods // n_games + 1
    phase = np.pi * time / n_periods
    gap = lasting_skill[a] - lasting_skill[b] + home_advantage + rng.logistic(size=n_games)
    gap += (slow[a] - slow[b]) * np.cos(phase) + (fast[a] - fast[b]) * np.cos(2 * phase)
    margin = np.where(np.abs(gap) < draw_width, 0, np.ceil(np.abs(gap) * _POINTS_PER_LOG_ODDS))

    label = rng.permutation(n_competitors)
    skills = np.empty(n_competitors)
    skills[label] = lasting_skill - slow + fast
    games = Games(label[a], label[b], margin=margin * np.sign(gap), time=time, home=1)
    return _league(games, skills)


def _league(games: Games, skills: Floats) -> League:
    league = League.__new__(League)
    league.__setstate__(games.contents)
    league.skills = frozen(skills)
    return league
