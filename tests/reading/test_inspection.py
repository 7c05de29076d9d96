import io

import pytest

import formbook as fb

LEAGUE = """Date,Home,Away,Score,Referee
2024-01-06,Arsenal,Chelsea,2-1,Kim
2024-01-06,Chelsea,Everton,0-0,Kim
2024-01-06,Chelsea,Everton,0-0,Kim
2024-01-13,Everton,Arsenal,0-3,Kim
2024-01-13,Arsenla,Chelsea,1-0,Kim
2024-01-20,Leeds,Hull,1-0,Kim
2024-01-20,Hull,Hull,1-0,Kim
2024-01-27,Hull,Leeds,,Kim
"""


def test_the_facts():
    found = fb.inspect(io.StringIO(LEAGUE))
    assert found.columns == {
        "Date": "time",
        "Home": "a",
        "Away": "b",
        "Score": "result, score_a and score_b",
    }
    assert (found.layout, found.unused_columns) == ("home and away", ["Referee"])
    assert (found.games, found.fixtures, found.competitors) == (6, 1, 6)
    assert (found.period, found.periods) == (("2024-01-06", "2024-01-20"), 3)
    assert (found.games_per_period, found.games_per_competitor) == ((1, 2, 3), (1, 1.5, 4))
    assert (found.draw_rate, found.home_rate, found.home_score) == pytest.approx((1 / 3, 1, 2 / 3))
    assert (found.groups, found.duplicates) == ([4, 2], 1)
    assert found.misspellings == [("Arsenla", "Arsenal")]
    assert "line 8" in found.warnings[0]
    assert ("draws", "33.3%") in found.rows()


@pytest.mark.parametrize("text", ["a,b\n", "date,a,b,result\n", "date,a,b\n2024-01-01,P,Q\n"])
def test_nothing_to_rate(text):
    found = fb.inspect(io.StringIO(text))
    assert (found.games, found.groups, found.draw_rate) == (0, [], None)
    assert "games" in str(found)


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("Köln", "Koln", True),
        ("Lee, Ann", "Ann Lee", True),
        ("Liverpol", "Liverpool", True),
        ("Iran", "Iraq", False),
        ("vicuna-7b", "vicuna-13b", False),
    ],
)
def test_likely_misspellings(first, second, alike):
    assert bool(fb.inspect({"winner": [first, second], "loser": ["Z", "Z"]}).misspellings) == alike
    assert not fb.inspect({"winner": [first], "loser": [second]}).misspellings
