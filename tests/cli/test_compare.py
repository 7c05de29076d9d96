from pathlib import Path

import formbook as fb

BASELINES = {"coin", "base rate", "win share"}


def test_the_table_is_that_of_compare(run, games):
    Path("mine.json").write_text('{"model": "massey", "ridge": 5}')
    outcome = run(
        "compare league.csv -m elo,Kalman -m auto --params mine.json --folds 2 --metric brier "
        "-f json"
    )
    models = {
        "elo": fb.Elo(),
        "kalman": fb.Kalman(),
        "auto": fb.Auto(metric="brier"),
        "mine.json": fb.Massey(ridge=5),
    }
    assert outcome.rows == fb.compare(models, fb.rolling_folds(games, 2), "brier").to_dicts()
    assert "flattered" in outcome.err


def test_tune_tunes_within_each_fold(run, games):
    expected = fb.compare([fb.Elo()], fb.rolling_folds(games, 2), tune=True)
    assert run("compare league.csv -m elo --tune --folds 2 -f json").rows == expected.to_dicts()


def test_the_usual_models_are_those_that_suit(run, league):
    def compared(line):
        return set(run(f"compare {line} --folds 2 -f json").column("model")) - BASELINES

    won = (league["home_score"] > league["away_score"]).cast(int)
    league.drop("home_score", "away_score").with_columns(result=won).write_csv("results.csv")
    assert compared("results.csv") == {"auto", "kalman", "elo", "bradley-terry"}
    assert compared("league.csv --metric margin_rmse") == {"auto", "kalman", "massey"}
