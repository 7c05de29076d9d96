import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import formbook as fb
from tests.reference.elo import Elo
from tests.reference.online import histories, walk


def ratings(model):
    table = model.ratings()
    return dict(zip(table["competitor"], table["rating"], strict=True))


@given(
    histories(),
    st.fixed_dictionaries(
        {
            "k": st.floats(0, 100),
            "home_advantage": st.none() | st.floats(-50, 150),
            "margin_cap": st.none() | st.floats(0.5, 30),
            "season_regression": st.floats(0, 1),
        }
    ),
)
def test_matches_its_twin(games, settings):
    expected = walk(Elo(**settings), games)
    assert fb.walk_forward(fb.Elo(**settings), games) == pytest.approx(expected, abs=1e-11)


def test_textbook_steps():
    model = fb.Elo().fit(fb.Games(["A"], ["B"], [1]))
    assert ratings(model) == pytest.approx({"A": 1516, "B": 1484})
    assert model.predict(fb.Games(["A"], ["B"])) == pytest.approx(1 / (1 + 10 ** (-32 / 400)))
    model.update(fb.Games(["A"], ["B"], [0]))
    assert ratings(model) == pytest.approx({"A": 1498.5305, "B": 1501.4695}, abs=1e-4)


def test_home_advantage_is_in_rating_points():
    model = fb.Elo(k=0, home_advantage=100).fit(fb.Games(["A"], ["B"], [1], home=1))
    assert model.predict(fb.Games(["A"], ["B"], home=1)) == pytest.approx(0.640065, abs=1e-6)
    assert model.home_advantage_ == pytest.approx(100)


def test_a_new_season_reaches_those_who_have_not_played_in_it():
    games = fb.Games(["A", "C"], ["B", "D"], [1, 0.5], season=[2020, 2021])
    model = fb.Elo(season_regression=0.25).fit(games)
    assert ratings(model)["A"] == pytest.approx(1512)
    fixtures = fb.Games(["A", "A"], ["B", "B"], season=[2021, 2022])
    assert model.predict(fixtures) == pytest.approx(1 / (1 + 10 ** (-np.array([24, 18]) / 400)))


def test_margins_count_only_when_asked():
    games = fb.Games(["A", "C"], ["B", "D"], margin=[2, 20])
    assert ratings(fb.Elo().fit(games))["C"] == pytest.approx(1516)
    size = np.tanh([0.2, 2])
    expected = 1500 + 16 * size[1] / size.mean()
    assert ratings(fb.Elo(margin_cap=10).fit(games))["C"] == pytest.approx(expected, abs=0.01)


def test_a_later_margin_has_no_say_in_an_earlier_step():
    first = fb.Games(["A"], ["B"], margin=[20])
    assert ratings(fb.Elo(margin_cap=10).fit(first))["A"] == pytest.approx(1516)
