import numpy as np
import pytest

import formbook as fb
from formbook.contests import log_loss, pick_entry, simulate_leaderboard


def test_one_lucky_row_decides_the_board_that_it_falls_on():
    steady, lucky = [0.6] * 10, [0.99] + [0.59] * 9
    table = simulate_leaderboard(np.ones(10), {"steady": steady, "lucky": lucky}, n=2000)
    assert table["entry"].to_list() == ["lucky", "steady"]
    assert table["leads_public"].to_list() == pytest.approx([0.2, 0.8], abs=0.03)
    assert table["leads_private"].to_list() == pytest.approx([0.8, 0.2], abs=0.03)
    assert table["mean_move"].to_list() == [1, 1]
    assert table.select("public_lower", "public_upper").row(0) == (1, 2)


@pytest.mark.parametrize("metric", ["log_loss", "brier"])
def test_games_are_scored_as_elsewhere_and_twins_share_a_rank(metric):
    games = fb.simulate_league(seed=0)
    forecasts = fb.walk_forward(fb.Elo(), games)
    entries = {"coin": np.full(len(games), 0.5), "elo": forecasts, "twin": forecasts}
    table = simulate_leaderboard(games, entries, metric=metric, n=20)
    assert table["score"][0] == pytest.approx(fb.score(games, forecasts, metric))
    assert table["rank"].to_list() == table["private_upper"].to_list() == [1, 1, 3]


def test_any_number_of_classes():
    labels, chances = list("abcd") * 5, np.random.default_rng(0).dirichlet(np.ones(4), 20)
    table = simulate_leaderboard(labels, {"entry": chances}, n=5)
    assert table["score"][0] == pytest.approx(log_loss(labels, chances))


def test_the_pick_weighs_each_score_by_its_rows():
    scores = {"sound": (0.50, 0.52), "lucky": (0.52, 0.48), "poor": (0.60, 0.62)}
    pick = pick_entry(scores, cv_rows=900, board_rows=100)
    assert pick.best == "sound"
    assert pick.table["weighted"].to_list() == pytest.approx([0.502, 0.516, 0.602])
    assert pick.correlation == pytest.approx(0.8910421)
    assert pick_entry(scores, cv_rows=100, board_rows=900).best == "lucky"
    assert pick_entry(scores, cv_rows=1, board_rows=1, higher_is_better=True).best == "poor"


def test_two_entries_have_no_correlation():
    assert pick_entry({"a": (1, 2), "b": (2, 3)}, cv_rows=1, board_rows=1).correlation is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simulate_leaderboard([1, 0], {"a": [0.5]}), "'a': there are 1 forecasts and 2"),
        (lambda: simulate_leaderboard([1, 0], {"a": [0.5, np.nan]}), "'a': row 1"),
        (lambda: simulate_leaderboard([1, 0], {"a": [0.5, 0.5]}), "leaves a board empty"),
        (lambda: simulate_leaderboard([1, 0], {"a": [1, 1]}, metric="auc"), "unknown metric"),
        (lambda: simulate_leaderboard([1, 0], [[0.5, 0.5]]), "a name for each entry"),
        (lambda: pick_entry({"a": (1, np.nan)}, cv_rows=1, board_rows=1), "two finite numbers"),
        (lambda: pick_entry({"a": (1, 1)}, cv_rows=1, board_rows=0.2), "board_rows must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(fb.InputError, match=message):
        call()
