"""``formbook evaluate``."""

import formbook as fb
from formbook.cli.messages import note
from formbook.cli.options import Backtest, BestChoice, Files, Output, Reading


def evaluate(
    files: Files, choice: BestChoice, backtest: Backtest, output: Output, reading: Reading
) -> None:
    """Backtest a model: its score on each fold, and their mean."""
    model = choice.build(metric=backtest.metric)
    folds = backtest.split(reading.results(files, model))
    result = fb.evaluate(model, folds, backtest.metric)

    columns: dict[str, list[object]] = {"fold": [*map(str, range(1, len(folds) + 1)), "mean"]}
    if folds[0].test.has_times and not backtest.kfold:
        columns["from"] = [*(fold.test.time.min().item() for fold in folds), None]
        columns["to"] = [*(fold.test.time.max().item() for fold in folds), None]
    columns |= {
        "trained": [*(len(fold.train) for fold in folds), None],
        "tested": [*result.games, None],
        "unseen": [*result.unseen, None],
        "score": [*result.scores.tolist(), result.score],
    }
    note(f"{model!r}, scored by {backtest.metric}.")
    output.write_columns(columns)
