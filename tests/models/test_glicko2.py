import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import formbook as fb
from tests.reference.glicko2 import Glicko2
from tests.reference.online import ELO_POINT, histories, walk


def with_players(model, points, deviations):
    """A model whose players 0, 1, ... ended time 0 with these ratings and deviations."""
    others = np.arange(1, len(points))
    model.fit(fb.Games(0 * others, others, 0.5 + 0 * others, time=0))
    planted = {
        "mean": (np.array(points) - 1500) * ELO_POINT,
        "variance": (np.array(deviations) * ELO_POINT) ** 2,
    } | dict.fromkeys(["length", "information", "surprise"], np.zeros(len(points)))
    model._learned = replace(model.learned, by_competitor=model.learned.by_competitor | planted)
    return model


def row(table, competitor):
    return table.row(table["competitor"].to_list().index(competitor), named=True)


@given(
    histories(),
    st.fixed_dictionaries(
        {
            "initial_deviation": st.floats(30, 400),
            "volatility": st.floats(0.01, 0.2),
            "tau": st.floats(0.2, 1.2),
            "period": st.none() | st.floats(0.5, 10),
            "home_advantage": st.floats(-50, 150),
        }
    ),
)
def test_matches_its_twin(games, settings):
    forecasts = fb.walk_forward(fb.Glicko2(**settings, draw=0), games)
    assert forecasts == pytest.approx(walk(Glicko2(**settings), games), abs=1e-8)


def test_glickmans_example():
    model = with_players(fb.Glicko2(), [1500, 1400, 1550, 1700], [200, 30, 100, 300])
    model.update(fb.Games([0, 0, 0], [1, 2, 3], [1, 0, 0], time=1))
    player = row(model.ratings(), 0)
    assert (player["rating"], player["deviation"]) == pytest.approx((1464.0507, 151.5165), abs=1e-4)
    assert player["volatility"] == pytest.approx(0.059996, abs=1e-6)


def test_idle_periods_widen_tables_and_forecasts():
    model = with_players(fb.Glicko2(period=1), [1700, 1500], [50, 50])
    assert row(model.ratings(at=100), 0)["deviation"] == pytest.approx(115.6, abs=0.005)
    attenuation = 1 / math.sqrt(1 + 6 * (115.6 * ELO_POINT / math.pi) ** 2)
    expected = 1 / (1 + 10 ** (-attenuation * 200 / 400))
    assert model.predict(fb.Games([0], [1], time=100)) == pytest.approx(expected, abs=1e-5)


def test_the_default_period_is_the_usual_gap():
    model = with_players(fb.Glicko2(), [1500, 1500], [50, 50])
    model.update(fb.Games([7] * 100, [8] * 100, [1, 0] * 50, time=7 * np.arange(1, 101)))
    assert row(model.ratings(), 0)["deviation"] == pytest.approx(115.6, abs=0.005)
    assert row(model.ratings(at=1e9), 0)["deviation"] == pytest.approx(350)


def test_order_within_a_period_does_not_matter():
    games = fb.simulate_league(12, 300, n_periods=6)
    shuffled = games[np.random.default_rng(0).permutation(len(games))]
    expected = fb.Glicko2().fit(games).predict(games)
    assert fb.Glicko2().fit(shuffled).predict(games) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("tau", [0.5, 5])
def test_a_very_long_career_stays_in_range(tau):
    flips = np.random.default_rng(0).integers(2, size=300_000)
    table = fb.Glicko2(tau=tau).fit(fb.Games(0 * flips, 0 * flips + 1, flips)).ratings()
    assert np.abs(table["rating"].to_numpy() - 1500).max() < 400
    assert table["volatility"].max() <= 0.3 + 1e-12


def test_a_vast_upset_raises_the_volatility():
    model = with_players(fb.Glicko2(), [1500, 9000], [50, 50])
    model.update(fb.Games([0] * 60, [1] * 60, [1] * 60, time=1))
    assert row(model.ratings(), 0)["volatility"] == pytest.approx(0.3)
