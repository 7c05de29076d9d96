import numpy as np
import polars as pl
import pytest

import formbook as fb

LOG = (
    "date,team,opponent,venue,gf,ga / 2024-01-01,P,Q,H,2,1 / 2024-01-08,P,R,A,0,0"
    " / 2024-01-01,Q,P,A,1,2 / 2024-01-08,R,P,H,0,0 / 2024-01-15,R,S,H,1,0"
)


def test_self_play_is_left_out_with_its_lines(read, rows):
    with pytest.warns(fb.FormbookWarning, match="2 row.*plays itself.*lines 2, 5"):
        games = read("a,b,result / Z,Z,1 / P,Q,0 /  / P,P,1")
    assert rows(games) == [("P", "Q", 0)]
    assert games.contents.sides.labels.values.tolist() == ["P", "Q"]


def test_unknown_players_are_not_rated_as_one(read, rows):
    with pytest.warns(fb.FormbookWarning, match="unknown.*line 2"):
        assert rows(read("white,black,result / P,?,1-0 / P,Q,0-1")) == [("P", "Q", 0)]


def test_games_listed_for_each_side_count_once(read, rows):
    with pytest.warns(fb.FormbookWarning, match="2 row.*listed twice.*lines 4, 5"):
        assert rows(read(LOG)) == [("P", "Q", 1), ("P", "R", 0.5), ("R", "S", 1)]
    assert len(read(LOG, mirrored=False)) == 5
    assert len(read(LOG, mirrored=True)) == 3


def test_a_double_header_listed_twice_is_two_games(read):
    with pytest.warns(fb.FormbookWarning, match="listed twice"):
        assert len(read("team,opponent,result / P,Q,W / P,Q,W / Q,P,L / Q,P,L")) == 2


def test_mirrors_that_may_be_real_games_are_kept_and_reported(read):
    with pytest.warns(fb.FormbookWarning, match="may be listed twice.*mirrored=True"):
        assert len(read("a,b,result / P,Q,1 / Q,P,0 / P,R,1 / R,P,0")) == 4


def test_return_games_are_not_mirrors(read):
    assert len(read("round,white,black,result / 1,P,Q,1 / 1,Q,P,0 / 1,R,S,1 / 1,S,R,0")) == 4


def test_a_large_table_is_mirrored_only_if_it_really_is():
    rng = np.random.default_rng(0)
    a, step, result, time = rng.integers(0, [[6], [5], [2], [20]], (4, 30_000))
    once = pl.DataFrame({"a": a, "b": (a + step + 1) % 6, "result": result, "time": time})
    again = once.select(a="b", b="a", result=1 - pl.col("result"), time="time")
    assert len(fb.read(once)) == 30_000
    with pytest.warns(fb.FormbookWarning, match="30,000 row"):
        assert len(fb.read(pl.concat([once, again]))) == 30_000


@pytest.mark.parametrize(
    "row",
    [
        "P,BYE,1-0",
        "bye,P,0-1",
        "P,(Bye),",
        "P,BYE,bye",
        "P,Half-point bye,½-½",
        "P,Zero point bye,0-1",
    ],
)
def test_a_bye_is_no_game(read, rows, row):
    with pytest.warns(fb.FormbookWarning, match="1 row.*is no game: .*line 3; .*aliases="):
        games = read(f"white,black,result / P,Q,0-1 / {row} / Q,R,1-0")
    assert rows(games) == [("P", "Q", 0), ("Q", "R", 1)]
    assert games.contents.sides.labels.values.tolist() == ["P", "Q", "R"]


def test_numbers_stay_numbers_beside_a_bye(read, rows):
    with pytest.warns(fb.FormbookWarning, match="no game"):
        assert rows(read("a,b,result / 7,BYE,1 / 7,3,0")) == [(7, 3, 0)]


def test_a_bye_with_an_id_is_no_game(read, rows):
    with pytest.warns(fb.FormbookWarning, match="no game"):
        games = read("winner_id,winner_name,loser_id,loser_name / 7,P,0,Bye / 7,P,3,Q")
    assert rows(games) == [(7, 3, 1)]


def test_someone_called_bye_can_be_rated(read, rows):
    with pytest.warns(fb.FormbookWarning, match="'Bye' has won a game.*lines 2, 3"):
        games = read("a,b,winner / P,Bye,Bye / Bye,Byers,Byers")
    assert rows(games) == [("P", "Bye", 0), ("Bye", "Byers", 0)]
    model = fb.Elo().fit(games).update({"winner": ["P"], "loser": ["Bye"]})
    assert len(model.learned.games) == 3
    assert rows(read("a,b,result / P,Bye,1", aliases={"Bye": "J. Bye"})) == [("P", "J. Bye", 1)]
