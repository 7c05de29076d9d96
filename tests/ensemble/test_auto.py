import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import formbook as fb
from formbook.validation.metrics import METRICS
from tests.ensemble.changes import rebuilt, reversed_from, some_rows
from tests.leagues import swapped

pytestmark = pytest.mark.filterwarnings("ignore:the competitors form")


@pytest.fixture(scope="module")
def auto(league):
    return fb.Auto().fit(league)


def families(games):
    return [member.split("(")[0] for member in fb.Auto().fit(games).report().members]


def test_families_follow_the_games(league):
    assert families(league) == ["Kalman", "Massey", "BradleyTerry"]
    goals = rebuilt(league, score_a=league.score_a // 10, score_b=league.score_b // 10)
    assert families(goals) == ["Kalman", "Massey", "Poisson"]
    results = fb.Games(league.a, league.b, league.result)
    assert families(results) == ["Kalman", "BradleyTerry", "Ferreira"]


def test_it_beats_its_own_defaults_where_they_do_not_suit():
    games = fb.simulate_league(30, 5000, drift=2, mismatch=1, seed=0)
    fold = fb.Fold(games[:4000], games[4000:], walk=True)
    assert fb.evaluate(fb.Auto(), fold).score < fb.evaluate(fb.Kalman(), fold).score - 0.002


@pytest.mark.parametrize("metric", METRICS)
def test_every_metric(league, metric):
    folds = fb.Fold(league[:400], league[400:])
    score, plain = (fb.evaluate(m, folds, metric).score for m in (fb.Auto(metric), fb.Kalman()))
    assert score == pytest.approx(plain, rel=0.2)


def test_few_games_get_the_defaults(league):
    auto = fb.Auto().fit(league[:100])
    assert repr(auto.members_[0]) == "Kalman()"
    assert_allclose(auto.weights_, [0.6, 0.2, 0.2])
    assert "these are the defaults" in auto.explain()
    assert 0.5 < fb.Auto().fit(fb.Games(["A"], ["B"], [1])).predict(fb.Games(["A"], ["B"])) < 0.8


def test_it_explains_itself(auto):
    lines = auto.explain().splitlines()
    assert lines[0].startswith("600 games, with times, seasons, margins, draws")
    assert lines[1] == "Kalman follows skill and form from game to game."
    assert auto.report().summary in auto.explain()
    assert lines[-1] == f"Ratings are those of {type(auto.rated_by_).__name__}."
    assert auto.ratings(min_games=50).equals(auto.rated_by_.ratings(min_games=50))


def test_sides_and_names_do_not_reach_the_choice(league, auto):
    other = swapped(league, some_rows(league))
    other = rebuilt(other, a=[f"t{99 - n}" for n in other.a], b=[f"t{99 - n}" for n in other.b])
    chosen = fb.Auto().fit(other, n_threads=2)
    assert [m.settings() for m in chosen.members_] == [m.settings() for m in auto.members_]
    expected = np.where(some_rows(league), 1 - auto.predict(league), auto.predict(league))
    assert_allclose(chosen.predict(other), expected, atol=1e-7)


@pytest.mark.parametrize("model", [fb.Auto(), fb.Blend(weights="learn")], ids=repr)
@pytest.mark.parametrize("start", [None, 50])
def test_coin_flips_listed_winner_first_teach_nothing(model, start, coin_flips):
    chances = fb.walk_forward(model, coin_flips, start)[1500:]
    assert np.log(2) - 0.003 < fb.score(coin_flips[1500:], chances) < 0.70


@pytest.mark.parametrize("start", [None, 25])
def test_a_walk_has_no_hindsight(league, start):
    chances = fb.walk_forward(fb.Auto(), league, start)
    other = fb.walk_forward(fb.Auto(), reversed_from(league, 40), start)
    assert_array_equal(other[:400], chances[:400])
    assert_array_equal(fb.walk_forward(fb.Auto(), league[:400], start), chances[:400])


def test_a_walk_chooses_once_on_the_games_before_its_start(league, monkeypatch):
    seen, choose = [], fb.Auto._choose

    def spy(self, rehearsal, n_threads):
        seen.append(len(rehearsal.history))
        return choose(self, rehearsal, n_threads)

    monkeypatch.setattr(fb.Auto, "_choose", spy)
    fb.walk_forward(fb.Auto(), league, start=21)
    assert seen == [200]


def test_margins_may_stop_being_given(league):
    margin = np.where(league.time <= 45, league.margin, np.nan)
    games = fb.Games(league.a, league.b, league.result, margin=margin, time=league.time)
    assert np.isfinite(fb.walk_forward(fb.Auto(), games, start=41)[400:]).all()
    auto = fb.Auto().fit(games[:100]).update(games[100:])
    assert [member.name for member in auto.members_] == ["kalman", "bradley-terry"]
    assert_allclose(auto.weights_, [0.8, 0.2])


def test_a_file_sorted_by_winner_does_not_mislead():
    games = fb.simulate_league(30, 3000, drift=0, draw_width=0, home_advantage=0, mismatch=1)
    winner, loser = np.where(games.result == 1, [games.a, games.b], [games.b, games.a])
    order = np.argsort(winner[:2000], kind="stable")
    train = fb.Games(winner[order], loser[order], np.ones(2000))
    fold = fb.Fold(train, fb.Games(winner[2000:], loser[2000:], np.ones(1000)))
    assert fb.evaluate(fb.Auto(), fold).score < fb.evaluate(fb.BradleyTerry(), fold).score + 0.01


def test_counts_given_as_weights_do_not_look_even():
    a, b = np.nonzero(~np.eye(16, dtype=bool))
    chance = 1 / (1 + np.exp((b - a) / 5))
    games = fb.Games(a, b, np.ones(len(a)), weight=(20 * chance).round())
    assert np.abs(fb.Auto().fit(games).predict(games) - chance).mean() < 0.04


def test_games_at_one_time(league):
    auto = fb.Auto().fit(rebuilt(league, time=np.zeros(len(league)), season=None))
    assert auto.report().how == "in 5 folds"


def test_a_margin_metric_needs_margins(league):
    with pytest.raises(fb.InputError, match="needs games with margins"):
        fb.Auto("margin_rmse").fit(fb.Games(league.a, league.b, league.result))


def test_a_bootstrap_keeps_the_unit_of_the_ratings(league, auto):
    table = fb.bootstrap(fb.Auto(), league, n=20)
    assert_allclose(table["rating"], auto.ratings()["rating"])
    assert (table["upper"] > table["lower"]).all()
