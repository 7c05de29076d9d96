import datetime as dt
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import formbook as fb
from formbook import _core
from tests.leagues import football, skills

LABELS = st.integers(-(2**63), 2**63 - 1) | st.integers(0, 5) | st.text("ab07é", min_size=1)


@given(
    st.lists(
        st.tuples(LABELS, LABELS).filter(lambda pair: str(pair[0]) != str(pair[1])), min_size=1
    )
)
def test_labels_come_back_as_given(pairs):
    a, b = zip(*pairs, strict=True)
    games = fb.Games(a, b)
    assert list(map(str, [*games.a, *games.b])) == list(map(str, a + b))


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series])
def test_columns_may_come_from_any_library(column):
    games = fb.Games(
        column(["x", "y"]), column(["y", "z"]), column([1.0, 0.5]), time=column([3, 4])
    )
    assert (games.a.tolist(), games.result.tolist(), games.time.tolist()) == (
        ["x", "y"],
        [1, 0.5],
        [3, 4],
    )


def test_73_and_its_text_are_one_but_007_is_not_7():
    model = fb.BradleyTerry().fit(fb.Games([73, 7], [7, 8], 1))
    assert model.unseen(fb.Games(["73", "007"], ["7", "8"])).tolist() == [False, True]
    assert set(skills(model.update(fb.Games(["73"], ["007"], 1)))) == {"73", "7", "8", "007"}


@pytest.mark.parametrize("instruction_set", _core.instruction_sets())
def test_results_follow_from_scores(instruction_set, monkeypatch):
    monkeypatch.setenv("FORMBOOK_ISA", instruction_set)
    games = fb.Games([0] * 20, [1] * 20, score_a=[3, 1, 0, None] * 5, score_b=[1, 1, 2, None] * 5)
    assert_array_equal(games.result, [1, 0.5, 0, np.nan] * 5)
    assert_array_equal(games.margin, [2, 0, -2, np.nan] * 5)
    assert games.played.sum() == 15


@pytest.mark.parametrize("row", [1, 18])
@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("margin", 1, np.inf),
        ("result", 1, 2),
        ("result", 1, "won"),
        ("weight", 1, -1),
        ("weight", 1, np.nan),
        ("home", 0, 2),
        ("time", 1, np.nan),
        ("time", "2020-01-01", "soon"),
        ("a", "A", None),
        ("a", "A", ""),
        ("a", 1, 1.5),
        ("b", "B", "A"),
    ],
)
def test_a_bad_value_is_named_with_its_row_and_column(column, good, bad, row):
    values = [good] * 19
    values[row] = bad
    with pytest.raises(fb.InputError) as raised:
        fb.Games(**{"a": ["A"] * 19, "b": ["B"] * 19, column: values})
    assert str(raised.value).startswith(f"row {row}, column {column!r}: {bad!r}"[:-1])


def test_columns_must_have_one_length():
    with pytest.raises(fb.InputError, match="result has 3 values, but there are 2 games"):
        fb.Games([1, 2], [2, 3], [1, 0, 1])


def test_games_are_immutable_copies():
    result = np.array([1.0, 0.0])
    games = fb.Games([1, 2], [2, 3], result)
    result[0] = 0
    for copy in (games, pickle.loads(pickle.dumps(games))):
        assert copy.result[0] == 1
        with pytest.raises(ValueError, match="read-only"):
            copy.result[0] = 0


def test_dates_with_zones_become_utc_days():
    noon = dt.datetime(1970, 1, 2, 14, tzinfo=dt.timezone(dt.timedelta(hours=2)))
    for time in ([noon], pd.Series([noon]), [noon.isoformat()]):
        assert fb.Games([1], [2], time=time).clock.tolist() == [1.5]


def test_parts_join_back_into_the_whole():
    games = football()
    joined = fb.concat([games[:100], games[np.arange(100, 300)], games[np.arange(400) >= 300]])
    for name in ("a", "b", "result", "time", "home", "context"):
        assert_array_equal(getattr(joined, name), getattr(games, name))
    with pytest.raises(fb.InputError, match="some of these games have"):
        fb.concat([games, fb.Games([1], [2], 1)])


def test_a_simulated_league_is_seeded_and_its_skills_are_real():
    league = fb.simulate_league(50, 20_000, drift=0, seed=1)
    assert_array_equal(league.margin, fb.simulate_league(50, 20_000, drift=0, seed=1).margin)
    model = fb.BradleyTerry().fit(league)
    assert np.corrcoef(model.skill_, league.skills[model.competitors_])[0, 1] > 0.98
    assert model.home_advantage_ == pytest.approx(0.3, abs=0.05)


def test_the_bindings_check_codes_and_types():
    codes = np.array([0, 5], dtype=np.int32)
    with pytest.raises(ValueError, match="out of range"):
        _core.Games(5, codes, codes)
    with pytest.raises(TypeError):
        _core.Games(6, codes.astype(np.int64), codes)


def test_importing_and_fitting_load_only_numpy():
    script = (
        "import sys, formbook as fb; fb.BradleyTerry().fit(fb.Games([1], [2], 1));"
        "print(*{'polars', 'scipy', 'pandas', 'joblib', 'rich', 'sklearn'} & set(sys.modules))"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, check=True
        ).stdout.split()
        == []
    )
