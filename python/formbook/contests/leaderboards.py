"""How far to trust a leaderboard, and which entry to send.

The advice is Wind and Winther's, from "Model Selection in Data Analysis Competitions".
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from formbook.arrays import Array, Floats
from formbook.contests.chances import (
    as_expected_scores,
    as_numbers,
    class_losses,
    game_losses,
    positive,
)
from formbook.errors import InputError, whole_number
from formbook.games import Games
from formbook.tables import Table, to_table


@dataclass(frozen=True)
class Pick:
    """The outcome of ``pick_entry``."""

    best: str
    correlation: float | None
    """Pearson's, of the two scores. None with under three entries, or if a score never varies."""
    table: Table
    """The entries, best first: ``entry``, ``cv``, ``board`` and ``weighted``."""


def pick_entry(
    scores: Mapping[str, tuple[float, float]],
    *,
    cv_rows: int,
    board_rows: int,
    higher_is_better: bool = False,
) -> Pick:
    """Pick the entry with the best mean of its two scores, weighted by the rows behind each.

    Args:
        scores: Each entry's cross-validation score and public leaderboard score.
        cv_rows: How many rows the cross-validation scored.
        board_rows: How many the public leaderboard scores.
        higher_is_better: For a metric such as accuracy.
    """
    names = _names("scores", scores)
    pairs = as_numbers("scores", list(scores.values()), (2,), "(cv, board) for each entry")
    if pairs.shape[1] != 2 or not np.isfinite(pairs).all():
        raise InputError("scores must be two finite numbers for each entry: (cv, board)")
    rows = [whole_number("cv_rows", cv_rows, 1), whole_number("board_rows", board_rows, 1)]
    weighted = pairs @ np.array(rows) / sum(rows)
    order = np.argsort(-weighted if higher_is_better else weighted, kind="stable")
    columns = {"entry": names, "cv": pairs[:, 0], "board": pairs[:, 1], "weighted": weighted}
    can_correlate = len(pairs) >= 3 and np.ptp(pairs, axis=0).all()
    return Pick(
        best=names[order[0]],
        correlation=float(np.ravel(np.corrcoef(pairs.T))[1]) if can_correlate else None,
        table=_in_order(columns, order),
    )


def simulate_leaderboard(
    truth: Games | ArrayLike,
    entries: Mapping[str, ArrayLike],
    *,
    metric: str = "log_loss",
    public: float = 0.2,
    n: int = 1000,
    seed: int = 0,
) -> Table:
    """How far the entries' ranks move by luck, when the rows are split into two boards.

    Args:
        truth: Games that all have a result, or each row's true class.
        entries: Each entry's forecasts. For games, as in ``formbook.score``. For classes, a column
            for each in sorted order; or for labels of 0 and 1, the chance of 1.
        metric: ``log_loss`` or ``brier``.
        public: The share of the rows on the public board. The rest are on the private one.
        n: How many splits.
        seed: Chooses them.

    Returns:
        The entries, best first: ``score`` and ``rank`` on all rows; the ranks that 90% of the
        splits stay within, ``public_lower`` to ``public_upper`` and ``private_lower`` to
        ``private_upper``; ``mean_move`` between the boards; and the share of the splits in which
        the entry leads each, ``leads_public`` and ``leads_private``. Equal scores share a rank.
    """
    names = _names("entries", entries)
    losses = np.array([_losses(truth, name, entries[name], metric) for name in entries])
    rows = losses.shape[1]
    public_rows = round(positive("public", public, below=1) * rows)
    if not 0 < public_rows < rows:
        raise InputError(f"a public share of {public} of {rows:,} rows leaves a board empty")
    random = np.random.default_rng(whole_number("seed", seed, 0))

    total = losses.sum(axis=1)
    on_public = np.array(
        [
            losses[:, random.choice(rows, public_rows, replace=False)].sum(axis=1)
            for _ in range(whole_number("n", n, 1))
        ]
    )
    ranks = {"public": _ranks(on_public), "private": _ranks(total - on_public)}
    columns = {"entry": names, "score": total / rows, "rank": _ranks(total)}
    for board, rank in ranks.items():
        lower, upper = np.quantile(rank, [0.05, 0.95], axis=0, method="inverted_cdf")
        columns |= {f"{board}_lower": lower, f"{board}_upper": upper}
    columns["mean_move"] = np.abs(ranks["public"] - ranks["private"]).mean(axis=0)
    columns |= {f"leads_{board}": (rank == 1).mean(axis=0) for board, rank in ranks.items()}
    return _in_order(columns, np.argsort(total, kind="stable"))


def _losses(truth: Games | ArrayLike, name: str, forecasts: ArrayLike, metric: str) -> Floats:
    try:
        given = as_numbers("forecasts", forecasts, (1, 2), "one chance or one row for each case")
        if given.ndim == 2 and not isinstance(truth, Games):
            return class_losses(truth, given, metric)
        results = as_expected_scores("result", truth.result if isinstance(truth, Games) else truth)
        if len(given) != len(results):
            raise InputError(f"there are {len(given):,} forecasts and {len(results):,} results")
        return game_losses(results, as_expected_scores("forecasts", given), metric)
    except InputError as error:
        raise InputError(f"scoring {name!r}: {error}") from None


def _ranks(losses: Floats) -> Array:
    from scipy.stats import rankdata

    return rankdata(losses, method="min", axis=-1).astype(np.int64)


def _names(argument: str, entries: object) -> Array:
    if not isinstance(entries, Mapping) or not entries:
        raise InputError(f"{argument} must be a mapping, with a name for each entry")
    return np.fromiter(entries, object, len(entries))


def _in_order(columns: Mapping[str, Array], order: Array) -> Table:
    return to_table({name: column[order] for name, column in columns.items()})
