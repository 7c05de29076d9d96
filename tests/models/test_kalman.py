import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import formbook as fb
from tests.reference.kalman import Kalman
from tests.reference.online import histories, walk

DEVIATIONS = ("skill", "form", "streak", "context", "home", "game")


def pairs(rng, competitors, size):
    a = rng.integers(competitors, size=size)
    return a, (a + rng.integers(1, competitors, size=size)) % competitors


def late_loss(model, games, metric="log_loss"):
    half = len(games) // 2
    return fb.evaluate(model, fb.Fold(games[:half], games[half:], walk=True), metric).score


@given(
    histories(),
    st.fixed_dictionaries(
        {f"{part}_deviation": st.floats(0, 1) for part in DEVIATIONS}
        | {f"{part}_half_life": st.none() | st.floats(0.5, 300) for part in DEVIATIONS[:3]}
        | {
            "season_regression": st.floats(0, 1),
            "newcomer": st.floats(-2, 1),
            "growth": st.floats(0, 0.1),
            "maturing": st.floats(-0.03, 0.06),
            "spillover": st.floats(0, 3),
            "opponent_pull": st.floats(0, 0.4),
            "margin_cap": st.none() | st.floats(1, 30),
            "win_bonus": st.floats(0, 2),
            "home_advantage": st.none() | st.floats(0, 1),
        }
    ),
)
def test_matches_its_twin(games, settings):
    expected = walk(Kalman(**settings), games)
    assert fb.walk_forward(fb.Kalman(**settings), games) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("spread", [0, 0.2, 1, 3])
@pytest.mark.parametrize("with_margins", [False, True])
def test_untuned_it_is_close_to_knowing_the_skills(spread, with_margins):
    rng = np.random.default_rng(0)
    a, b = pairs(rng, 30, 12_000)
    skill = rng.normal(0, spread, 30)
    lead = skill[a] - skill[b] + 0.3
    margin = lead + rng.logistic(size=len(a))
    outcome = {"margin": margin} if with_margins else {"result": margin > 0}
    games = fb.Games(a, b, time=np.arange(len(a)) // 15, home=1, **outcome)
    best = fb.score(games[6000:], expit(lead[6000:]))
    assert late_loss(fb.Kalman(), games) < best + 0.015


def test_chances_and_margins_are_calibrated():
    games = fb.simulate_league(60, 30_000, n_periods=600, draw_width=0.5)
    chances, later = fb.walk_forward(fb.Kalman(), games)[10_000:], games[10_000:]
    for outcome, chance in zip((1, 0.5, 0), chances.T, strict=True):
        for fifth in np.array_split(np.argsort(chance), 5):
            share = np.mean(later.result[fifth] == outcome)
            assert chance[fifth].mean() == pytest.approx(share, abs=0.025)
    forecast = fb.Kalman().fit(games[:27_000]).predict_margin(games[27_000:])
    assert np.polyfit(forecast, games.margin[27_000:], 1)[0] == pytest.approx(1, abs=0.12)


def test_margins_help_even_if_only_some_games_have_them():
    full = fb.simulate_league(200, 8000)
    losses = []
    for share in (0, 0.5, 1):
        margin = np.where(np.random.default_rng(0).random(len(full)) < share, full.margin, np.nan)
        games = fb.Games(full.a, full.b, full.result, margin=margin, time=full.time, home=1)
        losses.append(late_loss(fb.Kalman(), games))
    assert losses[0] > losses[1] > losses[2]


def test_units_of_margins_and_covariates_do_not_matter():
    league = fb.simulate_league(20, 600)
    rest = np.random.default_rng(0).normal(size=len(league))

    def forecasts(unit):
        columns = {"margin": league.margin * unit, "covariates": {"rest": rest / unit}}
        games = fb.Games(league.a, league.b, time=league.time, **columns)
        model = fb.Kalman().fit(games)
        return np.column_stack([model.predict_proba(games), model.predict_margin(games) / unit])

    assert forecasts(1000) == pytest.approx(forecasts(1), abs=1e-9)


def test_margins_are_not_forecast_from_bare_results():
    games = fb.Games(["A"], ["B"], [1])
    with pytest.raises(fb.InputError, match="no margins"):
        fb.Kalman().fit(games).predict_margin(games)


def test_learns_a_covariate():
    rng = np.random.default_rng(0)
    height = rng.normal(0, 10, 6000)
    won = rng.random(6000) < expit(0.08 * height)
    model = fb.Kalman().fit(fb.Games(*pairs(rng, 20, 6000), won, covariates={"height": height}))
    fixtures = fb.Games([0, 0], [1, 1], covariates={"height": [10, -10]})
    assert model.predict(fixtures) == pytest.approx(expit([0.8, -0.8]), abs=0.08)


def test_learns_that_playing_yesterday_is_tiring():
    rng = np.random.default_rng(0)
    a, b = pairs(rng, 30, 12_000)
    day, last, lead = np.arange(12_000) // 2, np.full(30, -9), np.zeros(12_000)
    for first in range(0, 12_000, 2):
        today = slice(first, first + 2)
        tired = (last == day[first] - 1).astype(float)
        lead[today] = tired[b[today]] - tired[a[today]]
        last[a[today]] = last[b[today]] = day[first]
    games = fb.Games(a, b, rng.random(12_000) < expit(lead), time=day)
    assert late_loss(fb.Kalman(), games) < np.log(2) - 0.01


@pytest.mark.parametrize("rare_contexts", [0, 500])
def test_learns_a_specialist_however_many_contexts_there_are(rare_contexts):
    context = ["clay", "grass"] * 40 + [f"venue {n}" for n in range(rare_contexts)]
    result = [1, 0] * 40 + [0.5] * rare_contexts
    model = fb.Kalman().fit(
        fb.Games(["A"] * len(result), ["B"] * len(result), result, context=context)
    )
    clay, grass, ice = model.predict(
        fb.Games(["A"] * 3, ["B"] * 3, context=["clay", "grass", "ice"])
    )
    assert clay > 0.8 > 0.6 > ice > 0.4 > 0.2 > grass
    assert model.learned.by_competitor["belief"].shape[1] <= 77


def test_home_advantage_drifts():
    rng = np.random.default_rng(0)
    won = rng.random(20_000) < expit(np.repeat([0.8, 0.2], 10_000))
    games = fb.Games(*pairs(rng, 20, 20_000), won, home=1)
    model = fb.Kalman(home_deviation=0).fit(games[:10_000])
    assert model.home_advantage_ == pytest.approx(0.8, abs=0.2)
    assert model.update(games[10_000:]).home_advantage_ == pytest.approx(0.2, abs=0.15)


def test_news_reaches_a_past_opponent():
    games = fb.Games(["A"] * 4, ["B", "C", "C", "C"], [0.5, 1, 1, 1], time=1)
    skills = [
        dict(zip(model.fit(games).competitors_, model.skill_, strict=True))["B"]
        for model in (fb.Kalman(spillover=0), fb.Kalman())
    ]
    assert skills[1] > skills[0] + 0.03


def test_beats_fivethirtyeight_untuned(data):
    games = fb.read(data / "nfl/nfl_games.csv", extra=["elo_prob1"])
    later = games.season >= 2001
    published = fb.score(games[later], games.extra["elo_prob1"][later].astype(float))
    assert fb.score(games[later], fb.walk_forward(fb.Kalman(), games)[later]) < published
