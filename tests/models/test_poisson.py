import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import formbook as fb
from tests.leagues import changed, football, leagues, maybe
from tests.reference import batch as twin

pytestmark = pytest.mark.filterwarnings("ignore:the competitors form")


def next_steps(model, games):
    """By unknown, and then for rho: the slope of the penalised likelihood over its curvature."""
    (a, b, size), x, y = twin.numbered(games), games.score_a, games.score_b
    (rate_a, rate_b), rho = model.predict_scores(games).T, model.rho_
    u = np.where(x == 0, -rate_a, 1) * np.where(y == 0, rate_b, -1) * ((x <= 1) & (y <= 1))
    term = np.maximum(rho * u, -0.5)
    rate, goals = np.append(rate_a, rate_b), np.append(x, y)
    surplus = goals - rate + (goals == 0) * np.tile(term / (1 + term), 2)
    level_pull = model.level_ / (size / twin.WEAK_PRIOR + 2 / model.ridge)
    steps = [
        (np.bincount(side, sign * surplus, size) - model.ridge * own - sign * level_pull)
        / (np.bincount(side, rate, size) + model.ridge)
        for side, sign, own in [
            (np.append(a, b), 1, model.attack_),
            (np.append(b, a), -1, model.defence_),
        ]
    ]
    score = u / (1 + term)
    return np.hstack([*steps, (score.sum() - 4 * rho) / (score @ score + 4)])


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


@pytest.mark.parametrize(("teams", "size"), [(300, 2000), (20_000, 250_000)])
def test_it_settles_where_many_corrections_are_held(teams, size):
    league, rng = fb.simulate_league(teams, size), np.random.default_rng(0)
    shared, lead = rng.poisson(1.5, size), np.ceil(np.abs(league.margin) / 10)
    scores = {"score_a": shared + lead * (league.margin > 0)}
    scores["score_b"] = shared + lead * (league.margin < 0)
    games = fb.Games(league.a, league.b, home=1, **scores)
    model = fb.Poisson().fit(games, n_threads=1)
    assert model.rho_ * np.median(model.predict_scores(games).prod(axis=1)) > 0.5
    assert np.abs(next_steps(model, games)).max() < 1e-5
    assert model.learned.convergence.passes < 200
    assert (fb.Poisson().fit(games, n_threads=3).skill_ == model.skill_).all()


def test_a_long_ring_is_solved_in_few_passes():
    rng, a = np.random.default_rng(0), np.arange(2400) % 400
    goals = {name: rng.poisson(1.5, len(a)) for name in ("score_a", "score_b")}
    games = fb.Games(a, (a + 1) % 400, **goals)
    model = fb.Poisson(ridge=1e-3).fit(games)
    assert np.abs(next_steps(model, games)).max() < 1e-9
    assert model.learned.convergence.passes < 700


def test_a_side_that_never_scores_needs_a_ridge():
    games = fb.Games(list("ABCABC"), list("BCACAB"), score_a=[0, 2, 1, 0, 3, 2], score_b=2)
    games = changed(games, result=None, margin=None, score_b=np.where(games.b == "A", 0, 2))
    assert np.abs(next_steps(fb.Poisson(rho=0).fit(games), games)[:-1]).max() < 1e-9
    with pytest.raises(fb.ConvergenceError, match="no finite solution"):
        fb.Poisson(ridge=0).fit(games)


@pytest.mark.parametrize("size", [(150, 200), (1500, 1000)])
@pytest.mark.parametrize("mean_score", [1.3, 100])
def test_a_sweep_is_right_with_few_games_each(size, mean_score):
    league, rng = fb.simulate_league(*size), np.random.default_rng(0)
    rates = mean_score * np.exp(league.skills[[league.a, league.b]] / 6)
    goals = dict(zip(["score_a", "score_b"], rng.poisson(rates), strict=True))
    folds = fb.rolling_folds(fb.Games(league.a, league.b, time=league.time, home=1, **goals), 1, 25)
    model, ridges = fb.Poisson(half_life=20), [0.02, 1, 30, 300, 3000]
    expected = [
        fb.evaluate(model.clone().set_params(ridge=ridge, tolerance=1e-10), folds).score
        for ridge in ridges
    ]
    assert_allclose(fb.sweep(model, {"ridge": ridges}, folds)["score"], expected, atol=1e-5, rtol=0)
