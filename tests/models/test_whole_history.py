import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit

import formbook as fb
from tests.leagues import changed, football, leagues, skills, written
from tests.reference import batch as twin

pytestmark = pytest.mark.filterwarnings("ignore:the competitors form")


@given(leagues(covariates=False), st.floats(1e-4, 1), st.floats(0.05, 5))
def test_the_curves_match_the_twin(games, drift, ridge):
    games = games[:150]
    moments, rating, deviation = twin.whole_history(games, drift, ridge)
    history = (
        fb.WholeHistory(drift=drift, ridge=ridge).fit(games).history().sort("competitor", "time")
    )
    assert_allclose(history["time"], moments[:, 1])
    assert_allclose(history["rating"], rating, atol=1e-6)
    assert_allclose(history["deviation"], deviation, rtol=1e-6)


def test_a_larger_fit_matches_the_twin():
    games = fb.simulate_league(100, 9000, n_periods=25)
    history = fb.WholeHistory(drift=0.01).fit(games).history().sort("competitor", "time")
    assert_allclose(history["rating"], twin.whole_history(games, 0.01, 0.5)[1], atol=1e-5)


def test_without_drift_it_is_bradley_terry():
    games = changed(football(), covariates=None)
    expected = skills(fb.BradleyTerry(ridge=0.5).fit(games))
    assert skills(fb.WholeHistory(drift=0).fit(games)) == pytest.approx(expected, abs=1e-5)


def test_a_reversal_converges_warm_or_cold():
    games = written(", ".join(["A>B @1"] * 200 + ["B>A @2"] * 200 + ["A>B @3"]))
    model = fb.WholeHistory(drift=1000)
    cold = model.fit(games[:-1]).predict_proba(games[-1:])
    assert_allclose(fb.walk_forward(model, games)[-1:], cold, atol=1e-7)
    assert skills(model)["B"] - skills(model)["A"] > 8


def test_forecasts_grow_cautious_with_time():
    model = fb.WholeHistory(drift=0.1).fit(written("A>B @1, A>B @2, C>B @5"))
    table = model.ratings().sort("competitor")
    own = model.history().filter(competitor="A")["deviation"][-1]
    assert table["deviation"][0] ** 2 == pytest.approx(own**2 + 0.1 * 3)
    variance = (table["deviation"][:2] ** 2).sum() + 2 * 0.1 * np.array([0, 50])
    expected = expit((table["rating"][0] - table["rating"][1]) / np.sqrt(1 + np.pi * variance / 8))
    assert_allclose(model.predict(fb.Games(["A"] * 2, ["B"] * 2, time=[5, 55])), expected)


def test_history_keeps_dates_and_thins_out():
    games = football()
    dated = changed(
        games, time=np.datetime64("2020-01-01T12:00:01") + games.time * np.timedelta64(1, "D")
    )
    model = fb.WholeHistory().fit(dated)
    assert set(model.history()["time"].to_numpy()) == set(dated.time)
    assert len(model.history(every=10)) == 12 * 4


def test_stiff_springs_do_not_spoil_a_sweep():
    folds, drifts = fb.rolling_folds(football(), 2, 5), np.geomspace(1e-8, 0.1, 15)
    expected = [fb.evaluate(fb.WholeHistory(drift=drift), folds).score for drift in drifts]
    assert_allclose(
        fb.sweep(fb.WholeHistory(), {"drift": drifts}, folds)["score"], expected, atol=1e-5, rtol=0
    )


def test_repeated_meetings_are_merged_without_loss():
    games = fb.simulate_league(5, 12_000, n_periods=8)
    games = changed(games, weight=np.random.default_rng(0).lognormal(size=len(games)))
    _, rating, deviation = twin.whole_history(games, 0.05, 0.5)
    history = fb.WholeHistory(drift=0.05).fit(games).history().sort("competitor", "time")
    assert_allclose(history["rating"], rating, atol=1e-8)
    assert_allclose(history["deviation"], deviation, rtol=1e-6)


def test_a_long_history_of_few_teams_takes_few_passes():
    games = fb.simulate_league(10, 20_000, n_periods=5000)
    assert fb.WholeHistory(drift=0.01).fit(games).learned.convergence.passes < 80


@pytest.mark.filterwarnings("ignore:.*not in the training games")
def test_many_competitors_are_fitted_in_any_order_and_walked():
    games, model = fb.simulate_league(5000, 160_000, n_periods=20), fb.WholeHistory(drift=0.01)
    earlier, latest = games[games.time < 20], games[games.time == 20]
    shuffled = earlier[np.random.default_rng(0).permutation(len(earlier))]
    cold = model.fit(shuffled, n_threads=1).predict_proba(latest)
    assert (model.fit(shuffled, n_threads=3).predict_proba(latest) == cold).all()
    assert_allclose(fb.walk_forward(model, games, 19)[games.time == 20], cold, atol=1e-5)
    still = fb.WholeHistory(drift=0).fit(shuffled).skill_
    assert_allclose(still, fb.BradleyTerry(ridge=0.5).fit(shuffled).skill_, atol=2e-5)
