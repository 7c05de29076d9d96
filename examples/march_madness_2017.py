"""Erik Forseth's entry to Kaggle's March Machine Learning Mania 2017, stage by stage.

It reads the men's regular season and tournament results, the seeds, and SampleSubmission2017.csv.
"""

import arguments
import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import formbook as fb
from formbook import contests

YEAR = 2017

options = arguments.parse(__doc__, folder="ncaa_men", output="march_madness_2017.csv")
first_year = YEAR - (2 if options.quick else 14)
seeds = options.data / "MNCAATourneySeeds.csv"
regular = fb.read(options.data / "MRegularSeasonCompactResults.csv")
tournaments = contests.tournament_games(options.data / "MNCAATourneyCompactResults.csv", seeds)
sample = contests.read_submission(options.data / "SampleSubmission2017.csv")


def seasons(games: fb.Games, first: int, last: int) -> fb.Games:
    """The games of these seasons and those between."""
    return games[np.isin(np.asarray(games.season), range(first, last + 1))]


# Massey's ratings of this season and the last. A logistic regression turns their difference into
# a chance, and the earlier tournaments choose the settings.
folds = [
    fb.Fold(seasons(regular, year - 1, year), seasons(tournaments, year, year))
    for year in range(first_year, YEAR)
]
massey = fb.tune(fb.Massey(), folds, budget=30 if options.quick else None).model
print(massey)

# A network that reads each side's last games. Its only rating is Elo's, so it errs differently.
layers = make_pipeline(StandardScaler(), MLPClassifier([32], alpha=0.1, batch_size=100))
bag = contests.Bagging(layers, n=1 if options.quick else 4, patience=2, max_epochs=20)
network = fb.Stack(fb.Elo(), bag, last=5)

stages = {
    "Massey": sample.fill(massey, seasons(regular, YEAR - 1, YEAR)),
    "network": sample.fill(network, seasons(regular, first_year, YEAR)),
}
mean = (stages["Massey"].forecasts + stages["network"].forecasts) / 2
stages["their mean"] = sample.with_forecasts(mean)
stages["sharpened"] = sample.with_forecasts(fb.sharpen(mean))

print(f"Log loss in {YEAR}")
for name, entry in stages.items():
    print(f"{name:<12}{entry.score(tournaments, seeds):.4f}")
stages["sharpened"].write(options.output)
print(f"Wrote {len(sample):,} forecasts to {options.output}")
