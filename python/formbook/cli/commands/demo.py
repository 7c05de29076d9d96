"""``formbook demo``."""

from time import perf_counter
from typing import Annotated

import numpy as np
import typer

import formbook as fb
from formbook.cli.formats import as_frame
from formbook.cli.messages import note, progress_bar
from formbook.cli.options import ModelChoice, Output

_PERIODS, _HELD_BACK = 100, 20
_SHOWN = 10


def demo(
    choice: ModelChoice,
    output: Output,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Chooses the league.")] = 0,
) -> None:
    """Simulate a league, tune a model, backtest it and show the ratings."""
    model = choice.build()
    league = fb.simulate_league(
        200, 20_000, n_periods=_PERIODS, inequality=0.3, mismatch=0.5, seed=seed
    )
    late = league.time > _PERIODS - _HELD_BACK
    past, future = league[~late], league[late]
    note(f"Simulated {len(league):,} games among {len(league.skills)} teams whose skills drift.")

    folds = fb.rolling_folds(past, horizon=2)
    irrelevant = {"activity"} & set(model.parameters())  # The simulator draws it apart from skill.
    started = perf_counter()
    with progress_bar("Tuning") as progress:
        best = fb.tune(model, folds, fixed=irrelevant, progress=progress)
    note(
        f"Tuned on the first {_PERIODS - _HELD_BACK} rounds: {len(best.trials)} candidates on "
        f"{len(folds)} folds in {perf_counter() - started:.2f} s.\n{best.model!r}\n"
    )

    backtest = fb.Fold(past, future, walk=True)
    scores = {
        "home win rate": fb.score(future, np.full(len(future), past.result.mean())),
        "untuned": fb.evaluate(model, backtest).score,
        "tuned": fb.evaluate(best.model, backtest).score,
    }
    note(f"Log loss (lower is better) in the last {_HELD_BACK} rounds, forecast one by one:")
    note("".join(f"  {name:<15}{score:.4f}\n" for name, score in scores.items()))

    ratings = as_frame(best.model.fit(league).ratings())
    teams = ratings["competitor"].to_numpy()
    columns = {name: ratings[name].to_numpy() for name in ("competitor", "rating", "games")}
    columns["true_rank"] = np.argsort(np.argsort(-league.skills))[teams] + 1
    columns = {"rank": np.arange(len(teams)) + 1} | columns
    shown = slice(_SHOWN if output.is_display else None)
    output.write_columns({name: column[shown] for name, column in columns.items()})
    note("\nNow try your own results: formbook rate results.csv")
