import pytest

import formbook as fb


@pytest.mark.parametrize(
    ("name", "games", "fixtures", "competitors"),
    [
        ("chess_2010/training_data.csv", 65_053, 0, 7_301),
        ("chess_2010/test_data.csv", 0, 7_809, 0),
        ("ncaa_men/MRegularSeasonCompactResults.csv", 174_471, 0, 372),
        ("ncaa_men/MNCAATourneyCompactResults.csv", 2_518, 0, 309),
        ("ncaa_men/TourneyCompactResults2017.csv", 2_050, 0, 292),
        ("nba/nba_elo.csv.gz", 69_377, 88, 102),
        ("nfl/nfl_games.csv", 16_810, 0, 123),
        ("football/results.csv", 49_520, 0, 337),
        ("premier_league/epl0001.csv", 380, 0, 20),
        ("premier_league/epl0405.csv", 380, 0, 20),
        ("arena/crowd-comparisons.csv", 8_931, 0, 59),
        ("arena/human.json.gz", 26_919, 0, 20),
        ("pgn/TCEC*.pgn", 24, 0, 4),
        ("pgn/2016_Candidates.pgn", 56, 0, 8),
        ("pgn/Morphy_ANSI.pgn", 211, 0, 67),
        ("pgn/utf8-bom.pgn", 0, 2, 0),
    ],
)
def test_counts(data, name, games, fixtures, competitors):
    found = fb.inspect(data / name)
    assert (found.games, found.fixtures, found.competitors) == (games, fixtures, competitors)
    assert found.warnings == []


def test_tennis(data):
    with pytest.warns(fb.FormbookWarning, match="3 row.*plays itself"):
        games = fb.read(data / "atp/*.csv.gz")
    assert len(games) == 194_993
    assert games.context.tolist().count(None) == 2_990
    assert games.has_dates
