import numpy as np
import pytest

import formbook as fb


def table(header, values):
    return " / ".join([header, *(f'Ann,Bob,"{value}"' for value in values.split("|"))])


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("a,b,result", "1|0.5|0|"),
        ("a,b,result", "1.0|0,5|0.0|NA"),
        ("a,b,result", "1|½|0|-"),
        ("white,black,result", "1-0|1/2-1/2|0-1|*"),
        ("white,black,result", "1 – 0|½-½|0:1|0-0"),
        ("white,black,result", "+/-|=|-/+|?"),
        ("white,black,winner", "White|Draw|Black|"),
        ("white,black,result", "W|D|B|"),
        ("a,b,result", "W|d|L|tbd"),
        ("a,b,result", "win|Tie|LOSS|postponed"),
        ("home,away,result", "H|D|A|P-P"),
        ("home,away,result", "1|X|2|"),
        ("home,away,winner", "Home win|draw|away|"),
        ("model_a,model_b,winner", "model_a|tie (bothbad)|model_b|"),
        ("left,right,winner", "left|tie|right|"),
        ("player1,player2,winner", "Player 1|draw|2|"),
        ("player1,player2,winner", "Ann|draw|bob|"),
        ("player1,player2,result", "Ann|tie|Bob|"),
        ("home,away,score", "3-1|0 - 0|2:10|v"),
        ("team,opponent,result", "W 3-1|D 2-2|L 4-0|"),
    ],
)
def test_a_win_a_draw_a_loss_and_a_fixture(read, header, values):
    np.testing.assert_array_equal(read(table(header, values)).result, [1, 0.5, 0, np.nan])


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("home,away,score / P,Q,3-1 / Q,P,2–2 (aet)", [(3, 1), (2, 2)]),
        ("home,away,score / P,Q,1-0 / Q,P,0-1", [(1, 0), (0, 1)]),
        ("a,b,result / P,Q,2½-1½", [(2.5, 1.5)]),
        ("a,b,winner,score / P,Q,P,11-7 / P,Q,Q,11-9", [(11, 7), (9, 11)]),
        ("winner,loser,score / P,Q,3-2", [(3, 2)]),
        ("home,away,home goals,away goals / P,Q,1,2 / Q,P,P-P,P-P", [(1, 2), (None, None)]),
    ],
)
def test_scores(read, rows, text, scores):
    assert rows(read(text), "score_a score_b") == scores


def test_a_chess_result_is_not_a_score(read):
    assert read(table("white,black,result", "1-0|0-1")).margin is None


def test_winners_names_outrank_the_words_for_sides(read):
    assert read("a,b,winner / B,A,A / A,B,A").result.tolist() == [0, 1]
    assert read("a,b,winner / 2,1,1 / 2,1,2").result.tolist() == [0, 1]


def test_a_shoot_out_has_a_winner_and_equal_scores(read, rows):
    assert rows(read("home,away,hg,ag,winner / P,Q,1,1,Q"), "result margin") == [(0, 0)]


def test_scores_fill_in_a_missing_result(read):
    assert read("home,away,hg,ag,result / P,Q,1,0,H / P,Q,1,3,").result.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("header", "values", "coding", "results"),
    [
        ("a,b,winner", "0|1", {0: 1, 1: 0}, [1, 0]),
        ("a,b,winner", "0|1|2", {0: 0.5, 1: 1, 2: 0}, [0.5, 1, 0]),
        ("a,b,result", "1|2", {1: 1, 2: 0}, [1, 0]),
        ("a,b,result", "3|1|0", {"3": 1, "1": 0.5, "0": 0}, [1, 0.5, 0]),
        ("a,b,result", "1|0|-1", {1: 1, 0: 0.5, -1: 0}, [1, 0.5, 0]),
        ("a,b,result", "A|D", {"a": 0, "d": 0.5}, [0, 0.5]),
    ],
)
def test_an_ambiguous_coding_is_refused_until_it_is_given(read, header, values, coding, results):
    with pytest.raises(fb.InputError, match="coding="):
        read(table(header, values))
    assert read(table(header, values), coding=coding).result.tolist() == results


def test_a_score_beside_an_away_side_listed_first_is_ambiguous(read, rows):
    with pytest.raises(fb.InputError, match="with a="):
        read("away,home,score / P,Q,3-1")
    games = read("away,home,score / P,Q,3-1", a="away")
    assert rows(games, "a result margin home") == [("P", 1, 2, -1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table("a,b,result", "W|L|Q"), "line 4, column 'result': 'Q' is not a result like 1, 0.5"),
        (table("a,b,result", "1|0|2|0"), "line 4, column 'result': '2'"),
        (table("a,b,result", "1|0|0|x"), "line 5, column 'result': 'x'"),
        ("home,away,result / A,B,A", "line 2, column 'result': 'A' may be a name or a code"),
        ("a,b,result,time / P,Q,1,1 / P,Q,1,l", "line 3, column 'time': 'l' is not a number"),
        (table("a,b,winner", "Ann|Bob|Bbo"), "line 4, column 'winner': 'Bbo' is neither side"),
        (table("home,away,score", "1-2|03-Jan|0-0"), "line 3, column 'score': '03-Jan'"),
        ("home,away,HG,AG / P,Q,1,o", "line 2, column 'AG': 'o' is not a number"),
        ("home,away,HG,AG / P,Q,1,", "line 2, column 'AG': the value is missing"),
        ("home,away,HG,AG,FTR / P,Q,1,0,A", "line 2, column 'FTR': 'A' makes the result and"),
        ("a,b,result,weight /  / P,Q,1,-2", "line 3, column 'weight': '-2' is below 0"),
        ("a,b,margin / P,Q,inf", "line 2, column 'margin': 'inf'"),
        ("a,b,result / P,Q,1 / ,Q,1", "line 3, column 'a': the value is missing"),
        ("a,b,result / P,Q,0,5", "line 2: '5' is beyond the header's 3 columns"),
    ],
)
def test_a_bad_value_is_located(read, text, message):
    with pytest.raises(fb.InputError, match=message):
        read(text)
