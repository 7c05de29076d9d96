"""Jeff Heaton's entry to Kaggle's Otto contest: bagged networks, blended with boosted trees.

It reads train.csv.zip, tests on every fifth id, and chooses everything on the other rows.
"""

import zipfile

import arguments
import numpy as np
import polars as pl
from lightgbm import LGBMClassifier
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.manifold import TSNE
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import formbook as fb
from formbook import contests

options = arguments.parse(__doc__, folder="otto", output="otto.png")
with zipfile.ZipFile(options.data / "train.csv.zip") as archive:
    products = pl.read_csv(archive.read("train.csv"))
products = products.sample(1000 if options.quick else len(products), shuffle=True, seed=0)
counts = products.drop("id", "target").to_numpy().astype(np.float32)
labels = products["target"].to_numpy().astype(str)
test = products["id"].to_numpy() % 5 == 0
train = ~test


def class_distances(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """How far each row is from its nearest 1, 3 and 8 training rows of each class."""
    by_class = []
    for label in np.unique(labels[train]):
        members = train & (labels == label)
        nearest = NearestNeighbors(n_neighbors=9).fit(points[members]).kneighbors(points)[0]
        # A member's nearest row is itself, which would give its class away.
        others = np.where(members[:, None], nearest[:, 1:], nearest[:, :-1])
        by_class.append([others[:, :k].mean(axis=1) for k in (1, 3, 8)])
    closest = np.min(by_class, axis=0)
    return np.vstack([closest, *(by_class - closest)], dtype=np.float32).T


def report(name: str, chances: NDArray[np.float64]) -> None:
    """Print the log loss on the test rows."""
    print(f"{name:<24}{contests.log_loss(labels[test], chances):.4f}", flush=True)


# The counts are skewed, so take logs and roots. The distances are an addition to Heaton's entry.
logs, roots = np.log1p(counts), np.sqrt(counts + 3 / 8)
profiles = TfidfTransformer().fit(logs[train]).transform(logs).toarray()
inputs = np.hstack([logs, class_distances(roots), class_distances(profiles)])

layers = MLPClassifier([512], alpha=0.03)
networks = contests.Bagging(
    make_pipeline(StandardScaler(), layers), n=2 if options.quick else 10, patience=4, max_epochs=30
).fit(inputs[train], labels[train])
by_network = networks.member_chances(inputs[test])
bagged = by_network.mean(axis=0)
report("one network", by_network[0])
report("bagged networks", bagged)

trees = LGBMClassifier(
    n_estimators=20 if options.quick else 120,
    learning_rate=0.08,
    num_leaves=48,
    min_child_samples=30,
    colsample_bytree=0.15,
    reg_lambda=5,
    max_bin=63,
    force_col_wise=True,
    n_jobs=0,  # Obeys OMP_NUM_THREADS. The default takes every core, and crawls if one is busy.
    verbose=-1,
)
# Each step of Nelder-Mead costs a fit, so it judges on one split of some of the training rows.
tuning = fb.tune(
    trees,
    StratifiedShuffleSplit(1, train_size=0.6, test_size=0.3, random_state=0),
    data=(inputs[train], labels[train]),
    space={
        "learning_rate": (0.03, 0.2, "log"),
        "num_leaves": (16, 128, "log_int"),
        "min_child_samples": (10, 200, "log_int"),
    },
    method="nelder_mead",
    restarts=0,
    budget=4 if options.quick else 16,
)
print("Tuned:", ", ".join(f"{name}={value:.3g}" for name, value in tuning.params.items()))

boosters = contests.KFoldModels(tuning.model, n=2 if options.quick else 10)
by_booster = boosters.fit(inputs[train], labels[train]).member_chances(inputs[test])
boosted = contests.blend_by_class(by_booster, boosters.class_weights_)
report("one booster", by_booster[0])
report("boosters, by class", boosted)

# The ratio comes from the training rows that a network and a booster both held out.
shared = ~np.isnan(networks.out_of_fold_[:, 0])
held_out = [networks.out_of_fold_[shared], boosters.out_of_fold_[shared]]
ratio = contests.best_ratio(labels[train][shared], held_out)
blend = contests.blend_by_ratio([bagged, boosted], ratio)
report(f"blend, {ratio[0]:.2f} to {ratio[1]:.2f}", blend)

shown = slice(100 if options.quick else 4000)
places = TSNE(random_state=0).fit_transform(profiles[shown])
figure = Figure(figsize=(8, 7), layout="constrained")
axes = figure.add_subplot(title=f"{len(places):,} Otto products, by t-SNE", xticks=[], yticks=[])
for label in np.unique(labels):
    x, y = places[labels[shown] == label].T
    axes.scatter(x, y, s=8, linewidths=0, label=label)
figure.legend(loc="outside right center", markerscale=3, frameon=False)
figure.savefig(options.output, dpi=130)
print(f"Drew the products in {options.output}")
