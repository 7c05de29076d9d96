import json
import os
from pathlib import Path

import polars as pl
import pytest

import formbook as fb
from formbook.cli.layout import lay_out
from formbook.spreadsheet import visible

ODD_NAMES = [
    "=1+1",
    "[red]x",
    "a\x1b[2Jb",
    "c\x9bd",
    "@x",
    'q,"r"',
    "'s-Hertogenbosch",
    "007",
    "東京",
]


@pytest.fixture
def odd_model():
    games = fb.Games(ODD_NAMES, ODD_NAMES[1:] + ODD_NAMES[:1], 1)
    fb.save(fb.BradleyTerry().fit(games), "odd.fbk")
    pl.DataFrame({"x": games.a.tolist(), "y": games.b.tolist()}).write_csv("odd.csv")


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("r.csv", pl.read_csv),
        ("r.JSON", pl.read_json),
        ("r.parquet", pl.read_parquet),
        ("r", pl.read_csv),
    ],
)
def test_a_file_gets_its_suffixs_format_and_every_digit(run, games, name, read):
    outcome = run(f"rate league.csv -m bradley-terry -o {name}")
    assert outcome.out == ""
    assert f"Wrote 12 rows to {name}" in outcome.err
    expected = fb.BradleyTerry().fit(games).ratings().drop("last_played")
    assert read(name).drop("last_played").equals(expected)
    assert read(name)["last_played"].cast(str).max() == "2020-10-07"


@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_no_control_character_reaches_a_terminal(run, odd_model, format):
    for line in run(f"rate --load odd.fbk -f {format}").out.split("\n"):
        assert visible(line) == line


def test_a_table_shows_names_as_they_are_spelt(run, odd_model):
    shown = [line.split()[1] for line in run("rate --load odd.fbk").out.splitlines()[2:]]
    assert shown == ["=1+1", "[red]x", r"a\x1b[2Jb", r"c\x9bd", *ODD_NAMES[4:]]


def test_json_and_parquet_keep_names_exactly(run, odd_model):
    assert run("rate --load odd.fbk -f json").column("competitor") == ODD_NAMES
    run("rate --load odd.fbk -o odd.parquet")
    assert pl.read_parquet("odd.parquet")["competitor"].to_list() == ODD_NAMES


def test_csv_holds_no_formula(run, odd_model):
    cells = run("rate --load odd.fbk -f csv").column("competitor")
    assert cells == ["'=1+1", "[red]x", r"'a\x1b[2Jb", r"'c\x9bd", "'@x", *ODD_NAMES[5:]]


def test_columns_line_up_with_wide_characters_and_gaps():
    columns = {
        "name": ["東京", "Rome"],
        "p": [0.1234567, -1e-9],
        "n": [None, 1200],
        "t": [1.5, 2.0],
    }
    assert lay_out(columns) == [
        "name       p     n    t",
        "----  ------  ----  ---",
        "東京  0.1235        1.5",
        "Rome  0.0000  1200    2",
    ]


def test_prose_wraps_to_the_terminal():
    lines = lay_out({"k": ["x"], "meaning": ["one two three four five six"]}, width=23)
    assert lines[1:] == ["-  " + "-" * 20, "x  one two three four\n   five six"]


@pytest.mark.parametrize(
    "line",
    [
        "rate league.csv -o league.csv",
        "rate league.csv -o ./sub/../league.csv",
        "rate league.csv -o soft.csv",
        "rate league.csv -o hard.csv",
        "rate soft.csv --save league.csv",
        "rate 'l*.csv' -o league.csv",
        "rate soft.csv --aliases names.csv -o names.csv",
        "rate league.csv --load model.fbk --save model.fbk",
        "predict names.csv --games league.csv -o league.csv",
        "predict names.csv --games league.csv -o names.csv",
        "tune league.csv --params params.json --save-params params.json",
        "tune league.csv --trials league.csv",
        "inspect league.csv -o league.csv",
        "tune league.csv -o params.json --save-params params.json",
        "rate league.csv -o new.csv --save ./new.csv",
    ],
)
def test_no_output_replaces_an_input_or_another_output(refused, league, folder, line):
    Path("sub").mkdir()
    Path("soft.csv").symlink_to("league.csv")
    Path("hard.csv").hardlink_to("league.csv")
    for name in ("names.csv", "model.fbk", "params.json"):
        Path(name).write_text("{}")
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    assert "would replace the" in refused(line)
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o no/out.csv", "cannot write no/out.csv: its folder does not exist"),
        ("--save-params .", "cannot write .: it is a folder"),
        ("-o out.xlsx", "cannot tell the format of out.xlsx"),
        ("--trials out.csv.gz", "cannot tell the format of out.csv.gz"),
        ("-o out.csv -f json", "--format json does not suit the name out.csv"),
    ],
)
def test_outputs_are_checked_before_any_input_is_read(refused, options, message):
    assert message in refused(f"tune absent.csv {options}")


def test_a_full_disk_leaves_the_earlier_file(run, league, folder, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    Path("out.json").write_text("[]")
    monkeypatch.setattr(os, "fsync", fail)
    assert "No space left" in run("rate league.csv -o out.json", status=1).err
    assert json.loads(Path("out.json").read_text()) == []
    assert sorted(path.name for path in folder.iterdir()) == ["league.csv", "out.json"]


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_is_written_to_and_not_replaced(run, league):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        run("rate league.csv -o pipe")
        assert pipe.read() == run("rate league.csv -f csv").out


@pytest.mark.parametrize("time", ["7", "7.5", "2024-02-01", "2024-02-01T18:30:00.000000"])
def test_times_are_written_as_plainly_as_they_can_be(run, time):
    Path("one.csv").write_text(f"winner,loser,time\nAnn,Bo,{time}\n")
    assert run("rate one.csv -f csv").column("last_played") == [time, time]
