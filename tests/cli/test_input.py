import io
from pathlib import Path

import polars as pl
import pytest

import formbook as fb


def test_files_globs_and_standard_input_agree(run, league, monkeypatch):
    league[:250].write_csv("part1.csv")
    league[250:].write_csv("part2.csv")
    expected = run("rate league.csv").out
    assert run("rate part1.csv part2.csv").out == expected
    assert run("rate 'part?.csv'").out == expected
    monkeypatch.setattr("sys.stdin", io.StringIO(league[250:].write_csv()))
    assert run("rate part1.csv -").out == expected


def test_options_reach_the_reader(run):
    Path("names.csv").write_text("former,current\nOld,Bo\n")
    Path("odd.csv").write_text(
        "x;y;z;d;w\nAnn;Old;1;01/02/2024;1,500\nANN;Bo;X;02/02/2024;1\nBo;Ann;2;03/02/2024;1\n"
    )
    run(
        "rate odd.csv --a x --b y --result z --coding 1=1,X=0.5 --coding 2=0 --time d --dayfirst "
        "--weight w --decimal , --home 1 --aliases names.csv --keep-case --save model.fbk"
    )
    games = fb.load("model.fbk").learned.games
    assert games.a.tolist() == ["Ann", "ANN", "Bo"]
    assert games.b.tolist() == ["Bo", "Bo", "Ann"]
    assert games.result.tolist() == [1, 0.5, 0]
    assert games.weight.tolist() == [1.5, 1, 1]
    assert games.home.tolist() == [1, 1, 1]
    assert str(games.time[0]).startswith("2024-02-01")


def test_none_leaves_a_column_out(run, league):
    assert "last_played" not in run("rate league.csv --time none").out


def test_the_readers_advice_can_be_typed(refused):
    Path("dates.csv").write_text("winner,loser,date\nA,B,01/02/2024\n")
    assert "--dayfirst or --monthfirst" in refused("rate dates.csv")
    Path("words.csv").write_text("a,b,result\nA,B,ja\nB,A,nee\n")
    assert "--coding TEXT=SCORE,..." in refused("rate words.csv")
    assert "absent.csv" in refused("rate absent.csv")


def test_a_covariate_that_would_be_ignored_is_refused(refused, league):
    assert "takes no covariates" in refused("rate league.csv -m ferreira --covariate home_score")


def test_inspect_counts_and_warns(run):
    Path("few.csv").write_text("winner,loser\nAnn,Bo\nANN,Cy\nAnn,Cy\n")
    outcome = run("inspect few.csv -f json")
    facts = {row["fact"]: row["value"] for row in outcome.rows}
    assert (facts["games"], facts["competitors"], facts["column winner"]) == ("3", "3", "a")
    assert "pass --keep-case" in outcome.err


def test_our_csv_reads_back_to_the_same_names(run):
    names = ["=1+1", "'=1+1", "[red]x", "a\x1b[2Jb", "-x", 'q,"r"', "'s-Hertogenbosch", "007"]
    pl.DataFrame({"winner": names, "loser": names[1:] + names[:1]}).write_parquet("odd.parquet")
    run("predict odd.parquet --games odd.parquet -o forecasts.csv")
    fixtures = fb.read("forecasts.csv")
    assert fixtures.a.tolist() == names
    assert not fixtures.played.any()


class TestWithASavedModel:
    @pytest.fixture(autouse=True)
    def saved(self, run):
        Path("old.csv").write_text("x,y,z,d\nAnn,Bo,1,13/01/2024\nBo,Cy,0,14/01/2024\n")
        run("rate old.csv --a x --b y --result z --time d --home 1 --save old.fbk")

    def test_new_results_are_read_as_the_first_were(self, run):
        Path("new.csv").write_text("x,y,z,d\nANN,Cy,1,01/02/2024\nCy,Cy,1,02/02/2024\n")
        run("rate new.csv --load old.fbk --save new.fbk")
        games = fb.load("new.fbk").learned.games
        assert (games.a.tolist(), games.home.tolist()) == (["Ann", "Bo", "Ann"], [1, 1, 1])
        assert str(games.time[-1]).startswith("2024-02-01")

    def test_new_results_that_are_listed_for_each_side_count_once(self, run):
        Path("new.csv").write_text("x,y,z,d\nAnn,Cy,1,2024-02-01\nCy,Ann,0,2024-02-01\n")
        assert "on 3 games" in run("rate new.csv --load old.fbk --home 0 --mirrored").err

    def test_options_describe_the_fixtures(self, run, refused):
        Path("same.csv").write_text("x,y\nAnn,Cy\n")
        Path("other.csv").write_text("p,q\nAnn,Cy\n")
        expected = run("predict same.csv --load old.fbk").out
        assert run("predict other.csv --load old.fbk --a p --b q").out == expected
        assert "has its own names" in refused("predict same.csv --load old.fbk --keep-case")


def test_ids_keep_their_names_in_updates_and_forecasts(run):
    Path("old.csv").write_text("winner_id,winner_name,loser_id,loser_name\n1,Ann,2,Bo\n")
    Path("new.csv").write_text("winner,loser\nBo,Ann\nBo,Ann\n")
    run("rate old.csv --save old.fbk")
    assert run("rate new.csv --load old.fbk -f json").column("games") == [3, 3]
    row = run("predict new.csv --load old.fbk -f csv").rows[0]
    assert (row["a"], row["b"], row["a_id"], row["b_id"]) == ("Bo", "Ann", "2", "1")


@pytest.mark.parametrize(
    ("files", "games"),
    [
        ("'{}/atp/*.csv.gz' -m kalman", "194,993"),
        ("{}/arena/human.json.gz", "26,919"),
        ("{}/nba/nba_elo.csv.gz -m massey", "69,377"),
        ("{}/pgn/2016_Candidates.pgn", "56"),
        ("{}/premier_league/epl0405.csv", "380"),
    ],
)
def test_real_files_are_rated_saved_and_loaded(run, data, files, games):
    outcome = run(f"rate {files.format(data)} --save model.fbk")
    assert f" on {games} games" in outcome.err
    assert run("rate --load model.fbk").out == outcome.out
