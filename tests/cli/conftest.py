import csv
import io
import json
import os
import shlex
from dataclasses import dataclass
from unittest import mock

import numpy as np
import polars as pl
import pytest

import formbook as fb
from formbook.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        """The result, if it is JSON or CSV."""
        is_json = self.out.startswith("[")
        return json.loads(self.out) if is_json else list(csv.DictReader(io.StringIO(self.out)))

    def column(self, name):
        return [row[name] for row in self.rows]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run(capsys):
    """Run a command line in this process, and check its status."""

    def run(line, status=0):
        with mock.patch.dict(os.environ), pytest.raises(SystemExit) as exit:
            main(shlex.split(line))
        outcome = Outcome(exit.value.code, *capsys.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    return run


@pytest.fixture
def refused(run):
    """Run a command line that is bad input, and return its message."""

    def refused(line):
        outcome = run(line, status=2)
        assert outcome.out == ""
        return outcome.err

    return refused


@pytest.fixture
def league(folder):
    """The rows of league.csv: 600 games among 12 teams, over 40 weeks."""
    games = fb.simulate_league(12, 600, n_periods=40, inequality=0.2, mismatch=0.5, seed=3)
    frame = pl.DataFrame(
        {
            "date": np.datetime64("2020-01-01") + (7 * games.time).astype("timedelta64[D]"),
            "home_team": [f"T{label}" for label in games.a],
            "away_team": [f"T{label}" for label in games.b],
            "home_score": games.margin.clip(min=0).astype(int),
            "away_score": (-games.margin).clip(min=0).astype(int),
        }
    )
    frame.write_csv(folder / "league.csv")
    return frame


@pytest.fixture
def games(league):
    return fb.read("league.csv")
