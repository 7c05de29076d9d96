import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit, logit

import formbook as fb
from tests.leagues import RECENCY, football, leagues
from tests.reference import batch as twin

pytestmark = pytest.mark.filterwarnings("ignore:the competitors form")

PRIORS = {
    "k_score": st.floats(0.3, 20),
    "k_opp": st.floats(0.5, 20),
    "m_opp": st.floats(0.005, 0.9),
}


@given(leagues(covariates=False), st.fixed_dictionaries(PRIORS | RECENCY))
def test_it_matches_its_twin(games, settings):
    model = fb.Ferreira(**settings).fit(games)
    assert_allclose(
        model.skill_[np.argsort(model.competitors_)], twin.ferreira(games, **settings), atol=1e-7
    )


def test_a_parallel_fit_matches_the_twin_in_few_steps():
    games = fb.simulate_league(20_000, 210_000)
    model = fb.Ferreira(m_opp=0.05).fit(games, n_threads=2)
    assert_allclose(model.skill_, twin.ferreira(games, m_opp=0.05), atol=1e-5)
    assert model.convergence_.steps < 80


def test_the_forecast_and_the_stranger():
    games = football()
    model = fb.Ferreira(m_opp=0.2, scale=0.7, home_advantage=0.25).fit(games)
    lead = model.skill_[games.a] - model.skill_[games.b]
    assert_allclose(model.predict(games), expit(0.7 * lead + 0.25 * games.home))
    with pytest.warns(fb.FormbookWarning, match="prior"):
        against_stranger = model.predict(fb.Games([0], [99]))
    assert_allclose(against_stranger, expit(0.7 * (model.skill_[0] - logit(0.2))))


def test_the_fitted_home_term_explains_home_results():
    games = football(games=4000)
    surprise = games.result - fb.Ferreira().fit(games).predict(games)
    assert abs(surprise @ games.home) < 0.1


def test_tuned_on_earlier_games_it_forecasts_the_chess_contest(data):
    games = fb.read(data / "chess_2010/training_data.csv")
    last = fb.rolling_folds(games, 1, 5)[0]
    best = fb.tune(fb.Ferreira(), fb.rolling_folds(last.train, 6, 5), "period_rmse")
    assert fb.evaluate(best.model, last, "period_rmse").score < 0.662
