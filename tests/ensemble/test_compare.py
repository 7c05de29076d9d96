import numpy as np
import pytest

import formbook as fb
from formbook.validation.metrics import METRICS
from tests.ensemble.changes import some_rows
from tests.leagues import swapped


def rows(table):
    return {row["model"]: row for row in table.to_dicts()}


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("walk", [False, True])
def test_scores_are_those_of_evaluate(league, metric, walk):
    folds = fb.rolling_folds(league, 2, walk=walk)
    table = fb.compare([fb.Massey(ridge=1), fb.Kalman()], folds, metric)
    assert rows(table)["kalman"]["score"] == pytest.approx(
        fb.evaluate(fb.Kalman(), folds, metric).score
    )
    assert table["score"].is_sorted(descending=metric == "accuracy")
    assert table["difference"][0] == table["std_error"][0] == 0
    assert rows(table)["coin"]["std_error"] > 0


@pytest.mark.parametrize("metric", ["brier", "rmse"])
def test_the_error_is_that_of_paired_games(metric):
    league = fb.simulate_league(20, 600, home_advantage=0.5, seed=3)
    fold = fb.Fold(league[:400], league[400:])
    squares = (fb.Massey(ridge=1).fit(fold.train).predict(fold.test) - fold.test.result) ** 2
    coin = (0.5 - fold.test.result) ** 2
    if metric == "rmse":
        squares, coin = (each / (2 * np.sqrt(each.mean())) for each in (squares, coin))
    table = fb.compare({"mine": fb.Massey(ridge=1)}, fold, metric)
    assert table["model"][0] == "mine"
    expected = (coin - squares).std(ddof=1) / np.sqrt(200)
    assert rows(table)["coin"]["std_error"] == pytest.approx(expected)


def test_baselines_by_hand():
    train = fb.Games(list("AAAB"), list("BBCC"), [1, 1, 1, 0], home=1)
    found = rows(fb.compare([fb.Elo()], fb.Fold(train, fb.Games(["B"], ["A"], [0], home=-1))))
    assert found["coin"]["score"] == pytest.approx(np.log(2))
    assert found["base rate"]["score"] == pytest.approx(-np.log(4 / 6))
    assert found["win share"]["score"] == pytest.approx(-np.log(16 / 17))


def test_baselines_learn_nothing_from_the_winner_being_first(coin_flips):
    found = rows(fb.compare([fb.Elo()], fb.rolling_folds(coin_flips, walk=True)))
    assert found["base rate"]["score"] == pytest.approx(np.log(2))
    assert found["coin"]["difference"] < 0.001


def test_sides_do_not_matter(league):
    tables = [
        fb.compare([fb.Elo()], fb.kfold(games), "rps")
        for games in (league, swapped(league, some_rows(league)))
    ]
    assert tables[0]["score"].to_list() == pytest.approx(tables[1]["score"].to_list())


def test_tuning_sees_training_games_only(league):
    train, test = league[:400], league[400:]
    turned = fb.Games(test.a, test.b, 1 - test.result, time=test.time)
    scores = [
        rows(fb.compare([fb.Elo(k=1)], fb.Fold(train, games), tune=tune))["elo"]["score"]
        for games in (test, turned)
        for tune in (False, True)
    ]
    assert scores[1] < scores[0] - 0.02
    assert scores[3] > scores[2] + 0.02


def test_bad_input(league):
    folds = fb.rolling_folds(league[:100])
    with pytest.raises(fb.InputError, match="name of a baseline"):
        fb.compare({"coin": fb.Elo()}, folds)
    with pytest.raises(fb.InputError, match="tuning needs 150 training games"):
        fb.compare([fb.Elo()], folds, tune=True)
    with pytest.raises(fb.InputError, match="try rolling_folds"):
        fb.compare([fb.Elo()], [league])
