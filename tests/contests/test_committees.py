import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import formbook as fb
from formbook.contests import Bagging, KFoldModels, log_loss

INPUTS, CODES = make_classification(300, 8, n_informative=5, n_classes=3, random_state=0)
INPUTS, LABELS = INPUTS[np.argsort(CODES)], np.array(["ant", "bee", "cat"])[np.sort(CODES)]


class BestAtEpochThree(ClassifierMixin, BaseEstimator):
    def partial_fit(self, inputs, y, classes):
        self.epoch_ = getattr(self, "epoch_", 0) + 1
        assert self.epoch_ <= 5
        return self

    def predict_proba(self, inputs):
        chance = 0.5 + 0.1 * abs(self.epoch_ - 3)
        return np.tile([chance, 1 - chance], (len(inputs), 1))


def test_a_member_stops_early_and_goes_back_to_its_best_epoch():
    bag = Bagging(BestAtEpochThree(), 2, patience=2).fit(np.zeros((20, 1)), [0, 1] * 10)
    assert bag.best_epochs_ == [member.epoch_ for member in bag.members_] == [3, 3]
    assert bag.set_params(max_epochs=2).fit(np.zeros((20, 1)), [0, 1] * 10).best_epochs_ == [2, 2]


def test_lightgbm_forecasts_from_its_best_round():
    learner = LGBMClassifier(learning_rate=0.5, min_child_samples=3, n_jobs=1, verbose=-1)
    bag = Bagging(learner, 1, patience=3).fit(INPUTS, LABELS)
    held_out = ~np.isnan(bag.out_of_fold_[:, 0])
    curve = bag.members_[0].evals_result_["valid_0"]["multi_logloss"]
    assert (held_out.sum(), len(curve)) == (60, bag.best_epochs_[0] + 3)
    assert log_loss(LABELS[held_out], bag.out_of_fold_[held_out]) == pytest.approx(min(curve))


def test_lightgbm_keeps_its_class_weights():
    learner = LGBMClassifier(n_estimators=3, class_weight={"cat": 1000}, n_jobs=1, verbose=-1)
    assert (Bagging(learner, 1).fit(INPUTS, LABELS).predict(INPUTS) == "cat").mean() > 0.8


def test_a_pipeline_is_prepared_without_the_held_out_rows():
    network = make_pipeline(StandardScaler(), MLPClassifier([8], learning_rate_init=0.05))
    bag = Bagging(network, 2, patience=2, max_epochs=20).fit(INPUTS, LABELS)
    assert [member[0].n_samples_seen_ for member in bag.members_] == [240, 240]
    assert min(bag.best_epochs_) > 1
    assert bag.score(INPUTS, LABELS) > 0.7
    assert not hasattr(network[0], "mean_")


def test_ctrl_c_stops_a_network(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPClassifier, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Bagging(MLPClassifier()).fit(INPUTS, LABELS)


def test_no_member_forecasts_a_row_or_a_group_that_it_saw():
    noise = np.random.default_rng(0).permutation(LABELS)
    memory = KFoldModels(KNeighborsClassifier(1), 5)
    twice, truth = np.tile(INPUTS, (2, 1)), np.tile(noise, 2)

    def recalled(committee, labels):
        return (committee.classes_[committee.out_of_fold_.argmax(axis=1)] == labels).mean()

    assert memory.fit(INPUTS, noise).score(INPUTS, noise) == 1
    assert recalled(memory, noise) < 0.45
    assert recalled(memory.fit(twice, truth), truth) > 0.8
    assert recalled(memory.fit(twice, truth, groups=np.arange(600) % 300), truth) < 0.45


def test_fold_models_give_what_the_blends_need():
    models = KFoldModels(LogisticRegression(), 4).fit(INPUTS, LABELS)
    chances = models.member_chances(INPUTS)
    assert chances.shape == (4, 300, 3)
    np.testing.assert_allclose(models.class_weights_, 0.25, atol=0.06)
    blended = fb.contests.blend_by_class(chances, models.class_weights_)
    np.testing.assert_allclose(blended, models.predict_proba(INPUTS), atol=0.02)
    assert log_loss(LABELS, blended) < log_loss(LABELS, models.out_of_fold_) < 0.9 * np.log(3)


@pytest.mark.parametrize("kind", [Bagging, KFoldModels])
def test_the_seed_decides_everything(kind):
    committee = kind(SGDClassifier(loss="log_loss", alpha=0.1), 2)
    first = committee.fit(INPUTS, LABELS).predict_proba(INPUTS)
    again = pickle.loads(pickle.dumps(clone(committee).fit(INPUTS, LABELS)))
    np.testing.assert_array_equal(again.predict_proba(INPUTS), first)
    assert (again.set_params(seed=1).fit(INPUTS, LABELS).predict_proba(INPUTS) != first).any()
    assert len({member.random_state for member in committee.members_}) == 2


@pytest.mark.parametrize("wrap", [csr_array, np.ndarray.tolist, lambda x: pd.DataFrame(x)[::-1]])
def test_inputs_may_be_whatever_the_learner_takes(wrap):
    bag = Bagging(LogisticRegression(), 2).fit(wrap(INPUTS), pd.Series(LABELS))
    assert bag.best_epochs_ == [None, None]
    assert bag.predict_proba(wrap(INPUTS)).shape == (300, 3)


@pytest.mark.parametrize(
    ("committee", "labels", "message"),
    [
        (Bagging(StandardScaler()), LABELS, "a classifier with predict_proba"),
        (Bagging(LogisticRegression(), holdout=20), LABELS, "holdout must be"),
        (KFoldModels(LogisticRegression(), 1), LABELS, "n must be"),
        (KFoldModels(LogisticRegression()), LABELS[1:], "cannot be split"),
        (KFoldModels(LogisticRegression()), np.zeros(300), "at least two classes"),
    ],
)
def test_bad_input(committee, labels, message):
    with pytest.raises(fb.InputError, match=message):
        committee.fit(INPUTS, labels)
    with pytest.raises(fb.NotFittedError):
        committee.predict(INPUTS)


def test_only_the_committees_need_the_extra():
    script = """
import sys
sys.modules["sklearn"] = sys.modules["lightgbm"] = None
import formbook as fb
from formbook.contests import *
print(fb.sharpen([0.5]), best_ratio([0, 1], [[[1, 0], [0, 1]]]))
fb.contests.Bagging
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[0.5] [1.]\n"
    assert "pip install 'formbook[ml]'" in done.stderr
