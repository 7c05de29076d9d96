import numpy as np
import pytest

import formbook as fb


@pytest.mark.parametrize(
    ("table", "game"),
    [
        ("Month #,White Player #,Black Player #,Score / 3,73,12,0.5", (73, 12, 0.5, 1)),
        ("Season,DayNum,WTeamID,WScore,LTeamID,LScore,WLoc / 2000,5,1,70,2,60,A", (1, 2, 1, -1)),
        ("Season,Daynum,Wteam,Wscore,Lteam,Lscore,Wloc / 2000,5,1,70,2,60,N", (1, 2, 1, 0)),
        ("team1,team2,score1,score2 / P,Q,1,2", ("P", "Q", 0, 0)),
        ("team1,team2,score1,score2,neutral / P,Q,1,2,False", ("P", "Q", 0, 1)),
        ("home_team,away_team,home_score,away_score,neutral / P,Q,1,1,TRUE", ("P", "Q", 0.5, 0)),
        ("HomeTeam,AwayTeam,FTHG,FTAG,FTR,HTR,HS,AS / P,Q,0,2,A,H,9,1", ("P", "Q", 0, 1)),
        ("model_x,model_y,winner,left,right / 1,2,right,P,Q", ("P", "Q", 0, 0)),
        (
            "model_a,model_b,winner_model_a,winner_model_b,winner_tie / P,Q,0,0,1",
            ("P", "Q", 0.5, 0),
        ),
        (" PLAYER 1 , Player 2 ,Winner / P,Q,Q", ("P", "Q", 0, 0)),
        ("Winner,Loser / P,Q", ("P", "Q", 1, 0)),
        ("loser,winner,score / Q,P,6-1 7-5", ("P", "Q", 1, 0)),
        ("winner,loser,draw / P,Q,yes", ("P", "Q", 0.5, 0)),
        ("winner,loser,result / P,Q,draw", ("P", "Q", 0.5, 0)),
        ("winner,loser,neutral / P,Q,false", ("P", "Q", 1, 0)),
        ("Visitor,PTS,Home,PTS / Q,99,P,90", ("P", "Q", 0, 1)),
        ("Team,Opponent,Venue,GF,GA / P,Q,Away,3,1", ("P", "Q", 1, -1)),
        ("team,opponent,is_home,result / P,Q,0,L", ("P", "Q", 0, -1)),
        ("team,opponent,venue,result / P,Q,Town Hall,W", ("P", "Q", 1, 0)),
        ("player,opponent,colour,result / P,Q,black,1-0", ("P", "Q", 0, -1)),
        ("home,away,result,venue / P,Q,H,Neutral", ("P", "Q", 1, 0)),
        ("home,away,result,venue / P,Q,H,Town Hall", ("P", "Q", 1, 1)),
        ("a,b,result,home / P,Q,1,Q", ("P", "Q", 1, -1)),
    ],
)
def test_usual_headers_need_no_options(read, rows, table, game):
    assert rows(read(table), "a b result home") == [game]


def test_march_mania_time_runs_on_across_seasons(read):
    games = read("Season,DayNum,WTeamID,LTeamID / 2000,5,1,2 / 2001,3,2,1")
    assert games.time.tolist() == [730_005, 730_368]
    assert games.season.tolist() == [2000, 2001]


def test_ids_are_the_identity_and_the_latest_name_is_shown(read):
    games = read(
        "tourney_date,surface,winner_id,winner_name,loser_id,loser_name"
        " / 20240201,Clay,1,Ann Ray,2,Bo Li / 20230105,,3,Bo Li,1,Ann Lee"
    )
    assert games.names == {1: "Ann Ray", 2: "Bo Li", 3: "Bo Li"}
    assert games.context.tolist() == ["Clay", None]
    assert games.time[1] == np.datetime64("2023-01-05")


def test_named_options_combine_with_the_layout(read):
    games = read(
        "date,home,away,hg,ag,rest,odds,prompt,n / 2024-01-05,P,Q,2,0,-1,0.61,007,3",
        weight="n",
        home=0,
        covariates=["Rest"],
        extra=["odds", "prompt", "n"],
    )
    assert (games.margin[0], games.weight[0], games.home[0], games.has_dates) == (2, 3, 0, True)
    assert games.covariates["Rest"].tolist() == [-1]
    assert [column.item() for column in games.extra.values()] == [0.61, "007", 3]


@pytest.mark.parametrize("options", [{}, {"result": "FTR"}, {"result": False}])
def test_naming_the_sides_the_other_way_round_mirrors_the_game(read, rows, options):
    games = read("Home,Away,FTHG,FTAG,FTR / P,Q,3,1,H", a="Away", b="Home", **options)
    assert rows(games, "a b result margin home") == [("Q", "P", 0, -2, -1)]


def test_a_named_loser_still_loses(read, rows):
    assert rows(read("winner,loser / P,Q", a="loser", b="winner")) == [("Q", "P", 0)]


def test_another_result_does_not_inherit_the_layouts_scores(read):
    games = read("Home,Away,FTHG,FTAG,FTR,HTR / P,Q,3,1,H,A", result="HTR")
    assert (games.result[0], games.margin) == (0, None)


def test_unknown_sides_are_asked_for(read, rows):
    table = "My notes / us,them,result / P,Q,W"
    with pytest.raises(fb.InputError, match=r"a= and b=.*'us', 'them', 'result'"):
        read(table)
    assert rows(read(table, a="us", b="them")) == [("P", "Q", 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "when"}, "no column 'when'"),
        ({"a": "b", "b": "b"}, "both the column"),
        ({"time": [1]}, "name of a column"),
        ({"home": 2}, "is not 1"),
        ({"dayfirst": "yes"}, "True or False"),
        ({"coding": {"W": 3}}, "from 0 to 1"),
        ({"sheet": "2024"}, "Excel workbook"),
    ],
)
def test_options_work_or_are_refused(read, options, message):
    with pytest.raises(fb.InputError, match=message):
        read("a,b,result / P,Q,1", **options)


def test_two_columns_of_one_name_are_refused(read):
    with pytest.raises(fb.InputError, match="same name"):
        read("a,b,result,Result / P,Q,1,0")


def test_results_that_were_not_recognised_are_pointed_out(read):
    with pytest.warns(fb.FormbookWarning, match="'end score'.*result="):
        assert not read("a,b,end score / P,Q,1").played.any()


def test_a_round_is_the_time_only_if_it_can_be(read):
    assert read("round,a,b,result / 2,P,Q,1 / 1,P,Q,1").time.tolist() == [2, 1]
    assert not read("season,round,a,b,result / 2023,9,P,Q,1 / 2024,1,P,Q,1").has_times
    assert not read("round,a,b,result / 1,P,Q,1 / Final,P,Q,1").has_times
    assert not read("time,a,b,result / 15:00,P,Q,1").has_times
