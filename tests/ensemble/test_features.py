import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import formbook as fb
from formbook.ensemble.records import Records
from formbook.ensemble.refits import lagged, thrifty_forecasts
from tests.ensemble.changes import rebuilt, reversed_from, some_rows
from tests.leagues import changed, swapped

MODELS = [fb.Kalman(), fb.Glicko2(), fb.Elo(), fb.Massey(ridge=1), fb.BradleyTerry()]


@pytest.fixture(scope="module")
def table(league):
    return fb.features(league, MODELS, last=2)


def test_a_small_case_by_hand():
    games = fb.Games(
        list("ABAA"), list("BCCB"), margin=[3, 1, 0, np.nan], time=[1, 2, 4, 9], home=[1, 0, -1, 1]
    )
    row = fb.features(games, last=3).row(3, named=True)
    kept = 0.5**0.2
    expected = {
        **{"home": 1, "head_to_head": 1, "meetings": 1, "a_games": 2, "a_rest": 5, "b_rest": 7},
        **{"a_share": 2.5 / 4, "b_share": 0.5, "a_margin_form": 3 * kept * (1 - kept)},
        **{"a_last1_result": 0.5, "a_last1_home": -1, "a_last1_opponent": 1 / 3},
        **{"b_last2_margin": -3, "b_last2_age": 8, "b_last3_result": 0.5, "b_last3_age": 0},
        "b_form": 0.5 + (1 - kept) * (0.5 - 0.5 * kept),
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)


def plain_rpi(games, team):
    results = [
        entry
        for a, b, result in zip(games.a, games.b, games.result, strict=True)
        for entry in ((a, b, result), (b, a, 1 - result))
    ]

    def mean(values):
        return np.mean(values) if values else 0.5

    def share(team, without=None):
        return mean([score for own, other, score in results if own == team and other != without])

    def opponents(team):
        return mean([share(other, team) for own, other, _ in results if own == team])

    theirs = mean([opponents(other) for own, other, _ in results if own == team])
    return 0.25 * share(team) + 0.5 * opponents(team) + 0.25 * theirs


@pytest.mark.parametrize("row", [0, 15, 190, 215, 590])
def test_rpi_is_that_of_the_season_so_far(league, table, row):
    earlier = league[(league.time < league.time[row]) & (league.season == league.season[row])]
    assert table["a_rpi"][row] == pytest.approx(plain_rpi(earlier, league.a[row]))
    assert table["b_rpi"][row] == pytest.approx(plain_rpi(earlier, league.b[row]))


def test_context_share_counts_games_in_the_same_context(league, table):
    alike = league[(league.time < league.time[-1]) & (league.context == league.context[-1])]
    scores = [*alike.result[alike.a == league.a[-1]], *1 - alike.result[alike.b == league.a[-1]]]
    assert table["a_context_share"][-1] == (sum(scores) + 1) / (len(scores) + 2)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_forecasts_are_those_of_a_walk(league, table, model):
    chances, name = fb.walk_forward(model, league), model.name.replace("-", "_")
    expected = 1 / (1 + np.exp(-table[f"{name}_log_odds"].to_numpy()))
    assert_allclose(expected, chances[:, 0] + chances[:, 1] / 2, atol=1e-5)
    assert_allclose(table[f"{name}_draw"], chances[:, 1], atol=1e-5)


@pytest.mark.parametrize("model", [fb.Elo(), fb.Massey(ridge=1)], ids=repr)
def test_skills_are_those_of_a_fit_to_earlier_games(league, table, model):
    model = model.clone().fit(league[league.time < league.time[-1]])
    skill = dict(zip(model.competitors_, model.skill_, strict=True))
    assert table[f"b_{model.name}_skill"][-1] == pytest.approx(skill[league.b[-1]])


def test_a_newcomer_has_the_prior(table):
    assert table["a_glicko2_skill"][0] == 0
    assert table["a_glicko2_deviation"][0] == pytest.approx(350 / 173.7178, rel=1e-3)
    assert np.isfinite(table.to_numpy()).all()


def test_later_results_and_later_games_change_nothing(league, table):
    early = league.time <= 30
    assert fb.features(reversed_from(league, 30), MODELS, last=2)[:300].equals(table[:300])
    assert fb.features(league[early], MODELS, last=2).equals(table[:300])


def test_fixtures_get_the_rows_that_they_would_have_had(league, table):
    unknown = np.where(league.time == 60, np.nan, 0)
    games = rebuilt(league, score_a=league.score_a + unknown, score_b=league.score_b + unknown)
    assert fb.features(games, MODELS, last=2).equals(table)


def test_swapping_sides_mirrors_a_row(league, table):
    rows = some_rows(league)
    other = fb.features(swapped(league, rows), MODELS, last=2)
    for name in table.columns:
        mirror = {"a_": "b_", "b_": "a_"}.get(name[:2], name[:2]) + name[2:]
        sign = 1 if mirror != name or name.endswith(("draw", "meetings")) else -1
        expected = np.where(rows, sign * table[mirror], table[name])
        assert_allclose(other[name], expected, atol=1e-6, err_msg=name)


def test_rows_keep_their_order(league, table):
    order = np.argsort(-league.time, kind="stable")
    assert fb.features(league[order], MODELS, last=2).equals(table[order])


def test_threads_change_no_bit():
    games = fb.simulate_league(300, 160_000)
    games = fb.Games(
        games.a,
        games.b,
        games.result,
        time=games.time,
        season=games.time // 40,
        context=games.time % 3,
    )
    assert fb.features(games, n_threads=1).equals(fb.features(games, n_threads=2))


def test_kept_records_describe_fixtures_as_a_walk_does(league):
    history, last = league[league.time < 60], league[league.time == 60]
    fixtures = rebuilt(last, a=np.append(last.a[1:], 99), b=np.roll(last.b, -1), context="ice")
    records = Records(history)
    for games in (last, fixtures):
        now, then = (
            records.columns(games, known, records.careers(games, known), 3).named()
            for known in (None, np.full(len(games), len(history), np.int32))
        )
        assert list(now) == list(then)
        assert_array_equal(list(now.values()), list(then.values()))


def test_every_spaces_the_refits(league):
    found = fb.features(league, fb.Massey(ridge=1), every=10)["massey_draw"]
    assert_allclose(found, fb.walk_forward(fb.Massey(ridge=1), league, every=10)[:, 1], atol=1e-6)


def test_thrifty_forecasts_stop_where_the_margins_do(league):
    whole = fb.Games(league.a, league.b, league.result, margin=league.margin, time=league.time)
    games = changed(whole, margin=np.where(league.time == 50, np.nan, league.margin))[::-1]
    model = fb.Massey(ridge=1)
    found = thrifty_forecasts(model, games, games.time > 40, None, 0, None)[::-1]
    assert_allclose(found[:100, :3], fb.walk_forward(model, whole, 41)[400:500], atol=1e-6)
    assert np.isnan(found[100:]).all()


def test_refits_cost_a_fixed_multiple_of_one_fit():
    held = lagged(np.arange(1_000_000), 1 / 256)
    assert np.unique(held).sum() < 258 * 1_000_000
    assert_array_equal(held[:256], np.arange(256))


def test_pandas_comes_back_and_twins_are_numbered():
    frame = pd.DataFrame({"winner": ["A", "B", "A"], "loser": ["B", "C", "C"]})
    found = fb.features(frame, [fb.Elo(), fb.Elo(k=10)])
    assert found.loc[2, "a_elo_skill"] == pytest.approx(3.2 * found.loc[2, "a_elo_2_skill"])
    assert "a_rest" not in found


def test_bad_input(league):
    with pytest.raises(fb.InputError, match="last must be a whole number"):
        fb.features(league, last=-1)
    with pytest.raises(fb.InputError, match="expected a model"):
        fb.features(league, [fb.Elo])
    with pytest.raises(fb.InputError, match="features need results"):
        fb.features(fb.Games(["A"], ["B"]))
    with pytest.raises(fb.InputError, match="covariate 'a_form' has the name of a feature"):
        fb.features(rebuilt(league, covariates={"a_form": league.margin}))
