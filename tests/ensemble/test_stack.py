import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import formbook as fb
from tests.ensemble.changes import rebuilt, reversed_from, some_rows
from tests.leagues import swapped

FOREST = ExtraTreesClassifier(10, min_samples_leaf=20, bootstrap=True, random_state=0)
STACKS = [fb.Stack(), fb.Stack([fb.Massey(ridge=1)], FOREST, last=2), fb.Stack("elo", Ridge(100))]
every_stack = pytest.mark.parametrize("stack", STACKS, ids=["default", "forest", "regressor"])


@every_stack
def test_it_learns(stack, league):
    folds = fb.rolling_folds(league, 2)
    assert fb.evaluate(stack, folds).score < 0.64
    chances = stack.clone().fit(league).predict_proba(league)
    assert_allclose(chances.sum(axis=1), 1)
    assert chances.min() > 0


@every_stack
def test_sides_are_symmetric(stack, league):
    rows = some_rows(league)
    chances = stack.clone().fit(league).predict_proba(league)
    other = stack.clone().fit(swapped(league, rows)).predict_proba(swapped(league, ~rows))
    assert_allclose(other, np.where(rows[:, None], chances, chances[:, ::-1]), atol=1e-6)


@every_stack
def test_coin_flips_listed_winner_first_teach_nothing(stack, coin_flips):
    chances = fb.walk_forward(stack, coin_flips, start=50)[1500:]
    assert np.log(2) - 0.003 < fb.score(coin_flips[1500:], chances) < 0.71


@every_stack
@pytest.mark.parametrize("start", [None, 20])
def test_a_walk_has_no_hindsight(stack, league, start):
    chances = fb.walk_forward(stack, league, start)
    other = fb.walk_forward(stack, reversed_from(league, 40), start)
    assert_array_equal(other[:400], chances[:400])
    assert not np.allclose(other[400:], chances[400:])


def test_a_walk_agrees_with_fit_and_update(league):
    chances = fb.walk_forward(fb.Stack(), league, start=51)
    model = fb.Stack().fit(league[:500])
    assert_allclose(model.predict_proba(league[500:510]), chances[500:510], atol=1e-6)
    learner = model.learner_
    model.update(league[500:510])
    assert model.learner_ is learner
    assert_allclose(model.predict_proba(league[510:520]), chances[510:520], atol=1e-6)


def test_it_finds_what_the_members_miss(league):
    travel = np.sign(league.margin) + np.random.default_rng(0).normal(size=len(league))
    games = rebuilt(league, covariates={"travel": travel})
    stack = fb.Stack([fb.Elo()]).fit(games)
    weights = stack.learner_[-1].coef_[0]
    assert stack.feature_names_[weights.argmax()] == "travel"


def test_with_few_games_it_is_its_members_mean(league):
    stack = fb.Stack([fb.Elo()]).fit(league[:40])
    assert stack.learner_ is None
    assert_array_equal(stack.predict(league[:40]), fb.Elo().fit(league[:40]).predict(league[:40]))


def test_weights_reach_the_learner(league):
    weighted = rebuilt(league, weight=np.full(len(league), 1e-6))
    assert np.abs(fb.Stack("elo").fit(weighted).learner_[-1].coef_).max() < 1e-3
    with pytest.raises(fb.InputError, match="takes no sample_weight"):
        fb.Stack("elo", KNeighborsClassifier()).fit(weighted)


def test_bare_fixtures_and_newcomers(league):
    stack = fb.Stack().fit(rebuilt(league, covariates={}))
    with pytest.warns(fb.FormbookWarning, match="2 competitor"):
        assert stack.predict(fb.Games(["x"], ["y"])) == pytest.approx(0.5)
    assert stack.predict(league[:0]).shape == (0,)


def test_it_is_an_ordinary_model(league, tmp_path):
    learner = LogisticRegression(C=1e-4, max_iter=1000)
    stack = clone(fb.Stack([fb.Elo(k=20)], learner)).set_params(last=1).fit(league)
    assert not hasattr(learner, "coef_")
    assert repr(stack).startswith("Stack(models=(Elo(k=20),), learner=LogisticRegression(")
    assert stack.ratings().equals(fb.Elo(k=20).fit(league).ratings())
    assert stack.history().equals(fb.Elo(k=20).fit(league).history())
    assert_array_equal(pickle.loads(pickle.dumps(stack)).predict(league), stack.predict(league))
    with pytest.raises(fb.InputError, match="use pickle"):
        fb.save(stack, tmp_path / "stack.fbk")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": []}, "at least one model"),
        ({"models": iter([fb.Elo()])}, "must be a list"),
        ({"learner": LogisticRegression}, "must be an object with fit"),
        ({"learner": LinearSVC()}, "gives no chances"),
        ({"last": 1.5}, "whole number"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(fb.InputError, match=message):
        fb.Stack(**settings)
