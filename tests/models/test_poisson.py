import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import formbook as fb
from tests.leagues import changed, football, leagues, maybe
from tests.reference import batch as twin

pytestmark = pytest.mark.filterwarnings("ignore:the competitors form")


@settings(max_examples=8)
@given(st.integers(0, 100), st.sampled_from([0, 0.1, 5]), maybe(30, 100))
def test_it_matches_a_general_optimiser(seed, ridge, half_life):
    games = football(teams=6, games=500, seed=seed)
    model = fb.Poisson(ridge=ridge, half_life=half_life).fit(games)
    fitted = np.hstack(
        [model.attack_, model.defence_, model.level_, model.home_advantage_, model.rho_]
    )
    assert_allclose(
        fitted, np.hstack(twin.dixon_coles(games, ridge, half_life=half_life)), atol=1e-5
    )


@given(leagues(covariates=False), maybe(-0.5, 0.5))
def test_scorelines_add_up_to_the_other_forecasts(games, rho):
    model, fixtures = fb.Poisson(rho=rho).fit(games), games[:20]
    lines, totals = model.predict_scorelines(fixtures), model.predict_totals(fixtures)
    assert (lines >= 0).all()
    outcomes = [
        np.tril(lines, -1).sum(axis=(1, 2)),
        np.trace(lines, 0, 1, 2),
        np.triu(lines, 1).sum(axis=(1, 2)),
    ]
    assert_allclose(np.transpose(outcomes), model.predict_proba(fixtures), atol=1e-8)
    goals = model.predict_scores(fixtures)
    assert_allclose(lines.sum(axis=2) @ np.arange(lines.shape[1]), goals[:, 0], atol=1e-6)
    assert_allclose(totals @ np.arange(totals.shape[1]), goals.sum(axis=1), atol=1e-6)
    assert_allclose(model.predict_margin(fixtures), goals[:, 0] - goals[:, 1], atol=1e-12)


def test_a_negative_rho_makes_low_draws_likelier():
    games = football()
    plain, corrected = (
        fb.Poisson(rho=rho).fit(games).predict_scorelines(games[:1], 3)[0] for rho in (0, -0.2)
    )
    assert_allclose(plain, np.outer(plain[:, 0], plain[0]) / plain[0, 0])
    assert (np.sign(corrected - plain)[:2, :2] == [[1, -1], [-1, 1]]).all()


def test_basketball_scores_work_in_lanes_too():
    games = football()
    games = changed(
        games,
        result=None,
        margin=None,
        score_a=95 + 6 * games.score_a,
        score_b=95 + 6 * games.score_b,
    )
    folds = fb.rolling_folds(games, 2, 5)
    swept = fb.sweep(fb.Poisson(), {"ridge": [0.1, 1, 10, 100]}, folds)["score"]
    assert swept[0] == pytest.approx(fb.evaluate(fb.Poisson(), folds).score, abs=1e-5)
    assert swept[0] < np.log(2)


def test_no_goals_at_all_is_finite():
    games = fb.Games(list("AB"), list("BC"), score_a=0, score_b=0)
    assert (fb.Poisson().fit(games).predict_proba(games)[:, 1] > 0.9).all()


@pytest.mark.parametrize("goals", [-1, 1.5, 1000])
def test_goals_must_be_counts(goals):
    with pytest.raises(fb.InputError, match=f"row 1, column 'score_b': {goals}"):
        fb.Poisson().fit(fb.Games(list("AB"), list("BA"), score_a=[1, 1], score_b=[0, goals]))


def test_heavy_weights_beside_a_slight_ridge_converge():
    games = football(5, 1500)
    games = changed(games, weight=np.random.default_rng(0).lognormal(0, 2, len(games)))
    slight, none = (fb.Poisson(ridge=ridge).fit(games).skill_ for ridge in (0.01, 0))
    assert_allclose(slight, none, atol=1e-5)
