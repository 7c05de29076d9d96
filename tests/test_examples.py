"""Runs each example at its reduced size, on made-up files and on the contest's own."""

import os
import re
import subprocess
import sys
import zipfile
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import formbook as fb

EXAMPLES = Path(__file__).parents[1] / "examples"


def run(name, *arguments, data=""):
    command = [sys.executable, EXAMPLES / f"{name}.py", "--quick", *arguments]
    settings = {"FORMBOOK_DATA": str(data), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | settings)


def scores(done):
    """The last number on each line of the printed table, by the words before it."""
    assert done.returncode == 0, done.stderr
    lines = re.findall(r"^([a-zA-Z -]+?)(?:,.*| +[\d. ]*) (\d\.\d{4})$", done.stdout, re.MULTILINE)
    return {name: float(score) for name, score in lines}


def make_chess(folder, random):
    skill = random.normal(0, 1.5, 60)
    white = random.integers(60, size=2100)
    black = (white + random.integers(1, 60, size=2100)) % 60
    won = random.logistic(skill[white] - skill[black]) > 0
    columns = {"Month #": np.arange(2100) // 20 + 1, "White Player #": white}
    games = pl.DataFrame(columns | {"Black Player #": black, "Score": won.astype(float)})
    games[:2000].write_csv(folder / "training_data.csv")
    games[2000:].with_columns(Score=None).write_csv(folder / "test_data.csv")


def make_ncaa(folder, random):
    teams, years = range(1101, 1117), range(2014, 2018)
    pairs = list(combinations(teams, 2))
    for name, days in (("RegularSeason", range(120)), ("NCAATourney", [136] * 120)):
        lines = ["Season,DayNum,WTeamID,WScore,LTeamID,LScore,WLoc"]
        for year in years:
            for day, (a, b) in zip(days, random.permutation(pairs), strict=True):
                margin = round(random.normal(2 * (b - a), 10)) or 1
                winner, loser = (a, b) if margin > 0 else (b, a)
                lines.append(f"{year},{day},{winner},{60 + abs(margin)},{loser},60,N")
        (folder / f"M{name}CompactResults.csv").write_text("\n".join(lines))
    seeds = [f"{year},W{team % 100:02},{team}\n" for year in years for team in teams]
    (folder / "MNCAATourneySeeds.csv").write_text("Season,Seed,TeamID\n" + "".join(seeds))
    sample = [f"2017_{a}_{b},0.5\n" for a, b in pairs]
    (folder / "SampleSubmission2017.csv").write_text("Id,Pred\n" + "".join(sample))


def make_otto(folder, random):
    kinds = np.sort(random.integers(9, size=1200))
    counts = random.poisson(random.exponential(1, (9, 20))[kinds])
    products = pl.DataFrame(counts).with_columns(
        id=np.arange(1200), target=pl.Series([f"Class_{kind + 1}" for kind in kinds])
    )
    with zipfile.ZipFile(folder / "train.csv.zip", "w") as archive:
        archive.writestr("train.csv", products.write_csv())


@pytest.fixture(params=["made up", "real"])
def contest(request, tmp_path):
    """Runs an example, and gives its scores. Made-up files go by argument, and real ones not."""

    def contest(name, make, output):
        if request.param == "real":
            return scores(run(name, "-o", output, data=request.getfixturevalue("data")))
        make(tmp_path, np.random.default_rng(0))
        return scores(run(name, tmp_path, "-o", output))

    return contest


def test_chess(contest, tmp_path):
    found = contest("chess_2010", make_chess, tmp_path / "entry.csv")
    assert found["Ferreira"] < found["Bradley-Terry"] + 0.01
    entry = pl.read_csv(tmp_path / "entry.csv")
    assert entry.columns == ["Month #", "White Player #", "Black Player #", "Score"]
    assert entry["Month #"].unique().sort().to_list() == [101, 102, 103, 104, 105]
    assert entry["Score"].is_between(0, 1).all()
    assert entry["Score"].std() > 0.05


def test_march_madness(contest, tmp_path):
    found = contest("march_madness_2017", make_ncaa, tmp_path / "entry.csv")
    assert list(found) == ["Massey", "network", "their mean", "sharpened"]
    assert max(found.values()) < 0.6
    assert found["their mean"] < (found["Massey"] + found["network"]) / 2
    assert fb.contests.read_submission(tmp_path / "entry.csv").forecasts.std() > 0.1


def test_otto(contest, tmp_path):
    found = contest("otto", make_otto, tmp_path / "products.png")
    assert list(found) == ["one network", "bagged networks", "one booster", "boosters", "blend"]
    assert found["blend"] < min(0.9, found["one booster"])
    assert (tmp_path / "products.png").read_bytes().startswith(b"\x89PNG")


def test_an_example_says_where_its_data_should_be():
    done = run("chess_2010")
    assert done.returncode == 2
    assert "$FORMBOOK_DATA/chess_2010" in done.stderr
