import math
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import formbook as fb
from formbook.cli.activity import longest_rest


def test_the_table_is_the_result_and_all_else_is_on_stderr(run):
    Path("few.csv").write_text("x,y,z\nAnn,Bo,1\nAnn,Bo,1\nBo,Ann,1\n")
    outcome = run("rate few.csv --a x --b y --result z -m bradley-terry --set ridge=0")
    assert outcome.out.splitlines() == [
        "rank  competitor   rating  games",
        "----  ----------  -------  -----",
        "   1  Ann          0.3466      3",
        "   2  Bo          -0.3466      3",
    ]
    assert outcome.err == "BradleyTerry(ridge=0) on 3 games of 2 competitors.\n"


def test_games_without_a_result_are_counted(run):
    Path("few.csv").write_text("a,b,result\nAnn,Bo,1\nAnn,Bo,n/a\nBo,Ann,0.5\n")
    assert "Left out 1 game without a result." in run("rate few.csv").err


def test_set_goes_on_top_of_params(run, games):
    Path("params.json").write_text('{"model": "massey", "ridge": "3", "half_life": 10}')
    outcome = run(
        "rate league.csv --params params.json --set half-life=70 --set decay=power -f json"
    )
    expected = fb.Massey(ridge=3, half_life=70, decay="power").fit(games).ratings()
    assert outcome.column("competitor") == expected["competitor"].to_list()
    assert outcome.column("rating") == expected["rating"].to_list()


def test_at_gives_the_table_of_the_games_until_then(run, league):
    league.filter(pl.col("date") <= pl.date(2020, 5, 1)).write_csv("spring.csv")
    assert run("rate league.csv --at 2020-04-29").out == run("rate spring.csv").out


def test_a_saved_model_gives_the_same_table_and_can_be_updated(run, league):
    league[:400].write_csv("first.csv")
    league[400:].write_csv("rest.csv")
    first = run("rate first.csv -m massey --set half_life=90 --save first.fbk -f csv")
    assert run("rate --load first.fbk -f csv").out == first.out
    whole = run("rate league.csv -m massey --set half_life=90 -f csv")
    assert run("rate rest.csv --load first.fbk --save whole.fbk -f csv").out == whole.out
    assert len(fb.load("whole.fbk").learned.games) == 600


def test_an_unfitted_or_pandas_model_loads_too(run, league):
    expected = run("rate league.csv -m ferreira").out
    fb.save(fb.Ferreira(), "unfitted.fbk")
    fb.save(fb.Ferreira().fit(pd.read_csv("league.csv")), "pandas.fbk")
    assert run("rate league.csv --load unfitted.fbk").out == expected
    assert run("rate --load pandas.fbk").out == expected


@pytest.mark.parametrize("columns", [["date"], []])
def test_an_update_does_not_count_the_saved_games_twice(run, refused, league, columns):
    league = league.select(*columns, pl.exclude("date"))
    league[:400].write_csv("results.csv")
    run("rate results.csv --save old.fbk")
    league.write_csv("results.csv")
    assert "hold all 400 games of the saved model" in refused("rate results.csv --load old.fbk")


def test_an_update_that_overlaps_says_so(run, league):
    league[:300].write_csv("first.csv")
    league[290:].write_csv("rest.csv")
    run("rate first.csv --save old.fbk")
    assert "warning: 10 of the 310 new games" in run("rate rest.csv --load old.fbk").err


class TestInactive:
    @pytest.fixture(autouse=True)
    def with_a_former_team(self, league):
        former = league[:1].with_columns(date=pl.date(2015, 1, 1), home_team=pl.lit("Former"))
        former = former.with_columns(away_team=pl.lit("T1"))
        pl.concat([former, league]).write_csv("long.csv")

    def test_are_left_off_the_table_with_a_count(self, run):
        outcome = run("rate long.csv")
        assert "Former" not in outcome.out
        assert "Not shown: 1 inactive for over 365 days. --all shows" in outcome.err

    @pytest.mark.parametrize("options", ["--all", "-f csv", "-f json", "--at 2015-06-01"])
    def test_are_kept_on_request_and_in_data(self, run, options):
        outcome = run(f"rate long.csv {options}")
        assert "Former" in outcome.out
        assert "Not shown" not in outcome.err

    def test_are_kept_in_a_file(self, run):
        run("rate long.csv -o table.txt")
        assert "Former" in Path("table.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("unit", [1, 86_400])
def test_a_rest_may_last_twice_the_gap_between_seasons(unit):
    days = np.add.outer(365 * np.arange(10), np.arange(166)).ravel()
    games = fb.Games(["A"] * len(days), ["B"] * len(days), 1, time=days * unit)
    assert longest_rest(games) == 2 * 200 * unit


@pytest.mark.parametrize("rounds", [[1, 1, 1, 1], [1, 2, 3, 4]])
def test_nobody_retires_within_a_tournament(rounds):
    assert longest_rest(fb.Games(list("AAAA"), list("BCDE"), 1, time=rounds)) == math.inf


def test_only_a_terminal_gets_a_shortened_table(run, monkeypatch):
    Path("star.csv").write_text("x,y,z\n" + "".join(f"Hub,P{n},0.5\n" for n in range(59)))
    line = "rate star.csv --a x --b y --result z"
    assert len(run(line).out.splitlines()) == 2 + 60
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    outcome = run(line)
    assert len(outcome.out.splitlines()) == 2 + 20
    assert "Not shown: the next 40." in outcome.err
    assert len(run(f"{line} --top 50").out.splitlines()) == 2 + 50
