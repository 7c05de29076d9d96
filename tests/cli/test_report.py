import base64
import re
import sys
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest

import formbook as fb
from formbook.catalogue import MODELS


def page():
    return Path("report.html").read_text("utf-8")


def headings():
    return re.findall("<h2>(.*?)</h2>", page())


def tables():
    def cells(row):
        return [unescape(cell) for cell in re.findall("<t[dh][^>]*>(.*?)</t[dh]>", row)]

    return [
        [
            dict(zip(cells(header), cells(row), strict=True))
            for row in re.findall("<tr>.*?</tr>", body)
        ]
        for header, body in re.findall("<thead>(.*?)</thead><tbody>(.*?)</tbody>", page())
    ]


def pictures():
    encoded = re.findall(r'src="data:image/svg\+xml;base64,(.*?)"', page())
    return [ElementTree.fromstring(base64.b64decode(svg)) for svg in encoded]


@pytest.fixture
def no_matplotlib(monkeypatch):
    for name in ["matplotlib", *(name for name in sys.modules if name.startswith("matplotlib."))]:
        monkeypatch.setitem(sys.modules, name, None)


def test_the_page_has_the_librarys_numbers(run, games):
    outcome = run("report league.csv -m bradley-terry --set half_life=100 --folds 3")
    model = fb.BradleyTerry(half_life=100)
    ratings, backtest = tables()
    expected = model.fit(games).ratings(interval=0.95)
    assert [row["competitor"] for row in ratings] == expected["competitor"].to_list()
    assert [float(row["upper"]) for row in ratings] == pytest.approx(expected["upper"], abs=1e-3)
    scores = {row["model"]: float(row["score"]) for row in backtest}
    assert scores.keys() == {"bradley-terry", "coin", "base rate", "win share"}
    score = fb.evaluate(model, fb.rolling_folds(games, 3)).score
    assert scores["bradley-terry"] == pytest.approx(score, abs=1e-5)
    assert headings()[2:] == ["Backtest", "Calibration", "History", "Schedule", "Time weights"]
    assert "from earlier games" in page()
    assert "the score flatters them" in page()
    assert len(pictures()) == 5
    assert set(re.findall('(?:src|href)="(.{5})', page())) == {"data:"}
    assert outcome.out == ""


@pytest.mark.parametrize("name", MODELS)
def test_every_model_gives_a_page_without_matplotlib(run, league, no_matplotlib, name):
    assert "formbook[plot]" in run(f"report league.csv -m {name} --folds 1").err
    assert headings() == ["Ratings", "Backtest"]
    assert [len(table) for table in tables()] == [12, 4]
    assert "pip install 'formbook[plot]'" in page()


def test_games_without_times_have_no_history_and_a_blend_has_members(run, league):
    league.drop("date").write_csv("votes.csv")
    run("report votes.csv -m blend --folds 2")
    assert headings()[2:] == ["Backtest", "Calibration", "Schedule", "Members"]
    assert "from other games" in page()


def test_three_games_with_hostile_names(run):
    names = ["<script>alert(1)</script>", '$x$ & "y"', "_北京国安"]
    pl.DataFrame({"a": names, "b": [*names[1:], names[0]], "result": [1, 1, 0]}).write_csv("3.csv")
    assert "no backtest" in run("report 3.csv --title '</title><b>'").err
    assert "<script" not in page()
    assert "<b>" not in page()
    assert "There is none: 5 folds need at least 5 results" in page()
    assert [row["competitor"] for row in tables()[0]] == names
    assert set(names) <= set(pictures()[0].itertext())
    first = page()
    run("report 3.csv --title '</title><b>'")
    assert page() == first


def test_the_long_inactive_are_only_in_the_full_table(run, league, no_matplotlib):
    old = league[:8].with_columns(
        pl.col("date").dt.offset_by("-20y"),
        home_team=pl.lit("Gone"),
        away_team=pl.lit("T0"),
        home_score=pl.lit(99, pl.Int64),
    )
    pl.concat([old, league]).write_csv("long.csv")
    run("report long.csv -m bradley-terry")
    active, everyone, _ = tables()
    assert (len(active), len(everyone), everyone[0]["competitor"]) == (12, 13, "Gone")


def test_bad_options_write_nothing(refused, league):
    assert "forecasts margins" in refused("report league.csv -m elo --metric margin_rmse")
    assert "league.csv" in refused("report league.csv -o league.csv")
    assert "folder does not exist" in refused("report league.csv -o absent/report.html")
    assert not Path("report.html").exists()


def test_a_real_season(run, data):
    run(f"report {data / 'premier_league' / 'epl0405.csv'} -m bradley-terry")
    assert tables()[0][0]["competitor"] == "Chelsea"
    assert "380 games of 20 competitors from 2004-08-14 to 2005-05-15" in page()


def test_each_fold_is_fitted_once(run, league, monkeypatch):
    sizes, backtest = [], fb.Elo.backtest

    def noted(model, train, *others):
        sizes.append(len(train))
        return backtest(model, train, *others)

    monkeypatch.setattr(fb.Elo, "backtest", noted)
    run("report league.csv -m elo --folds 3")
    assert "Calibration" in headings()
    assert len(sizes) == len(set(sizes)) == 3
