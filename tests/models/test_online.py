"""What every online model does."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import formbook as fb
from tests.reference.online import histories

pytestmark = pytest.mark.filterwarnings("ignore:.*not in the training games")
LEAGUE = fb.simulate_league(25, 1500, n_periods=60)


@pytest.fixture(
    scope="module",
    params=[fb.Elo(margin_cap=9, season_regression=0.3), fb.Glicko2(), fb.TrueSkill(), fb.Kalman()],
    ids=lambda model: model.name,
)
def model(request):
    return request.param


def changed(games, **columns):
    given = {"a": games.a, "b": games.b, "covariates": games.covariates, **games.contents.columns}
    return fb.Games(**given | columns)


def by_name(table):
    return table.sort("competitor").drop("games", "last_played", "time", strict=False).to_numpy()


@settings(max_examples=15)
@given(histories(), st.floats(0, 1))
def test_update_equals_one_fit(model, games, share):
    cut = max(int(share * len(games)), 1)
    whole, pieces = model.clone().fit(games), model.clone().fit(games[:cut]).update(games[cut:])
    assert by_name(pieces.ratings()) == pytest.approx(by_name(whole.ratings()), abs=1e-10)
    fixtures = changed(games, time=games.time + 100)
    assert pieces.predict_proba(fixtures) == pytest.approx(whole.predict_proba(fixtures), abs=1e-12)


@pytest.mark.parametrize("seasons", [["a", "b", "c"], [1, 2, 3]])
def test_update_brings_new_seasons_contexts_and_competitors(model, seasons):
    third = np.arange(len(LEAGUE)) // 500
    games = fb.Games(
        LEAGUE.a + 10 * third,
        LEAGUE.b + 10 * third,
        LEAGUE.result,
        season=np.array(seasons)[third],
        context=np.array(["hard", "hard", "clay"])[third],
    )
    pieces = model.clone().fit(games[:500]).update(games[500:900]).update(games[900:])
    assert pieces.predict(games) == pytest.approx(
        model.clone().fit(games).predict(games), abs=1e-12
    )


def test_update_refuses_older_games(model):
    fitted = model.clone().fit(LEAGUE[:1000])
    before = fitted.skill_
    with pytest.raises(fb.InputError, match=r"row 1, column 'time': 1\.0 is before .* at 40\.0"):
        fitted.update(LEAGUE[[1200, 0]])
    assert fitted.skill_ is before


@settings(max_examples=10)
@given(histories())
def test_a_walk_is_a_fit_before_each_time(model, games):
    walked = fb.walk_forward(model, games)
    for time in np.unique(games.time)[1::7]:
        fitted = model.clone().fit(games[games.time < time])
        now = games.time == time
        assert fitted.predict_proba(games[now]) == pytest.approx(walked[now], abs=1e-12)


@settings(max_examples=15)
@given(histories())
def test_sides_are_symmetric(model, games):
    swap = np.arange(len(games)) % 3 == 0
    sign = np.where(swap, -1, 1)
    swapped = changed(
        games,
        a=np.where(swap, games.b, games.a),
        b=np.where(swap, games.a, games.b),
        result=np.where(swap, 1 - games.result, games.result),
        margin=sign * games.margin,
        home=sign * games.home,
        covariates={name: sign * column for name, column in games.covariates.items()},
    )
    plain, mirrored = fb.walk_forward(model, games), fb.walk_forward(model, swapped)
    assert np.where(swap[:, None], mirrored[:, ::-1], mirrored) == pytest.approx(plain, abs=1e-11)


def test_later_games_change_no_earlier_forecast(model):
    later = fb.Games(
        np.arange(900), np.arange(900) + 1, margin=500, time=1e6, context=np.arange(900)
    )
    forecasts = fb.walk_forward(model, fb.concat([LEAGUE, later]))
    assert np.array_equal(forecasts[: len(LEAGUE)], fb.walk_forward(model, LEAGUE))


def test_games_at_one_time_do_not_see_one_another(model):
    forecasts = fb.walk_forward(model, fb.Games(["A"] * 11, ["B"] * 11, 1, time=[1] + [2] * 10))
    assert forecasts[0].tolist() == [0.5, 0, 0.5]
    assert forecasts[1, 0] > 0.5
    assert (forecasts[1:] == forecasts[1]).all()


def test_the_unit_of_time_does_not_matter(model):
    expected = fb.walk_forward(model, LEAGUE)
    for time in (1.7e9 + 86_400 * LEAGUE.time, np.datetime64("2020") + LEAGUE.time.astype("m8[D]")):
        assert fb.walk_forward(model, changed(LEAGUE, time=time)) == pytest.approx(
            expected, abs=1e-11
        )


def test_fixtures_without_a_later_time_are_played_now(model):
    fitted = model.clone().fit(LEAGUE)
    now = fitted.predict_proba(fb.Games(LEAGUE.a, LEAGUE.b, home=1))
    assert np.array_equal(fitted.predict_proba(LEAGUE), now)


@pytest.mark.parametrize("model_class", [fb.Glicko2, fb.Kalman])
def test_distant_fixtures_are_less_certain(model_class):
    model = model_class().fit(LEAGUE)
    best, *_, worst = model.ratings()["competitor"]
    now, later = model.predict(fb.Games([best] * 2, [worst] * 2, time=[60, 2000]))
    assert 0.5 < later < now - 0.01


@pytest.mark.parametrize("time", [30, 500])
def test_a_forecast_does_not_depend_on_the_other_fixtures(model, time):
    games = fb.simulate_league(300, 3000, n_periods=60)
    context = np.arange(len(games)) % 2
    fitted = model.clone().fit(changed(games, context=context, season=games.time // 25))
    fixtures = changed(games, a=games.a + 1000 * (games.a < 9), time=time, context=1, season=3)
    together = fitted.predict_proba(fixtures)
    for size in (1, 7, 100):
        assert np.array_equal(fitted.predict_proba(fixtures[-size:]), together[-size:])
    newcomer = np.flatnonzero(games.a < 9)[:1]
    assert np.array_equal(fitted.predict_proba(fixtures[newcomer]), together[newcomer])
    for other in ({"time": 900}, {"context": 0}, {"season": 2}):
        odd = changed(fixtures[:1], **other)
        mixed = fitted.predict_proba(fb.concat([fixtures, odd]))
        assert np.array_equal(mixed, np.vstack([together, fitted.predict_proba(odd)]))


def test_where_a_walk_starts_or_ends_changes_no_bit(model):
    whole = fb.walk_forward(model, LEAGUE)
    for time in (2, 13, 38):
        earlier = LEAGUE.time < time
        assert np.array_equal(fb.walk_forward(model, LEAGUE[earlier]), whole[earlier])
        assert np.array_equal(fb.walk_forward(model, LEAGUE, time)[~earlier], whole[~earlier])


def test_draws_leave_equal_ratings(model):
    fitted = model.clone().fit(fb.Games(["A", "B"], ["B", "C"], [0.5, 0.5]))
    assert fitted.skill_.tolist() == [0, 0, 0]


def test_learns_the_home_advantage_and_the_draw_rate(model):
    games = fb.simulate_league(30, 8000, n_periods=800, home_advantage=0.5, draw_width=0.6)
    forecasts, later = fb.walk_forward(model, games)[4000:], games[4000:]
    shares = [np.mean(later.result == outcome) for outcome in (1, 0.5, 0)]
    assert forecasts.mean(axis=0) == pytest.approx(shares, abs=0.02)
    assert model.clone().fit(changed(games, home=0)).home_advantage_ == 0


def test_history_is_the_table_after_each_time(model):
    fitted = model.clone().fit(LEAGUE)
    history = fitted.history()
    for time in (1, 31, 60):
        rows, table = history.filter(time=time), fitted.ratings(at=time)
        played = table if time == 60 else table.filter(last_played=time)
        assert by_name(rows) == pytest.approx(by_name(played.select(rows.drop("time").columns)))
    assert history["time"].is_sorted()


@pytest.mark.parametrize("league", [LEAGUE, fb.simulate_league(600, 300, n_periods=60)])
def test_history_can_be_thinned(model, league):
    fitted = model.clone().fit(league)
    full, thin = fitted.history(), fitted.history(every=20)
    latest = full.with_columns(span=(full["time"] - 1) // 20).unique(
        ["competitor", "span"], keep="last"
    )
    assert thin.rows() == latest.drop("span").sort("time", "competitor").rows()


@pytest.mark.parametrize("metric", ["log_loss", "log_loss_3way", "period_rmse"])
def test_lanes_agree_with_double_precision(model, metric):
    league = fb.simulate_league(100, 20_000, n_periods=400)
    row = np.arange(len(league))
    margin = np.where(row % 5 == 0, np.nan, league.margin)
    games = changed(
        league, margin=margin, time=1.7e9 + league.time, context=row % 3, season=row // 4000
    )
    folds = fb.rolling_folds(games, n=1, walk=True)
    trials = fb.tune(model, folds, metric, budget=32).trials
    for trial in trials.rows(named=True)[1::6]:
        chosen = {name: trial[name] for name in trial if name in model.parameters()}
        exact = fb.evaluate(model.clone(**chosen), folds, metric).score
        assert trial["score"] == pytest.approx(exact, abs=1e-5)


def test_extreme_weights_give_finite_forecasts(model):
    weight = np.random.default_rng(0).choice([1e-200, 1, 1e4], len(LEAGUE))
    forecasts = fb.walk_forward(model, changed(LEAGUE, weight=weight))
    assert forecasts.sum(axis=1) == pytest.approx(1)
