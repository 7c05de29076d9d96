"""Diogo Ferreira's entry to Kaggle's 2010 chess contest, tuned on six folds, as a submission.

It reads training_data.csv and test_data.csv.
"""

import arguments
import polars as pl

import formbook as fb

options = arguments.parse(__doc__, folder="chess_2010", output="chess_2010.csv")
games = fb.read(options.data / "training_data.csv")

# The contest asks for the next five months, so each fold does too. The last one is kept back.
*folds, kept_back = fb.rolling_folds(games, n=7, horizon=5)
best = fb.tune(fb.Ferreira(), folds, "period_rmse", budget=50 if options.quick else None)
print(best.model)

print(f"{'period_rmse':<16}six folds  kept back")
for name, model in {"Bradley-Terry": fb.BradleyTerry(), "Ferreira, tuned": best.model}.items():
    tuned_on, unseen = (fb.evaluate(model, part, "period_rmse") for part in (folds, kept_back))
    print(f"{name:<16}{tuned_on.score:9.4f}{unseen.score:11.4f}")

fixtures = pl.read_csv(options.data / "test_data.csv")
forecasts = best.model.fit(games).predict(fixtures)
fixtures.with_columns(Score=forecasts).write_csv(options.output)
print(f"Wrote {len(forecasts):,} forecasts to {options.output}")
