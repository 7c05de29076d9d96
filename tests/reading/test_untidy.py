"""However a table is saved, and whichever parser takes it, the games are the same."""

import csv
import datetime as dt
import io
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import formbook as fb
from formbook.reading.formats import delimited, streams

NAMES = ["Müller", "O'Neil, P.", 'Jo "Ace" Li', "NA", "007", "a;b", "Žofia", "#1"]
GAMES = st.lists(
    st.tuples(
        st.permutations(NAMES).map(lambda names: names[:2]),
        st.sampled_from([1, 0.5, 0, None]),
        st.datetimes(dt.datetime(1900, 1, 1), dt.datetime(2030, 1, 1)).map(
            lambda moment: moment.replace(microsecond=0)
        ),
        st.integers(0, 9999).map(lambda hundredths: hundredths / 100),
    ),
    min_size=1,
    max_size=30,
)
HABITS = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "lineterminator": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
)
RESULTS = st.sampled_from([("1", "0.5", "0"), ("1-0", "½-½", "0-1"), ("W", "D", "L")])
DATES = st.sampled_from(["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%d %b %Y %I:%M:%S %p"])
CELLS = st.sampled_from(["P", "", '"R"', ' "R"', '"R" ', 'R"', '"', '"R,S"', '"R\nS"', '"R""S"'])
DAMAGED_ROWS = st.builds(
    str.format, st.sampled_from(["{},Q,1", "P,{},1", "P,Q,1,{},{}"]), CELLS, CELLS
)


def read_by(parser, content, **options):
    """Small blocks send even a small file to polars."""
    if parser == "csv":
        return fb.read(io.BytesIO(content), **options)
    with (
        patch.multiple(streams, HEAD_BYTES=400, _BLOCK_BYTES=300),
        patch.object(delimited, "_BYTES_FOR_POLARS", 0),
    ):
        return fb.read(io.BytesIO(content), **options)


@pytest.mark.parametrize("parser", ["csv", "polars"])
@settings(max_examples=100)
@given(GAMES, HABITS, RESULTS, DATES, st.data())
def test_an_untidy_file_gives_the_games_in_it(parser, rows, games, habits, results, dates, data):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    point, padding, trailing = pick(".", ","), pick("", " "), pick([], ["", ""])
    header = [pick(str.upper, str.title)(name) for name in ("white", "black", "result", "date")]
    header = [padding + name for name in [*header, "weight"]]
    writer = csv.writer(text := io.StringIO(newline=""), **habits)
    writer.writerows([*pick([], [["Results, 2024; final"], []]), header + pick([], trailing)])
    for sides, result, time, weight in games:
        spelt = "" if result is None else results[int(2 - 2 * result)]
        cells = [*sides, spelt, time.strftime(dates), str(weight).replace(".", point)]
        writer.writerow([cell + padding for cell in cells] + trailing)
        writer.writerows(pick([], [], [[]], [[""] * 5], [header]))
    content = text.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    read = read_by(parser, content, mirrored=False)
    assert rows(read, "a b result time weight") == [(*sides, *rest) for sides, *rest in games]


@pytest.mark.filterwarnings("ignore::formbook.FormbookWarning")
@settings(max_examples=200)
@given(st.lists(DAMAGED_ROWS, max_size=6))
def test_both_parsers_agree_on_damaged_rows(rows, lines):
    content = "\n".join(["white,black,result,note", *["P,Q,1,"] * 60, *lines]).encode()
    answers = []
    for parser in ("csv", "polars"):
        try:
            answers.append(rows(read_by(parser, content)))
        except fb.InputError:
            answers.append("refused")
    assert answers[0] == answers[1]


@pytest.mark.filterwarnings("ignore::formbook.FormbookWarning")
@settings(max_examples=300)
@given(st.data())
def test_any_cells_give_games_or_an_input_error(data):
    others = "result winner score score1 score2 date round year month season home neutral weight"
    header = data.draw(st.lists(st.sampled_from(others.split()), unique=True, max_size=4))
    texts = "P Q 1 0 2 -1 1e999 3-1 W A x ½ 1,5 2024-01-05 1/2/24 20241301 ?"
    cells = st.sampled_from([*texts.split(), "", None, 1.5])
    records = data.draw(st.lists(st.fixed_dictionaries(dict.fromkeys(header, cells)), min_size=1))
    with suppress(fb.InputError):
        fb.inspect([{"team1": "P", "team2": "Q"} | record for record in records]).rows()


def test_a_large_file_keeps_the_spelling_of_winners_ids():
    lines = ["a,b,winner", *(f"{i:06},{i + 1:06},{i + i % 2:06}" for i in range(10_000))]
    assert fb.read(io.StringIO("\n".join(lines))).result.tolist() == [1, 0] * 5_000


def test_a_large_file_has_the_labels_that_games_gives(rows):
    rng = np.random.default_rng(0)
    a, b = (np.char.add(side, rng.integers(0, 500, 30_000).astype(str)) for side in "PQ")
    time = rng.random(30_000)
    lines = [
        "a,b,result,time",
        *(f"{x},{y},1,{t!r}" for x, y, t in zip(a, b, time.tolist(), strict=True)),
    ]
    games, expected = fb.read(io.StringIO("\n".join(lines))), fb.Games(a, b, 1, time=time)
    assert rows(games, "a b time") == rows(expected, "a b time")
    np.testing.assert_array_equal(games.contents.sides.a, expected.contents.sides.a)
    with pytest.raises(fb.InputError, match="line 30002, column 'time': 'soon'"):
        fb.read(io.StringIO("\n".join([*lines, "P,Q,1,soon"])))
