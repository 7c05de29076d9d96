"""Folds, evaluation and walks."""

import datetime as dt

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import formbook as fb
from formbook.catalogue import MODELS
from formbook.models.compiled import CompiledModel
from tests.leagues import changed, football, written

pytestmark = pytest.mark.filterwarnings("ignore:the competitors form")

GAMES = football()
SHUFFLED = GAMES[np.random.default_rng(0).permutation(len(GAMES))]


@pytest.mark.parametrize("games", [GAMES, SHUFFLED], ids=["in order", "shuffled"])
def test_rolling_folds_end_at_the_last_result(games):
    fixtures = changed(games[:5], time=99, result=None, margin=None, score_a=None, score_b=None)
    folds = fb.rolling_folds(fb.concat([fixtures, games]), n=3, horizon=5)
    assert [(fold.test.time.min(), fold.test.time.max()) for fold in folds] == [
        (25, 29),
        (30, 34),
        (35, 39),
    ]
    assert [len(fold.train) for fold in folds] == [
        (games.time < start).sum() for start in (25, 30, 35)
    ]


def test_default_spans_share_the_latest_third_and_never_split_a_time():
    folds = fb.rolling_folds(GAMES, 4)
    assert sum(len(fold.test) for fold in folds) == pytest.approx(len(GAMES) / 3, abs=15)
    assert all(fold.train.time.max() < fold.test.time.min() for fold in folds)


def test_a_horizon_may_be_a_timedelta():
    dated = changed(GAMES, time=np.datetime64("2020-01-01") + GAMES.time.astype(int))
    assert len(fb.rolling_folds(dated, 1, dt.timedelta(weeks=1))[0].test) == (GAMES.time > 32).sum()


def test_kfold_tests_each_game_once():
    games = changed(GAMES, extra={"row": np.arange(len(GAMES))})
    folds = fb.kfold(games, 3, seed=1)
    assert sorted(np.concatenate([fold.test.extra["row"] for fold in folds])) == list(
        range(len(games))
    )
    assert all(
        len({*fold.train.extra["row"], *fold.test.extra["row"]})
        == len(fold.train) + len(fold.test)
        == len(games)
        for fold in folds
    )
    assert not np.array_equal(
        folds[0].test.extra["row"], fb.kfold(games, 3, seed=2)[0].test.extra["row"]
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fb.rolling_folds(GAMES, 9, 5), "no games to train on"),
        (lambda: fb.rolling_folds(GAMES, 3, 0.25), "has no games in its span"),
        (lambda: fb.rolling_folds(GAMES, 3, -1), "positive length"),
        (lambda: fb.rolling_folds(changed(GAMES, time=1)), "or kfold"),
        (lambda: fb.kfold(GAMES[:3]), "at least 5 results"),
        (lambda: fb.Fold(GAMES, GAMES, every=3), "needs walk=True"),
        (lambda: fb.evaluate(fb.Elo(), []), "one or more of Fold"),
        (lambda: fb.evaluate(fb.Elo, fb.kfold(GAMES)), "expected a model"),
        (lambda: fb.evaluate(fb.Elo(), fb.kfold(GAMES), "margin_mae"), "forecasts margins"),
        (lambda: fb.walk_forward(fb.Elo(), GAMES, start="2020-01-01"), "must be a number"),
    ],
)
def test_what_cannot_be_done_is_explained(make, message):
    with pytest.raises(fb.InputError, match=message):
        make()


def test_folds_may_come_from_different_data_sets():
    folds = [fb.rolling_folds(GAMES, 1, 5)[0], fb.Fold(written("A>B, B>C"), written("A>C, A>Z"))]
    found = fb.evaluate(fb.BradleyTerry(), folds)
    assert_allclose(found.scores, [fb.evaluate(fb.BradleyTerry(), fold).score for fold in folds])
    assert found.score == found.scores.mean()
    assert found.unseen == [0, 1]


@pytest.mark.parametrize("name", [n for n, m in MODELS.items() if issubclass(m, CompiledModel)])
def test_games_at_one_time_do_not_see_one_another(name):
    games = written(", ".join(["A>B @1"] + ["A>B @2"] * 10), score_a=2, score_b=1)
    chances = fb.walk_forward(MODELS[name](), games)
    assert chances[0, 0] == chances[0, 2]
    assert (chances[1:] == chances[1]).all()
    assert chances[1, 0] > chances[1, 2]


def test_a_walk_keeps_row_order_and_forecasts_fixtures():
    played = np.arange(len(SHUFFLED)) % 7 > 0
    games = changed(SHUFFLED, result=np.where(played, SHUFFLED.result, np.nan))
    chances = fb.walk_forward(fb.BradleyTerry(), games, start=20)
    assert_array_equal(np.isnan(chances).all(axis=1), games.time < 20)
    for time in (20, 33):
        model = fb.BradleyTerry().fit(games[games.time < time])
        assert_allclose(
            chances[games.time == time], model.predict_proba(games[games.time == time]), atol=1e-8
        )


def test_every_refits_less_often_and_a_fold_scores_the_walk():
    chances = fb.walk_forward(fb.Massey(), SHUFFLED, start=20, every=8)
    span = (SHUFFLED.time >= 28) & (SHUFFLED.time < 36)
    model = fb.Massey().fit(SHUFFLED[SHUFFLED.time < 28])
    assert_allclose(chances[span], model.predict_proba(SHUFFLED[span]), atol=1e-8)
    later = SHUFFLED.time >= 20
    fold = fb.Fold(SHUFFLED[~later], SHUFFLED[later], walk=True, every=8)
    assert fb.evaluate(model, fold).score == pytest.approx(
        fb.score(SHUFFLED[later], chances[later])
    )


def test_without_times_each_row_sees_the_rows_before_it():
    games = changed(GAMES[:120], time=None)
    chances = fb.walk_forward(fb.BradleyTerry(half_life=30), games, start=40)
    expected = fb.BradleyTerry(half_life=30).fit(games[:119]).predict_proba(games[119:])
    assert_allclose(chances[119:], expected, atol=1e-8)
