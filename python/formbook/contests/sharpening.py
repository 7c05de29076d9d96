"""Bolder forecasts, and what they do to an entry's score and place."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from formbook.arrays import Floats
from formbook.contests.chances import (
    SMALLEST_CHANCE,
    as_class_chances,
    as_expected_scores,
    as_numbers,
    game_losses,
    normalised,
    positive,
)
from formbook.errors import whole_number
from formbook.tables import Table, to_table

_CONTESTS_FOR_EACH_FIELD = 50  # Drawing a field costs far more than scoring it again.


def sharpen(forecasts: ArrayLike, power: float = 1.25) -> Floats:
    """Push forecasts away from even, by multiplying their log-odds by ``power``.

    If the forecasts were right, this makes the expected score worse. Over few games it can still
    make a top place likelier: see ``simulate_sharpening``.

    Args:
        forecasts: One chance for each game, or a row of chances for any number of classes. A
            missing forecast stays missing.
        power: 1 changes nothing, and less than 1 makes forecasts more cautious.
    """
    power = positive("power", power)
    given = as_numbers("forecasts", forecasts, (0, 1, 2), "one chance or one row for each game")
    if given.ndim == 2:
        missing = np.isnan(given).all(axis=1, keepdims=True)
        sharpened = _raised(as_class_chances(np.where(missing, 1, given)), power)
    else:
        missing = np.isnan(given)
        chance = as_expected_scores("forecasts", np.where(missing, 0.5, given).ravel())
        sharpened = _raised(np.column_stack([chance, 1 - chance]), power)[:, 0]
    return np.where(missing, np.nan, sharpened.reshape(given.shape))


def simulate_sharpening(
    forecasts: ArrayLike,
    powers: Sequence[float] = (1, 1.1, 1.25, 1.5, 2, 3),
    *,
    metric: str = "log_loss",
    rivals: int = 400,
    top: int = 5,
    spread: float = 0.3,
    fields: int = 200,
    seed: int = 0,
) -> Table:
    """What each power does to an entry's expected score, and to its chance of a top place.

    The entry is taken to be as good as its rivals: all miss each game's true log-odds by
    independent normal errors. The rivals do not sharpen, and no game is drawn.

    Args:
        forecasts: For the games that will be scored, or games like them.
        powers: For ``sharpen``.
        metric: ``log_loss`` or ``brier``.
        rivals: How many other entries there are.
        top: The last place that counts as a top place.
        spread: The standard deviation of an entry's errors, in log-odds.
        fields: How many sets of true chances and rivals to draw. Each plays 50 contests.
        seed: Chooses the draws. Every power plays the same contests.

    Returns:
        A row for each ``power``: ``expected_score``, ``mean_place``, ``top_chance`` and its
        standard error, ``top_chance_error``.
    """
    forecasts = as_expected_scores("forecasts", forecasts)
    tried = as_numbers("powers", powers, (1,), "a list")
    entries = np.array([sharpen(forecasts, power) for power in tried.tolist()])
    rivals, top = whole_number("rivals", rivals, 1), whole_number("top", top, 1)
    fields, spread = whole_number("fields", fields, 2), positive("spread", spread)
    random = np.random.default_rng(whole_number("seed", seed, 0))

    scores, places = [], []
    for _ in range(fields):
        truth = _blurred(forecasts, random.normal(0, spread, len(forecasts)))
        field = _blurred(truth, random.normal(0, spread, (rivals, len(truth))))
        wins = (random.random((_CONTESTS_FOR_EACH_FIELD, len(truth))) < truth).astype(np.float64)
        ours, theirs = _mean_losses(entries, wins, metric), _mean_losses(field, wins, metric)
        scores.append(_mean_losses(entries, truth[None], metric)[:, 0])
        places.append(1 + (theirs < ours[:, None]).sum(axis=1))

    top_chances = (np.array(places) <= top).mean(axis=2)
    return to_table(
        {
            "power": tried,
            "expected_score": np.mean(scores, axis=0),
            "mean_place": np.mean(places, axis=(0, 2)),
            "top_chance": top_chances.mean(axis=0),
            "top_chance_error": top_chances.std(axis=0, ddof=1) / np.sqrt(fields),
        }
    )


def _raised(table: Floats, power: float) -> Floats:
    # Relative to its largest chance, a row cannot underflow to all zeros.
    return normalised((table / table.max(axis=1, keepdims=True)) ** power)


def _blurred(chances: Floats, errors: Floats) -> Floats:
    """The chances with errors added to their log-odds."""
    from scipy.special import expit, logit

    return np.asarray(expit(logit(chances.clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE)) + errors))


def _mean_losses(entries: Floats, wins: Floats, metric: str) -> Floats:
    """Entries x contests. Given the chances of wins, it is the expected loss."""
    if_won, if_lost = (game_losses(np.array(result), entries, metric) for result in (1, 0))
    return np.asarray((if_won @ wins.T + if_lost @ (1 - wins).T) / wins.shape[1])
