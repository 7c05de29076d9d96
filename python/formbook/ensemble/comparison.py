"""Models side by side on the same games, with the doubt in their differences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from formbook.arrays import Array, Floats, factorise
from formbook.ensemble.baselines import baseline_forecasts
from formbook.ensemble.opinions import distinct_names
from formbook.ensemble.rehearsal import FEWEST_GAMES, Rehearsal
from formbook.ensemble.settings import as_models
from formbook.errors import InputError
from formbook.games import Games, counted_games, in_time_order
from formbook.models.base import Model
from formbook.models.compiled import CompiledModel
from formbook.tables import Table, to_table
from formbook.tuning import tune as search
from formbook.validation.evaluation import fold_forecasts
from formbook.validation.folds import Fold, as_folds
from formbook.validation.metrics import (
    check_metric,
    direction,
    periods,
    scorable_games,
    score_table,
)

_BLOCKS = 300  # In all folds. The standard error is then itself known to about 4%.


def compare(
    models: Iterable[Model] | Mapping[str, Model],
    folds: Fold | Iterable[Fold],
    metric: str = "log_loss",
    *,
    tune: bool = False,
    n_threads: int | None = None,
) -> Table:
    """Score models on the same folds, beside a coin, the base rate and each side's win share.

    Args:
        models: A list, or a dictionary that names them. They are not changed.
        folds: See ``rolling_folds`` and ``kfold``.
        metric: See ``score``.
        tune: Tune each single model for each fold, on that fold's training games only.
        n_threads: The result does not depend on it.

    Returns:
        A table, best first: ``model``, its ``score`` as in ``evaluate``, its ``difference`` from
        the best, and the paired ``std_error`` of that. A difference of under two errors may well
        be luck.
    """
    named, folds = _named(models), as_folds(folds)
    for model in named.values():
        check_metric(model, metric)
    forecasts = (
        {
            name: fold_forecasts(
                _tuned(model, fold, metric, n_threads) if tune else model, fold, n_threads
            )
            for name, model in named.items()
        }
        for fold in folds
    )
    return compare_forecasts(forecasts, folds, metric)


def compare_forecasts(
    by_fold: Iterator[dict[str, Floats]], folds: Sequence[Fold], metric: str
) -> Table:
    """The table of ``compare``, from each fold's forecasts by name."""
    scores, terms, shares = [], [], []
    for fold in folds:
        test, baselines = scorable_games(fold.test, metric), baseline_forecasts(fold, metric)
        named = next(by_fold)
        if taken := named.keys() & baselines.keys():
            raise InputError(f"{min(taken)!r} is the name of a baseline; choose another")
        forecasts = named | baselines
        scores.append([score_table(test, table, metric) for table in forecasts.values()])
        blocks = _blocks(test, metric, max(_BLOCKS // len(folds), 2))
        term, share = _block_terms(test, list(forecasts.values()), blocks, metric)
        terms.append(term)
        shares.append(share / len(folds))

    score = np.mean(scores, axis=0)
    order = np.argsort(direction(metric) * score, kind="stable")
    gaps = np.concatenate(terms) - np.concatenate(terms)[:, order[:1]]
    columns: dict[str, Array] = {
        "model": np.array(list(forecasts), dtype=object),
        "score": score,
        "difference": score - score[order[0]],
        "std_error": _std_error(gaps, np.concatenate(shares)),
    }
    library = folds[0].train.contents.origin.library
    return to_table({name: column[order] for name, column in columns.items()}, library)


def _named(models: Any) -> dict[str, Model]:
    if isinstance(models, Mapping):
        return dict(zip(map(str, models), as_models("models", models.values()), strict=True))
    listed = as_models("models", models)
    return dict(zip(distinct_names(listed), listed, strict=True))


def _tuned(model: Model, fold: Fold, metric: str, n_threads: int | None) -> Model:
    """An ensemble makes its own choices when it is fitted."""
    if not isinstance(model, CompiledModel):
        return model
    rehearsal = Rehearsal(in_time_order(counted_games(fold.train))[0])
    if not rehearsal.is_possible:
        raise InputError(f"tuning needs {FEWEST_GAMES} training games in every fold")
    walks = fold.walk and model.online and rehearsal.has_order
    inner = [rehearsal.walk(1 / 2)] if walks else rehearsal.folds
    return search(model, inner, metric, restarts=0, n_threads=n_threads).model


def _blocks(test: Games, metric: str, most: int) -> list[Array]:
    """Runs of games that are close in time, whose errors need not be independent."""
    rows = np.argsort(test.clock, kind="stable")
    if metric == "accuracy":
        rows = rows[test.result[rows] != 0.5]
    if metric != "period_rmse":
        return np.array_split(rows, min(most, len(rows)))
    period = factorise(test.time[rows].astype("datetime64[M]" if test.has_dates else float))[0]
    block = period * np.int64(most) // (period[-1] + 1)
    return np.split(rows, np.flatnonzero(np.diff(block)) + 1)


def _block_terms(
    test: Games, forecasts: Sequence[Floats], blocks: Sequence[Array], metric: str
) -> tuple[Floats, Floats]:
    """By block: what each model's score varies with, and the block's share of the score."""
    terms, sizes = np.empty((len(blocks), len(forecasts))), np.empty(len(blocks))
    for place, rows in enumerate(blocks):
        games = test[rows]
        terms[place] = [score_table(games, table[rows], metric) for table in forecasts]
        groups = periods(games, metric)
        sizes[place] = len(rows) if groups is None else groups.max() + 1
    shares = sizes / sizes.sum()
    if metric.endswith("rmse"):  # The tangent to the root of the mean square.
        root = np.sqrt(np.average(terms**2, axis=0, weights=shares)).clip(min=1e-300)
        terms = (terms**2 / root + root) / 2
    return terms, shares


def _std_error(gaps: Floats, shares: Floats) -> Floats:
    if (count := len(shares)) < 2:
        return np.full(gaps.shape[1], np.nan)
    strays = shares[:, None] * (gaps - np.average(gaps, axis=0, weights=shares))
    return np.asarray(np.sqrt(np.square(strays).sum(axis=0) * count / (count - 1)))
