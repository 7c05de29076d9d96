from pathlib import Path

import numpy as np
import pytest

import formbook as fb


def test_rate_shows_a_named_member_and_the_backtest(run, games):
    model = fb.Auto().fit(games)
    outcome = run("rate league.csv -f json")
    assert outcome.column("rating") == model.rated_by_.ratings()["rating"].to_list()
    assert f"Ratings are those of its {model.rated_by_.name} member." in outcome.err
    assert model.report().summary in outcome.err
    assert "Recent form counts most" in outcome.err


def test_too_few_games_for_a_backtest_are_still_rated(run, league):
    league[:40].write_csv("few.csv")
    outcome = run("rate few.csv")
    assert "Auto() on 40 games" in outcome.err
    assert "backtest" not in outcome.err


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--interval 0.9", "--interval"),
        ("--interval 0.9 --errors sandwich", "--interval, --errors"),
        ("--bootstrap 20 --cluster time", "--bootstrap"),
        ("--anchor T1=0", "--anchor"),
        ("--elo", "--elo"),
        ("--covariate noise", "--covariate"),
        ("--set half_life=365", "half_life"),
        ("--params nameless.json", "ridge"),
    ],
)
def test_options_for_one_model_get_bradley_terry(run, league, options, reason):
    league.with_columns(noise=np.random.default_rng(0).normal(size=600)).write_csv("league.csv")
    Path("nameless.json").write_text('{"ridge": 3}')
    outcome = run(f"rate league.csv {options}")
    named = run(f"rate league.csv {options} -m bradley-terry")
    assert outcome.out == named.out
    assert outcome.err == f"Using bradley-terry in place of auto, for {reason}.\n{named.err}"


def test_its_own_settings_keep_auto(run, league):
    assert run("rate league.csv --set metric=brier").err.startswith("Auto(metric='brier') on 600")


def test_evaluate_aims_auto_at_the_metric(run, games):
    outcome = run("evaluate league.csv --folds 2 --metric brier -f json")
    expected = fb.evaluate(fb.Auto(metric="brier"), fb.rolling_folds(games, 2), "brier")
    assert outcome.column("score")[-1] == expected.score
    assert "Auto(metric='brier')" in outcome.err


@pytest.mark.parametrize("has_margins", [True, False])
def test_predict_gives_margins_only_if_the_games_had_them(run, league, has_margins):
    if not has_margins:
        won = (league["home_score"] > league["away_score"]).cast(int)
        league.drop("home_score", "away_score").with_columns(result=won).write_csv("league.csv")
    Path("next.csv").write_text("home_team,away_team\nT3,T1\n")
    (row,) = run("predict next.csv --games league.csv -f json").rows
    assert row["expected"] == fb.Auto().fit("league.csv").predict("next.csv")[0]
    assert ("expected_margin" in row) == has_margins


def test_a_saved_auto_takes_new_games(run, league):
    league[:400].write_csv("first.csv")
    league[400:].write_csv("rest.csv")
    run("rate first.csv --save first.fbk")
    expected = fb.Auto().fit("first.csv").update("rest.csv").ratings()
    outcome = run("rate rest.csv --load first.fbk -f json")
    assert outcome.column("rating") == expected["rating"].to_list()


def test_a_blend_takes_its_members_and_weights_from_set(run, games):
    Path("next.csv").write_text("home_team,away_team\nT3,T1\n")
    options = "-m blend --set models=elo,massey --set weights=1,3"
    assert "its massey member" in run(f"rate league.csv {options} --save blend.fbk").err
    expected = fb.Blend([fb.Elo(), fb.Massey()], (1, 3)).fit(games).predict("next.csv")
    assert run("predict next.csv --load blend.fbk -f json").column("expected") == expected.tolist()


def test_searches_keep_a_model_with_settings(run, league):
    assert "BradleyTerry(" in run("sweep league.csv --grid ridge=1,2").err
