"""Massey and Colley."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import formbook as fb
from tests.leagues import RECENCY, changed, football, leagues, maybe
from tests.models.test_bradley_terry import unknowns
from tests.reference import batch as twin

pytestmark = pytest.mark.filterwarnings("ignore:the competitors form")

# Langville and Meyer, "Who's #1?".
TEAMS = np.array(["Duke", "Miami", "UNC", "UVA", "VT"])
FIRST, SECOND = np.triu_indices(5, 1)
BOOK = fb.Games(
    TEAMS[FIRST],
    TEAMS[SECOND],
    score_a=[7, 21, 7, 0, 34, 25, 27, 7, 3, 14],
    score_b=[52, 24, 38, 45, 16, 17, 7, 5, 30, 52],
)


def test_the_published_massey_table():
    table = fb.Massey().fit(BOOK).ratings().sort("competitor")
    assert_allclose(table["rating"], [-24.8, 18.2, -8.0, -3.4, 18.0], atol=1e-9)
    assert_allclose(table["offence"], [1.975, 21.975, 1.375, 7.841667, 20.708333], atol=1e-6)
    assert_allclose(table["defence"], [-26.775, -3.775, -9.375, -11.241667, -2.708333], atol=1e-6)


def test_the_published_colley_table():
    table = fb.Colley().fit(BOOK).ratings().sort("competitor")
    assert_allclose(table["rating"], np.array([3, 11, 7, 5, 9]) / 14, atol=1e-9)


@given(leagues(), st.floats(0.01, 10), maybe(0.5, 10), st.fixed_dictionaries(RECENCY))
def test_massey_matches_its_twin(games, ridge, cap, recency):
    model = fb.Massey(ridge=ridge, margin_cap=cap, **recency).fit(games)
    margin = games.margin if cap is None else cap * np.tanh(games.margin / cap)
    assert_allclose(unknowns(model), twin.least_squares(games, margin, ridge, **recency), atol=1e-7)


@given(leagues(covariates=False))
def test_without_a_ridge_each_group_sums_to_zero(games):
    games = changed(games, home=None)
    assert_allclose(
        unknowns(fb.Massey().fit(games)), twin.least_squares(games, games.margin, 0), atol=1e-7
    )


@given(leagues(), st.fixed_dictionaries(RECENCY))
def test_colley_matches_its_twin(games, recency):
    model = fb.Colley(**recency).fit(games)
    expected = twin.least_squares(games, games.result - 0.5, 2, **recency)
    assert_allclose(
        model.skill_[np.argsort(model.competitors_)] - 0.5, expected[: len(model.skill_)], atol=1e-7
    )


def test_a_long_ring_is_solved():
    size = 100_000
    margin = np.random.default_rng(0).integers(-9, 10, size)
    ring = fb.Games(np.arange(size), np.roll(np.arange(size), -1), margin=margin)
    expected = -np.cumsum(np.append(0, (margin - margin.mean())[:-1]))
    assert_allclose(fb.Massey().fit(ring).skill_, expected - expected.mean(), atol=1e-4)


def test_long_faded_games_still_place_those_who_have_no_others():
    games = football(games=3000)
    retired = fb.Games([50, 51], [51, 0], margin=[3, 2], time=-5000, season=0, home=0)
    model = fb.Massey(half_life=5).fit(fb.concat([changed(games, covariates=None), retired]))
    assert_allclose(model.predict_margin(retired), [3, 2], atol=1e-5)


def test_chances_do_not_depend_on_the_unit_of_margins():
    chances = [
        fb.Massey().fit(games).predict(games)
        for unit in (1, 10, 1e-6, 1e9)
        for games in [fb.Games(list("ABC"), list("BCA"), margin=unit * np.array([21, 14, 3]))]
    ]
    assert_allclose(chances[1:], [chances[0]] * 3, atol=1e-8)
    assert (np.abs(chances[0] - 0.5) < 0.45).all()


def test_the_slope_is_not_overconfident_on_few_games():
    def loss(seed, **settings):
        league = fb.simulate_league(40, 1120, drift=0, inequality=0, seed=seed)
        return fb.evaluate(fb.Massey(**settings), fb.Fold(league[:120], league[120:])).score

    # A margin is 7 points for each unit of log-odds, so 1/7 is right for exact ratings.
    assert np.mean([loss(seed) - loss(seed, slope=1 / 7) for seed in range(8)]) < -0.02


def test_scores_are_least_squares_and_agree_with_the_margin():
    games = changed(football(), home=None, covariates=None)
    model = fb.Massey().fit(games)
    scores = model.predict_scores(games)
    assert_allclose(scores[:, 0], model.offence_[games.a] - model.defence_[games.b])
    assert_allclose(scores[:, 0] - scores[:, 1], model.predict_margin(games), atol=1e-12)
    errors = np.append(games.score_a - scores[:, 0], games.score_b - scores[:, 1])
    assert_allclose(np.bincount(np.append(games.a, games.b), errors), 0, atol=1e-7)
    with pytest.warns(fb.FormbookWarning, match="prior"):
        between_strangers = model.predict_scores(fb.Games(["x"], ["y"]))
    assert_allclose(between_strangers, 2 * model.offence_.mean())


def test_totals_follow_the_ridge_and_the_weights_and_skip_unknown_scores():
    games = changed(football(), home=None, covariates=None)
    known = np.arange(len(games)) % 5 > 0
    scores = {
        side: np.where(known, getattr(games, side), np.nan) for side in ("score_a", "score_b")
    }
    model = fb.Massey(ridge=3, half_life=10).fit(changed(games, **scores))
    a, b, size = twin.numbered(games)
    rows = np.column_stack([abs(twin.differences(a, b, size)).toarray(), np.ones(len(a))])
    weighted = rows.T * games.weight * twin.fading(games, 10) * known
    x = np.linalg.solve(
        weighted @ rows + np.diag([3] * size + [0]), weighted @ (games.score_a + games.score_b)
    )
    assert_allclose(model.predict_scores(games).sum(axis=1), rows @ x, atol=1e-8)


def test_what_is_missing_is_named():
    with pytest.raises(fb.InputError, match="needs margins"):
        fb.Massey().fit(fb.Games(["A"], ["B"], [1]))
    with pytest.raises(fb.InputError, match="row 1, column 'margin'"):
        fb.Massey().fit(fb.Games(["A", "B"], ["B", "A"], [1, 1], margin=[2, None]))
    with pytest.raises(fb.InputError, match="need both scores"):
        fb.Massey().fit(fb.Games(["A"], ["B"], margin=[1])).predict_scores(BOOK)
    with pytest.raises(fb.InputError, match="does not forecast margins"):
        fb.Colley().fit(BOOK).predict_margin(BOOK)


@pytest.mark.parametrize("half_life", [10, 100])
def test_clusters_that_hang_on_faded_games_converge(data, half_life):
    games = fb.read(data / "football/results.csv")
    error = games.margin - fb.Massey(half_life=half_life).fit(games).predict_margin(games)
    weight, (a, b, _) = np.tile(twin.fading(games, half_life), 2), twin.numbered(games)
    net = np.bincount(np.append(a, b), weight * np.append(error, -error))
    assert_allclose(net / np.bincount(np.append(a, b), weight), 0, atol=1e-7)


def test_the_slope_is_tuned_only_where_the_folds_share_a_unit():
    games = football()
    folds = fb.rolling_folds(games, 2, 5)
    in_tens = fb.rolling_folds(changed(games, margin=10 * games.margin), 2, 5)
    alike, unlike = (
        set(fb.tune(fb.Massey(), f, budget=20).params) for f in (folds, folds + in_tens)
    )
    assert (alike - unlike, unlike - alike) == ({"slope"}, {"scale"})
    assert "scale" in fb.tune(fb.Massey(), folds, fixed=["slope"], budget=20).params
