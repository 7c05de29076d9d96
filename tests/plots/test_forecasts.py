import numpy as np
import pytest

import formbook as fb
from formbook import plots


def points(ax):
    return ax.lines[0].get_xydata()


@pytest.mark.parametrize("kind", [fb.BradleyTerry, fb.Ferreira, fb.Massey, fb.Colley, fb.Poisson])
def test_time_weights_halve_at_each_half_life(games, kind):
    scores = {"score_a": games.margin.clip(min=0), "score_b": (-games.margin).clip(min=0)}
    scored = fb.Games(games.a, games.b, time=games.time, **scores)
    age, weight = points(plots.time_weights(kind(half_life=8, decay="exponential").fit(scored))).T
    np.testing.assert_array_equal(age, np.arange(40))
    np.testing.assert_allclose(weight, 0.5 ** (age / 8), rtol=1e-6)


def test_a_blend_has_a_curve_for_each_member_that_weights_games(games):
    members = [fb.Elo(), fb.Massey(half_life=10, decay="linear"), fb.BradleyTerry()]
    linear, flat = plots.time_weights(fb.Blend(members).fit(games)).lines
    assert linear.get_label() == "Massey: linear, half-life 10"
    np.testing.assert_allclose(linear.get_ydata(), 1 - np.arange(21) / 20, atol=1e-6)
    assert set(flat.get_ydata()) == {1}
    with pytest.raises(fb.InputError, match="Elo does not weight games by age"):
        plots.time_weights(fb.Elo().fit(games))


def test_calibration_is_seen_from_the_favourites_side():
    winner_first = fb.Games(["A"] * 140, ["B"] * 140, result=np.ones(140))
    forecasts = np.repeat([0.5, 0.6, 0.4, 0.9, 0.1, np.nan], [40, 20, 20, 30, 10, 20])
    ax = plots.calibration(winner_first, forecasts)
    np.testing.assert_allclose(sorted(points(ax).tolist()), [[0.5, 0.5], [0.6, 0.5], [0.9, 0.75]])
    reach = np.ptp(ax.collections[0].get_segments(), axis=1)[:, 1] / 2
    assert reach.min() == pytest.approx(2 * np.sqrt(0.9 * 0.1 / 40))


def test_calibration_takes_a_walk_or_its_expected_scores(games):
    chances = fb.walk_forward(fb.Elo(), games, start=10)
    three_way = points(plots.calibration(games, chances, bins=4))
    assert len(three_way) == 4
    expected = chances[:, 0] + chances[:, 1] / 2
    np.testing.assert_allclose(points(plots.calibration(games, expected, bins=4)), three_way)


@pytest.mark.parametrize(
    ("forecasts", "message"),
    [
        ([0.5], "must have the shape"),
        ([np.nan, 1.5], "row 1"),
        ([np.nan, np.nan], "nothing to plot"),
        (["high", "low"], "must be numbers"),
    ],
)
def test_calibration_refuses_bad_forecasts(games, forecasts, message):
    with pytest.raises(fb.InputError, match=message):
        plots.calibration(games[:2], forecasts)


def test_correlation_shows_the_blends_report(games):
    blend = fb.Blend([fb.Elo(), fb.Elo(scale=0.5), fb.Massey()], weights=(2, 1, 1)).fit(games)
    ax = plots.correlation(blend)
    np.testing.assert_array_equal(ax.images[0].get_array(), blend.report().correlation)
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert names == ["1. Elo (50%)", "2. Elo (25%)", "3. Massey (25%)"]
    with pytest.raises(fb.InputError, match="Blend or Auto, not Elo"):
        plots.correlation(fb.Elo().fit(games))
