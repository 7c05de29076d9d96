import json
import re
from contextlib import nullcontext
from pathlib import Path

import polars as pl
import pytest

import formbook as fb
from formbook.cli.values import grid_values


@pytest.mark.parametrize(
    ("options", "make_folds"),
    [
        ("", fb.rolling_folds),
        ("--folds 3 --horizon 28", lambda games: fb.rolling_folds(games, 3, 28)),
        ("--walk --every 14", lambda games: fb.rolling_folds(games, walk=True, every=14)),
        ("--kfold --folds 4 --seed 7", lambda games: fb.kfold(games, 4, 7)),
    ],
)
def test_evaluate_scores_each_fold_and_their_mean(run, games, options, make_folds):
    expected = fb.evaluate(fb.Ferreira(), make_folds(games), "brier")
    outcome = run(f"evaluate league.csv -m ferreira --metric brier -f json {options}")
    assert outcome.column("score") == [*expected.scores, expected.score]
    assert outcome.column("tested") == [*expected.games, None]
    assert outcome.column("fold")[-2:] == [str(len(expected.scores)), "mean"]


def test_evaluate_says_when_each_fold_was(run, games):
    last = run("evaluate league.csv --horizon 28 -f csv").rows[-2]
    assert (last["from"], last["to"], last["trained"]) == ("2020-09-16", "2020-10-07", "540")


def test_games_without_times_get_shuffled_folds(run, league):
    league.drop("date").write_csv("untimed.csv")
    games = fb.read("untimed.csv")
    outcome = run("evaluate untimed.csv -m bradley-terry -f json")
    assert "the folds are shuffled" in outcome.err
    assert outcome.column("score")[-1] == fb.evaluate(fb.BradleyTerry(), fb.kfold(games)).score
    assert run("evaluate untimed.csv --folds 2 --horizon 50 -f json").column("trained")[0] == 500


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("10,20, None", [10, 20, None]),
        ("power,linear", ["power", "linear"]),
        ("0:0.4:5", [0, 0.1, 0.2, 0.3, 0.4]),
        ("none,1:1000:4:log", [None, 1, 10, 100, 1000]),
        ("-1:1:3", [-1, 0, 1]),
    ],
)
def test_a_grid_is_values_and_ranges(text, values):
    assert grid_values(text) == values


def test_sweep_keeps_the_grids_order(run, games):
    grid = {"half_life": [None, 50, 100], "ridge": [0.1, 1, 10]}
    expected = fb.sweep(fb.BradleyTerry(), grid, fb.rolling_folds(games))
    line = "sweep league.csv --grid half_life=none,50,100 --grid ridge=0.1:10:3:log"
    assert run(f"{line} -f json").rows == expected.to_dicts()
    assert run(line).out.splitlines()[2].split()[:2] == ["none", "0.1"]


@pytest.mark.parametrize(("metric", "best"), [("log_loss", min), ("accuracy", max)])
def test_sweep_picks_the_best_by_the_metrics_direction(run, games, metric, best):
    line = f"sweep league.csv --grid ridge=0.1,30,3000 --metric {metric} -f json"
    winner = best(run(line).rows, key=lambda row: row["score"])
    assert run(f"{line} --top 1 --save-params best.json").rows == [winner]
    assert json.loads(Path("best.json").read_text())["ridge"] == winner["ridge"]


def test_tune_passes_on_its_options(run, games):
    expected = fb.tune(
        fb.BradleyTerry(scale=0.9),
        fb.rolling_folds(games, 3),
        "brier",
        space={"ridge": (1, 5, "linear")},
        fixed={"scale": 0.9, "pull": 0.25},
        budget=80,
        restarts=2,
        seed=5,
    )
    outcome = run(
        "tune league.csv --folds 3 --metric brier --space ridge=1:5:linear --set scale=0.9 "
        "--fix scale --fix pull=0.25 --budget 80 --restarts 2 --seed 5 --trials trials.parquet "
        "--save-params params.json -f json"
    )
    assert outcome.rows == [expected.params | {"score": expected.score}]
    assert pl.read_parquet("trials.parquet").equals(expected.trials.fill_nan(None))
    saved = json.loads(Path("params.json").read_text())
    assert saved == {"model": "bradley-terry"} | expected.model.settings()


def test_sweep_draws_samples(run, games):
    ranges = {"ridge": (1, 9, "linear"), "decay": {"power", "linear"}}
    folds = fb.rolling_folds(games)
    expected = fb.sweep(fb.BradleyTerry(), ranges, folds, samples=9, method="random", seed=3)
    line = "sweep league.csv --samples 9 --space ridge=1:9:linear --space decay=power,linear"
    assert run(f"{line} --method random --seed 3 -f json").rows == expected.to_dicts()
    assert "half_life" in run("sweep league.csv --samples 9").out


def test_tune_takes_a_method_and_choices(run, games):
    space = {"decay": {"power", "linear"}}
    expected = fb.tune(
        fb.Ferreira(), fb.rolling_folds(games), space=space, method="nelder_mead", budget=30
    )
    line = "tune league.csv -m ferreira --method nelder-mead --space decay=power,linear --budget 30"
    assert run(f"{line} -f json").rows == [expected.params | {"score": expected.score}]
    assert "power" in run(line).out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sweep league.csv", "either --grid, or --samples"),
        ("sweep league.csv --grid ridge=1 --samples 4", "either --grid, or --samples"),
        ("sweep league.csv --grid ridge=1 --space pull=0:1", "either --grid, or --samples"),
        ("sweep league.csv --grid ridge=1 --method sobol", "with --samples"),
        ("tune league.csv --method guess", "unknown method"),
        ("tune league.csv --journal league.csv", "would replace the input"),
        ("tune league.csv --journal out.csv -o out.csv", "would replace the output"),
    ],
)
def test_options_that_clash_are_refused(refused, league, line, message):
    assert message in refused(line)


def test_ctrl_c_shows_the_best_so_far_and_a_journal_resumes(run, league, monkeypatch):
    def interrupt(done, _most):
        if done > 20:
            raise KeyboardInterrupt

    line = "tune league.csv -m ferreira --budget 80 -f json"
    with monkeypatch.context() as patch:
        patch.setattr("formbook.cli.options.running.progress_bar", lambda _: nullcontext(interrupt))
        stopped = run(f"{line} --journal search.journal", status=130)
    assert re.search(r"Best so far: .*half_life=.*, with log_loss 0\.5", stopped.err)
    assert 20 < len(fb.read_journal("search.journal")) < 80
    assert run(f"{line} --journal search.journal").out == run(line).out


def test_saved_params_give_the_tuned_score(run, games):
    tuned = run("tune league.csv -m ferreira --budget 40 --save-params params.json")
    _, start, best = tuned.out.splitlines()[-1].split()
    for options, score in (("-m ferreira", start), ("--params params.json", best)):
        mean = run(f"evaluate league.csv {options} -f json").column("score")[-1]
        assert mean == pytest.approx(float(score), abs=1e-6)


def test_the_demo_beats_its_baseline_and_finds_the_best_teams(run):
    outcome = run("demo -f json")
    baseline, untuned, tuned = (
        float(line.split()[-1]) for line in outcome.err.splitlines() if line.startswith("  ")
    )
    assert tuned < untuned < baseline
    assert len(outcome.rows) == 200
    assert max(outcome.column("true_rank")[:5]) <= 40
