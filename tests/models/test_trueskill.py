import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import formbook as fb
from tests.reference.online import histories, walk
from tests.reference.trueskill import TrueSkill

POINT = 1.702 / math.sqrt(2) / (25 / 6)


def after(result, a=(25, 25 / 3), b=(25, 25 / 3), weight=1, **changes):
    """The mu and sigma of a and then of b, after one game from these."""
    model = fb.TrueSkill(**changes).fit(fb.Games([0], [1], [1]))
    mu, sigma = np.array([a, b]).T
    planted = {"mean": (mu - 25) * POINT, "variance": (sigma * POINT) ** 2}
    model._learned = replace(model.learned, by_competitor=model.learned.by_competitor | planted)
    table = model.update(fb.Games([0], [1], [result], weight=weight)).ratings().sort("competitor")
    return table["rating", "deviation"].to_numpy().ravel()


@settings(max_examples=10)
@given(
    histories(),
    st.fixed_dictionaries(
        {
            "initial_deviation": st.floats(1, 15),
            "beta": st.floats(2, 8),
            "tau": st.floats(0, 1),
            "draw_probability": st.floats(0.005, 0.7),
            "home_advantage": st.floats(-1, 3),
        }
    ),
)
def test_matches_its_twin(games, chosen):
    forecasts = fb.walk_forward(fb.TrueSkill(**chosen, draw=0), games[:60])
    assert forecasts == pytest.approx(walk(TrueSkill(**chosen), games[:60]), abs=1e-8)


def test_published_answers():
    assert after(1) == pytest.approx([29.395832, 7.171476, 20.604168, 7.171476], abs=1e-6)
    assert after(0.5) == pytest.approx([25, 6.457516, 25, 6.457516], abs=1e-6)
    assert after(0.5, b=(50, 12.5)) == pytest.approx([31.662, 7.137, 35.010, 7.910], abs=1e-3)


def test_a_vast_upset():
    assert after(1, (0, 1), (400, 1)) == pytest.approx([10.987, 0.990, 389.013, 0.990], abs=1e-3)


def test_a_draw_between_far_unequals():
    assert after(0.5, (0, 1), (400, 1)) == pytest.approx([10.95, 0.990, 389.05, 0.990], abs=0.01)


def test_a_nearly_impossible_draw_says_that_the_performances_were_equal():
    variance = (25 / 3) ** 2 + (25 / 300) ** 2
    gain = variance / (2 * variance + 2 * (25 / 6) ** 2)
    sigma = math.sqrt(variance * (1 - gain))
    expected = [25 + 10 * gain, sigma, 35 - 10 * gain, sigma]
    assert after(0.5, b=(35, 25 / 3), draw_probability=1e-9) == pytest.approx(expected)


@pytest.mark.parametrize("call", [fb.TrueSkill.fit, fb.walk_forward])
def test_an_impossible_draw_is_refused(call):
    with pytest.raises(
        fb.InputError, match=r"row 1, column 'result': 0\.5 .*draw_probability is 0"
    ):
        call(fb.TrueSkill(draw_probability=0), fb.Games(["A", "A"], ["B", "B"], [1, 0.5]))


def test_games_without_draws_get_none_forecast():
    games = fb.simulate_league(10, 200, draw_width=0)
    assert not fb.TrueSkill().fit(games).predict_proba(games)[:, 1].any()


def test_weight_scales_the_evidence():
    light, plain, heavy = (after(1, weight=weight) for weight in (1e-9, 1, 1e6))
    assert light[0] == pytest.approx(25)
    assert plain[0] < heavy[0] < 40
    assert 0 < heavy[1] < plain[1]
