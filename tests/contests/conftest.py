from itertools import combinations

import numpy as np
import polars as pl
import pytest

import formbook as fb

MEN, WOMEN = range(1101, 1106), range(3101, 3106)
COLUMNS = ["Season", "DayNum", "WTeamID", "WScore", "LTeamID", "LScore", "WLoc"]


@pytest.fixture(scope="session")
def results():
    """Two regular seasons of each competition, with the winner first. Lower ids are better."""
    random, rows = np.random.default_rng(0), []
    for season in (2023, 2024):
        for teams, gap in ((MEN, 2), (WOMEN, 6)):
            for day, (a, b) in enumerate(6 * list(combinations(teams, 2))):
                margin = round(gap * (b - a) + random.normal(0, 8)) or 1
                winner, loser = (a, b) if margin > 0 else (b, a)
                rows.append((season, day, winner, 60 + abs(margin), loser, 60, "N"))
    return pl.DataFrame(rows, schema=COLUMNS, orient="row")


@pytest.fixture(scope="session")
def tournament():
    """The men's of 2024. Its play-in is on the same day as a game that counts."""
    games = [(136, 1105, 1104), (136, 1103, 1102), (137, 1101, 1105), (138, 1101, 1103)]
    rows = [(2024, day, winner, 70, loser, 60, "N") for day, winner, loser in games]
    return pl.DataFrame(rows, schema=COLUMNS, orient="row")


@pytest.fixture(scope="session")
def games(results, tournament):
    return fb.read([results, tournament])


@pytest.fixture
def save(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def seeds(save):
    names = ["W01", "W02", "W03", "W04a", "W04b"]
    rows = [f"2024,{name},{team}\n" for name, team in zip(names, MEN, strict=True)]
    return save("seeds.csv", "Season,Seed,TeamID\n" + "".join(rows))


@pytest.fixture
def slots(save):
    rows = ["R1W1,W01,W04", "R1W2,W02,W03", "R2CH,R1W1,R1W2", "W04,W04a,W04b"]
    return save("slots.csv", "Season,Slot,StrongSeed,WeakSeed\n2024," + "\n2024,".join(rows))


@pytest.fixture
def sample(save):
    rows = [
        f"{season}_{a}_{b},0.5\n"
        for season in (2023, 2024)
        for teams in (MEN, WOMEN)
        for a, b in combinations(teams, 2)
    ]
    return save("sample.csv", "ID,Pred\n" + "".join(rows))
