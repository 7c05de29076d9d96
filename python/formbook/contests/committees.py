"""Copies of one classifier, each fitted to another part of the rows, that forecast together."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from formbook.arrays import Array, Floats
from formbook.columns import as_column
from formbook.contests.blends import class_weights
from formbook.contests.chances import normalised, positive
from formbook.contests.stopping import EarlyStopping, Rows
from formbook.errors import InputError, NotFittedError, need, some, whole_number

_base = need("sklearn.base", "ml")
_metrics = need("sklearn.metrics", "ml")
_selection = need("sklearn.model_selection", "ml")

_SEEDS = 2**31


class _Committee(_base.ClassifierMixin, _base.BaseEstimator, ABC):  # type: ignore[misc,name-defined]
    """What the committees share. They differ in their splits, and in how a member is fitted."""

    learner: Any
    seed: int

    def fit(self, inputs: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the members.

        Args:
            inputs: Whatever the learner takes, with a row for each label.
            y: The labels.
            groups: Rows of one group, such as a game seen from both sides, are held out together.
        """
        if not (hasattr(self.learner, "get_params") and hasattr(self.learner, "predict_proba")):
            raise InputError(f"the learner must be a classifier with predict_proba: {self.learner}")
        rows = Rows(inputs, as_column("y", y))
        random = np.random.default_rng(whole_number("seed", self.seed, 0))
        splits = self._checked_splits(rows, groups, int(random.integers(_SEEDS)))
        classes = np.unique(rows.labels)

        members, epochs, confusions = [], [], []
        times_held_out = np.zeros(len(rows.labels))
        total = np.zeros((len(rows.labels), len(classes)))
        for train, test in splits:
            learner, held_out = _reseeded(self.learner, random), rows[test]
            member, epoch = self._fit_member(learner, rows[train], held_out, random)
            chances = _chances(member, held_out.inputs)
            guesses = classes[chances.argmax(axis=1)]
            members.append(member)
            epochs.append(epoch)
            confusions.append(_metrics.confusion_matrix(held_out.labels, guesses, labels=classes))
            total[test] += chances
            times_held_out[test] += 1

        self.classes_, self.members_, self.best_epochs_ = classes, members, epochs
        self.class_weights_ = class_weights(confusions)
        self.out_of_fold_ = total / np.where(times_held_out, times_held_out, np.nan)[:, None]
        return self

    def member_chances(self, inputs: Any) -> Floats:
        """Each member's chances, as an array of members x rows x classes."""
        if not hasattr(self, "members_"):
            raise NotFittedError(f"this {type(self).__name__} has not been fitted; call fit first")
        return np.array([_chances(member, inputs) for member in self.members_])

    def predict_proba(self, inputs: Any) -> Floats:
        """The mean of the members' chances, with a column for each of ``classes_``."""
        return np.asarray(self.member_chances(inputs).mean(axis=0))

    def predict(self, inputs: Any) -> Array:
        """The likeliest class of each row."""
        likeliest = self.predict_proba(inputs).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _checked_splits(
        self, rows: Rows, groups: ArrayLike | None, seed: int
    ) -> list[tuple[Array, Array]]:
        splitter = self._splitter(groups is not None, seed)
        try:
            splits = list(splitter.split(rows.inputs, rows.labels, groups))
        except (TypeError, ValueError) as error:
            raise InputError(f"these rows cannot be split: {error}") from None
        if len(np.unique(rows.labels)) < 2:
            raise InputError("the labels must have at least two classes")
        for train, _ in splits:
            if absent := np.setdiff1d(rows.labels, rows.labels[train]).tolist():
                raise InputError(f"a member would see no row of the class {some(absent)}")
        return splits

    @abstractmethod
    def _splitter(self, grouped: bool, seed: int) -> Any: ...

    @abstractmethod
    def _fit_member(
        self, learner: Any, train: Rows, held_out: Rows, random: np.random.Generator
    ) -> tuple[Any, int | None]: ...


class Bagging(_Committee):
    """Copies of a classifier on random splits, each stopped early and restored to its best epoch.

    An epoch is a call of ``partial_fit``, or a round of LightGBM. A pipeline's last step is
    stopped in that way. Any other learner is fitted in full.

    Args:
        learner: A scikit-learn-style classifier. It is not changed.
        n: How many members.
        holdout: The share of the rows that each member holds out, to choose its epoch.
        patience: How many epochs to wait for a better log loss on those rows.
        max_epochs: The most calls of ``partial_fit``. LightGBM keeps to its ``n_estimators``.
        seed: Chooses the splits, and a ``random_state`` for each member.

    Attributes:
        members_: The fitted copies.
        best_epochs_: Each one's best epoch, counted from 1, or None if it has no epochs.
        class_weights_: For ``blend_by_class``, from each member's held-out rows.
        out_of_fold_: Each row's mean chances from the members that held it out, or NaN if none
            did. These rows chose the epochs, so their score flatters a member slightly.
    """

    def __init__(
        self,
        learner: Any,
        n: int = 5,
        *,
        holdout: float = 0.2,
        patience: int = 10,
        max_epochs: int = 500,
        seed: int = 0,
    ) -> None:
        self.learner, self.n, self.holdout = learner, n, holdout
        self.patience, self.max_epochs, self.seed = patience, max_epochs, seed

    def _splitter(self, grouped: bool, seed: int) -> Any:
        kind = _selection.GroupShuffleSplit if grouped else _selection.StratifiedShuffleSplit
        holdout = positive("holdout", self.holdout, below=1)
        return kind(whole_number("n", self.n, 1), test_size=holdout, random_state=seed)

    def _fit_member(
        self, learner: Any, train: Rows, held_out: Rows, random: np.random.Generator
    ) -> tuple[Any, int | None]:
        patience = whole_number("patience", self.patience, 1)
        max_epochs = whole_number("max_epochs", self.max_epochs, 1)
        return EarlyStopping(patience, max_epochs, random).fit(learner, train, held_out)


class KFoldModels(_Committee):
    """One copy of a classifier for each of ``n`` shuffled folds, fitted to the other folds.

    Args:
        learner: A scikit-learn-style classifier. It is not changed. To stop it early, wrap it in
            ``Bagging``, which chooses the epoch without the fold.
        n: How many folds. Each has about the same mix of classes.
        seed: Chooses the folds, and a ``random_state`` for each member.

    Attributes:
        members_: The fitted copies.
        class_weights_: For ``blend_by_class``, from each member's fold.
        out_of_fold_: Each row's chances from the member that never saw it.
    """

    def __init__(self, learner: Any, n: int = 10, *, seed: int = 0) -> None:
        self.learner, self.n, self.seed = learner, n, seed

    def _splitter(self, grouped: bool, seed: int) -> Any:
        kind = _selection.StratifiedGroupKFold if grouped else _selection.StratifiedKFold
        return kind(whole_number("n", self.n, 2), shuffle=True, random_state=seed)

    def _fit_member(
        self, learner: Any, train: Rows, held_out: Rows, random: np.random.Generator
    ) -> tuple[Any, int | None]:
        return learner.fit(train.inputs, train.labels), None


def _reseeded(learner: Any, random: np.random.Generator) -> Any:
    """An unfitted copy with seeds of its own, so that the members make different errors."""
    names = [name for name in learner.get_params() if name.split("__")[-1] == "random_state"]
    return _base.clone(learner).set_params(**{name: int(random.integers(_SEEDS)) for name in names})


def _chances(member: Any, inputs: Any) -> Floats:
    # Rows in single precision add up to 1 too loosely for scikit-learn's metrics.
    return normalised(np.asarray(member.predict_proba(inputs), dtype=np.float64))
