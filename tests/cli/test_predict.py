from pathlib import Path

import polars as pl
import pytest

import formbook as fb


@pytest.fixture
def fixtures(league):
    Path("next.csv").write_text("home_team,away_team\nT3,T1\nT1,T3\nT0,New\n")
    return fb.Games(["T3", "T1", "T0"], ["T1", "T3", "New"], home=1)


def test_forecasts_are_the_models_in_row_order(run, games, fixtures):
    outcome = run("predict next.csv --games league.csv --model massey -f json")
    model = fb.Massey().fit(games)
    assert outcome.column("a") == ["T3", "T1", "T0"]
    assert outcome.column("b") == ["T1", "T3", "New"]
    with pytest.warns(fb.FormbookWarning):
        expected = [
            model.predict(fixtures),
            *model.predict_proba(fixtures).T,
            model.predict_margin(fixtures),
        ]
    names = ("expected", "p_win", "p_draw", "p_loss", "expected_margin")
    assert [outcome.column(name) for name in names] == [column.tolist() for column in expected]
    assert outcome.err.count("warning: 1 competitor(s) were not in the training games") == 1


def test_a_saved_model_forecasts_the_same(run, fixtures):
    fresh = run("predict next.csv --games league.csv --save model.fbk -f csv")
    assert run("predict next.csv --load model.fbk -f csv").out == fresh.out


def test_one_file_may_hold_the_results_and_the_fixtures(run, league):
    league[:595].write_csv("played.csv")
    unplayed = league[595:].with_columns(home_score=None, away_score=None)
    unplayed.write_csv("unplayed.csv")
    pl.concat([league[:595], unplayed]).write_csv("season.csv")
    outcome = run("predict season.csv -f csv")
    assert outcome.column("time") == ["2020-10-07"] * 5
    assert outcome.out == run("predict unplayed.csv --games played.csv -f csv").out


@pytest.mark.parametrize(("file", "which"), [("league.csv", "every"), ("next.csv", "no")])
def test_it_needs_something_to_learn_from_and_to_forecast(refused, fixtures, file, which):
    assert f"{which} game in {file} has a result" in refused(f"predict {file}")


def test_files_from_an_unquoted_glob_are_not_taken_for_fixtures(refused, fixtures):
    assert "extra argument" in refused("predict next.csv --games league.csv league.csv")


def test_the_chess_contest_from_tuning_to_forecasts(run, data):
    train, test = data / "chess_2010/training_data.csv", data / "chess_2010/test_data.csv"
    tuned = run(
        f"tune {train} --model ferreira --folds 6 --horizon 5 --metric period_rmse "
        "--save-params params.json -f json"
    )
    assert tuned.column("score") == [pytest.approx(0.7036, abs=0.002)]
    outcome = run(f"predict {test} --games {train} --params params.json -f csv")
    whites = pl.read_csv(test)["White Player #"].cast(str).to_list()
    assert len(whites) == 7809
    assert outcome.column("a") == whites
