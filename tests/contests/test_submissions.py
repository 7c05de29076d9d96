import numpy as np
import pandas as pd
import polars as pl
import pytest

import formbook as fb
from formbook.contests import before_tournament, read_submission, tournament_games


def test_each_season_and_competition_gets_a_fit_of_its_own(sample, games, results):
    entry = read_submission(sample).fill(fb.Massey(), games)
    for rows, season, women in [(0, 2023, False), (10, 2023, True), (20, 2024, False)]:
        known = results.filter(pl.col("Season") <= season, (pl.col("WTeamID") > 3000) == women)
        expected = fb.Massey().fit(known).predict(entry.fixtures[rows : rows + 10])
        np.testing.assert_allclose(entry.forecasts[rows : rows + 10], expected, atol=1e-9)
    assert entry.forecasts[3] > 0.7


@pytest.mark.parametrize("model", [fb.BradleyTerry(), fb.Elo(), fb.Kalman()], ids=repr)
def test_filling_never_sees_the_tournament(model, sample, games, results):
    blank = read_submission(sample)
    np.testing.assert_array_equal(
        blank.fill(model, games).forecasts, blank.fill(model, results).forecasts
    )


def test_a_competition_without_results_is_refused(sample, results):
    with pytest.raises(fb.InputError, match=r"teams 3101, .* no games before the 2023"):
        read_submission(sample).fill(fb.Massey(), results.filter(pl.col("WTeamID") < 3000))


def test_stale_results_are_reported(results):
    with pytest.warns(fb.FormbookWarning, match="no games in 2026; their latest are from 2024"):
        read_submission({"ID": ["2026_1101_1102"], "Pred": [0.5]}).fill(fb.Massey(), results)


def test_games_on_another_calendar_are_refused():
    with pytest.raises(fb.InputError, match="Season and DayNum"):
        before_tournament(fb.Games([1], [2], [1], season=2024, time=[20]), 2024)


def test_writing_keeps_the_header_the_order_and_every_digit(save, tmp_path):
    blank = read_submission(save("in.csv", "Id,Pred\n2017_1116_1124,0.5\n2017_1112_1116,\n"))
    blank.with_forecasts([1 / 3, 0.75]).write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == (
        "Id,Pred\n2017_1116_1124,0.3333333333333333\n2017_1112_1116,0.75\n"
    )
    with pytest.raises(fb.InputError, match="row 1, column 'Pred'"):
        blank.write(tmp_path / "out.csv")
    assert read_submission(tmp_path / "out.csv").forecasts.tolist() == [1 / 3, 0.75]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_a_spreadsheet_saved(save, encoding):
    entry = read_submission(save("in.csv", "pred;id\r\n0,25; 2024_1101_1102\r\n;\r\n", encoding))
    assert (entry.ids.tolist(), entry.forecasts.tolist()) == ([[2024, 1101, 1102]], [0.25])


def test_a_frame(sample):
    assert len(read_submission(pd.read_csv(sample))) == 40


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ID,Pred\n2024_1101,0.5", "line 2, column 'ID': '2024_1101' is not a season and two"),
        ("ID,Pred\n2024_1_1,0.5", "is not a season and two teams"),
        ("ID,Pred\n2024_1_2,0.5\n2024_2_1,0.5", "line 3, column 'ID': '2024_2_1' repeats"),
        ("ID,Pred\n2024_1_2,55", "line 2, column 'Pred': '55' is not a chance"),
        ("ID,Pred\n2024_1_2,high", "line 2, column 'Pred': 'high' is not a number"),
        ("ID,Pred\n,0.5", "line 2, column 'ID': the cell is empty"),
        ("ID,Chance\n2024_1_2,0.5", "need a column 'Pred'"),
        ("ID,Pred\n", "have no rows"),
    ],
)
def test_a_wrong_file_is_refused(save, text, message):
    with pytest.raises(fb.InputError, match=message):
        read_submission(save("in.csv", text))


def test_the_score_leaves_out_play_ins_and_regular_seasons(games, seeds):
    ids = ["2024_1104_1105", "2024_1102_1103", "2024_1101_1105", "2024_1101_1103"]
    entry = read_submission({"ID": ids, "Pred": [1.0, 0.6, 0.9, 0.7]})
    assert entry.score(games, seeds) == pytest.approx(-np.log([0.4, 0.9, 0.7]).mean())
    assert entry.score(games, seeds, "brier") == pytest.approx((0.36 + 0.01 + 0.09) / 3)


def test_a_game_that_cannot_be_scored_is_never_skipped(games, results, seeds, sample):
    with pytest.raises(fb.InputError, match="no forecast for '2024_1103_1102'"):
        read_submission({"ID": ["2024_1101_1105"], "Pred": [0.5]}).score(games, seeds)
    with pytest.raises(fb.InputError, match="team 1105 played in the 2024 tournament"):
        read_submission(sample).score(games, pl.read_csv(seeds).head(4))
    with pytest.raises(fb.InputError, match="no tournament games to score from 2023, 2024"):
        read_submission(sample).score(results, seeds)


def test_the_2017_contest(data):
    folder = data / "ncaa_men"
    seeds = folder / "MNCAATourneySeeds.csv"
    regular = fb.read(folder / "MRegularSeasonCompactResults.csv")
    played = fb.read(folder / "MNCAATourneyCompactResults.csv")
    scored = tournament_games(played, seeds).season
    assert ((scored >= 2003) & (scored <= 2021)).sum() == 1133

    blank = read_submission(folder / "SampleSubmission2017.csv")
    assert blank.score(played, seeds) == pytest.approx(np.log(2))
    entry = blank.fill(fb.Massey(), regular[regular.season == 2017])
    assert entry.score(played, seeds) == pytest.approx(0.482, abs=0.01)
