import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import formbook as fb


def test_an_anchored_interval_is_that_of_the_log_odds(run):
    Path("few.csv").write_text("winner,loser\n" + "Ann,Bo\n" * 30 + "Bo,Ann\n" * 10)
    ann, bo = run("rate few.csv --set ridge=0 --elo --anchor Bo=1000 --interval 0.95 -f json").rows
    error = 400 / math.log(10) * math.sqrt(1 / 30 + 1 / 10)
    assert (bo["rating"], bo["std_error"]) == pytest.approx((1000, 0))
    assert ann["rating"] == pytest.approx(1000 + 400 * math.log10(3))
    assert ann["upper"] - ann["rating"] == pytest.approx(1.96 * error, rel=1e-3)


def test_sandwich_errors_are_the_models(run, games):
    expected = fb.BradleyTerry().fit(games).ratings(interval=0.8, errors="sandwich")
    outcome = run("rate league.csv --interval 0.8 --errors sandwich -f json")
    assert outcome.column("lower") == expected["lower"].to_list()


def test_a_bootstrap_gets_its_seed_level_and_cluster_column(run, league):
    league.with_columns(event=np.arange(600) // 20).write_csv("events.csv")
    games = fb.read("events.csv", extra=["event"])
    expected = fb.bootstrap(fb.BradleyTerry(), games, 40, 7, cluster="event", interval=0.8)
    outcome = run("rate events.csv --bootstrap 40 --seed 7 --cluster event --interval 0.8 -f json")
    for name in ("lower", "upper", "rank_upper"):
        assert outcome.column(name) == expected[name].to_list()


def test_a_bootstrap_of_auto_is_that_of_the_member_shown(run, league):
    outcome = run("rate league.csv -m auto --bootstrap 10 -f json")
    plain = run("rate league.csv -f json")
    assert outcome.column("rating") == pytest.approx(plain.column("rating"))


def test_a_covariate_gets_a_line(run, league):
    league.with_columns(rest=np.random.default_rng(0).normal(size=600)).write_csv("rest.csv")
    model = fb.BradleyTerry().fit(fb.read("rest.csv", covariates=["rest"]))
    line = f"rest: {model.coefficients_['rest']:.4g} (standard error"
    assert line in run("rate rest.csv --covariate rest").err


def test_an_anchors_name_may_hold_an_equals_sign(run):
    Path("few.csv").write_text("winner,loser\nt=low,Bo\n")
    assert run("rate few.csv --anchor t=low -f json").column("rating")[0] == 0
    assert run("rate few.csv --anchor t=low=5 -f json").column("rating")[0] == 5


def test_a_leader_with_few_games_is_named_or_left_out(run, league):
    lucky = league[-2:].with_columns(
        home_team=pl.lit("Lucky"), home_score=pl.lit(9, pl.Int64), away_score=pl.lit(0, pl.Int64)
    )
    pl.concat([league, lucky]).write_csv("lucky.csv")
    assert "under 10 games: 'Lucky'; --min-games 10 leaves" in run("rate lucky.csv").err
    outcome = run("rate lucky.csv --min-games 10 -f json")
    assert len(outcome.rows) == 12
    assert "warning" not in outcome.err


@pytest.mark.parametrize("model", ["auto", "elo", "bradley-terry"])
def test_groups_that_never_met_are_reported(run, model):
    Path("two.csv").write_text("winner,loser,time\nA,B,1\nB,C,2\nX,Y,3\nA,C,4\nX,Y,5\nA,B,6\n")
    outcome = run(f"rate two.csv -m {model} -f json")
    assert outcome.err.count("2 groups that never met") == 1
    groups = {row["competitor"]: row["group"] for row in outcome.rows}
    assert groups == {"A": 1, "B": 1, "C": 1, "X": 2, "Y": 2}
    assert outcome.column("rating") == sorted(outcome.column("rating"), reverse=True)
