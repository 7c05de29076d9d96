import os
import pickle
import runpy
import shutil
import signal
import sqlite3
import subprocess
import sys
from argparse import Namespace
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import formbook as fb
from formbook.tuning.objectives.models import KernelObjective

FIXTURES = Path(__file__).parents[1] / "fixtures" / "journal"
SMALL = {"ridge": [1, 2]}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "search.journal"


@pytest.fixture
def fitted(monkeypatch):
    """How many candidates each batch had that a kernel finished."""
    sizes, score = [], KernelObjective.score

    def counted(self, batch):
        outcomes = score(self, batch)
        sizes.append(len(batch.candidates))
        return outcomes

    monkeypatch.setattr(KernelObjective, "score", counted)
    return sizes


def test_an_interrupted_sweep_resumes_to_the_same_bits(folds, grid, path, fitted, ctrl_c_after):
    sweep = partial(fb.sweep, fb.BradleyTerry(), grid, folds)
    unbroken = sweep()
    fitted.clear()
    with pytest.raises(fb.Interrupted, match="Run it again") as caught:
        sweep(journal=path, n_threads=1, progress=ctrl_c_after(1))
    assert 0 < len(caught.value.trials) == len(fb.read_journal(path)) < 1000
    assert sweep(journal=path, n_threads=3).equals(unbroken)
    assert sweep(journal=path).equals(unbroken)
    assert sum(fitted) == 1000
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("method", ["climb", "nelder_mead", "optuna"])
def test_an_interrupted_tune_resumes_to_the_same_bits(folds, path, fitted, ctrl_c_after, method):
    tune = partial(fb.tune, fb.Ferreira(), folds, method=method, budget=48)
    unbroken = tune()
    fits = sum(fitted)
    for count in (1, 25):
        with pytest.raises(fb.Interrupted):
            tune(journal=path, progress=ctrl_c_after(count))
    for _ in range(2):
        resumed = tune(journal=path)
        assert (resumed.params, resumed.score) == (unbroken.params, unbroken.score)
        assert resumed.trials.equals(unbroken.trials)
    assert sum(fitted) == 2 * fits
    stored = fb.read_journal(path)["score"]
    assert sorted(stored) == sorted(unbroken.trials["score"])


def sweep_in_child(path, folds, grid, code):
    """Runs the code, and then a sweep with its ``progress``."""
    script = (
        "import os, pickle, resource, sys, formbook as fb\n"
        "path, folds, grid = pickle.load(sys.stdin.buffer)\n"
        f"{code}\n"
        "fb.sweep(fb.BradleyTerry(), grid, folds, journal=path, n_threads=1, progress=progress)"
    )
    given = pickle.dumps((path, folds, grid))
    return subprocess.run(
        [sys.executable, "-c", script], input=given, capture_output=True, timeout=120
    )


KILL = "progress = lambda *_: os.kill(os.getpid(), 9)"
KILL_WITHIN_A_WRITE = """
from formbook.tuning import journal
def doomed(self):
    self._file.database.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE trials SET score = 0")
    os.kill(os.getpid(), 9)
def progress(*_):
    journal.Journal.commit = doomed
"""
FILL_THE_DISK = """
def progress(*_):
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 5000,) * 2)
"""


@posix_only
@pytest.mark.parametrize(
    "code", [KILL, KILL_WITHIN_A_WRITE, FILL_THE_DISK], ids=["kill", "torn write", "full disk"]
)
def test_a_crash_loses_only_the_batch_in_flight(folds, grid, path, fitted, code):
    child = sweep_in_child(path, folds, grid, code)
    if code is FILL_THE_DISK:
        assert b"OSError: cannot write the journal" in child.stderr
    else:
        assert child.returncode == -signal.SIGKILL
    kept = len(fb.read_journal(path))
    resumed = fb.sweep(fb.BradleyTerry(), grid, folds, journal=path)
    assert 0 < kept == 1000 - sum(fitted) < 1000
    assert resumed.equals(fb.sweep(fb.BradleyTerry(), grid, folds))


def test_a_larger_search_tries_only_what_is_new(folds, path, fitted):
    first = fb.sweep(fb.BradleyTerry(), {"ridge": [1, 3], "pull": [0, 1]}, folds, journal=path)
    second = fb.sweep(fb.BradleyTerry(), {"pull": [0, 1], "ridge": [1, 2, 3]}, folds, journal=path)
    assert fitted == [4, 2]
    assert set(first["score"]) < set(second["score"])


def test_it_can_be_read_during_the_run(folds, grid, path):
    seen = []

    def read(done, _most):
        seen.append((done, len(fb.read_journal(path))))

    table = fb.sweep(fb.BradleyTerry(), grid, folds, journal=path, n_threads=1, progress=read)
    assert len(seen) > 1
    assert all(done == stored for done, stored in seen)
    assert sorted(fb.read_journal(path).rows()) == table.rows()


def test_a_reader_that_holds_the_file_delays_only_the_writing(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:

        def hold_for_a_while(done, _most):
            if done == 1:
                reader.executescript("BEGIN; SELECT * FROM trials")
            if done == 2:
                reader.rollback()

        fb.sweep(lambda x: x, {"x": [3, 4]}, journal=path, progress=hold_for_a_while)
    assert fb.read_journal(path).rows() == [(3, 3), (4, 4)]


def test_a_function_resumes_with_its_failures_and_its_own_state(path, ctrl_c_after):
    calls = []

    def cost(x, layers):
        calls.append(x)
        return 1 / x + len(layers)

    sweep = partial(fb.sweep, cost, {"x": [0, 1, 2], "layers": [(8, 8)]}, journal=path)
    with pytest.raises(fb.Interrupted):
        sweep(progress=ctrl_c_after(2))
    with pytest.warns(fb.FormbookWarning, match="ZeroDivisionError"):
        table = sweep()
    assert calls == [0, 1, 2]
    assert table["score"][1:].to_list() == [3, 2.5]
    assert table["failure"].equals(fb.read_journal(path)["failure"])


def with_one_result_changed(folds):
    train = folds[0].train
    result = np.where(np.arange(len(train)) == 5, 0.25, train.result)
    changed = fb.Games(train.a, train.b, result, margin=train.margin, time=train.time, home=1)
    return [fb.Fold(changed, folds[0].test), *folds[1:]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _: {"model": fb.Massey()}, "model was"),
        (lambda _: {"model": fb.BradleyTerry(scale=0.5)}, "scale was 1.0, and is 0.5"),
        (lambda _: {"metric": "brier"}, "metric was"),
        (lambda _: {"metric": lambda games, chances: 0}, "metric was"),
        (lambda folds: {"folds": folds[:2]}, "games or folds"),
        (lambda folds: {"folds": with_one_result_changed(folds)}, "games or folds"),
        (lambda folds: {"folds": [fb.Fold(f.train, f.test, walk=True) for f in folds]}, "folds"),
    ],
)
def test_the_journal_of_another_search_is_refused(folds, path, change, message):
    call = {"model": fb.BradleyTerry(), "grid": SMALL, "folds": folds, "journal": path}
    fb.sweep(**call)
    before = path.read_bytes()
    with pytest.raises(fb.InputError, match=f"another search.*{message}"):
        fb.sweep(**call | change(folds))
    assert path.read_bytes() == before


def closure_of(values):
    def helper():
        return np.sum(values)

    return lambda x: x + helper()


class Offset:
    def __init__(self, amount):
        self.amount = amount

    def __call__(self, x):
        return x + self.amount


@pytest.mark.parametrize(
    "make",
    [
        lambda n: closure_of(np.arange(n)),
        lambda n: closure_of([n]),
        lambda n: partial(lambda x, options: x + options.n, options=Namespace(n=n)),
        lambda n: partial(lambda x, y: x + y, y=n),
        lambda n: [lambda x: x + 1, lambda x: x - 1][n - 2],
        Offset,
    ],
)
def test_a_function_is_known_by_its_code_and_the_values_that_it_reads(path, make):
    for _ in range(2):
        fb.sweep(make(2), {"x": [1]}, journal=path)
    with pytest.raises(fb.InputError, match="another search"):
        fb.sweep(make(3), {"x": [1]}, journal=path)


def test_a_learner_is_known_by_its_settings_data_and_folds(path):
    ridge = pytest.importorskip("sklearn.linear_model").Ridge
    x = np.random.default_rng(0).normal(size=(20, 2))
    call = {"model": ridge(), "grid": {"alpha": [1]}, "folds": 2, "data": (x, x[:, 0])}
    sweep = partial(fb.sweep, **call, metric="rmse", journal=path)
    assert sweep().equals(sweep(model=ridge(), data=(np.asfortranarray(x), x[:, 0].copy())))
    for change in ({"model": ridge(tol=0.1)}, {"folds": 3}, {"data": (x, x[:, 1])}):
        with pytest.raises(fb.InputError, match="another search"):
            sweep(**change)


def test_values_that_would_be_stored_alike_are_refused(path):
    with pytest.raises(fb.InputError, match="cannot tell the values of shift apart"):
        fb.sweep(lambda shift: shift(0), {"shift": [Offset(1), Offset(2)]}, journal=path)


def a_database(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE trials (name)")


@pytest.mark.parametrize(
    "write",
    [lambda path: path.write_text("a,b\n" * 300), lambda path: path.write_text("x"), a_database],
)
def test_any_other_file_is_left_as_it_is(folds, path, write):
    write(path)
    before = path.read_bytes()
    with pytest.raises(fb.InputError, match="not a formbook journal"):
        fb.sweep(fb.BradleyTerry(), SMALL, folds, journal=path)
    with pytest.raises(fb.InputError, match="not a formbook journal"):
        fb.read_journal(path)
    assert path.read_bytes() == before


def test_a_path_that_cannot_hold_a_journal_is_refused(folds, path):
    for wrong in (path.parent, path / "below", os.devnull, "", True):
        with pytest.raises(fb.InputError):
            fb.sweep(fb.BradleyTerry(), SMALL, folds, journal=wrong)
    with pytest.raises(fb.InputError, match="no such file"):
        fb.read_journal(path)
    assert not path.exists()


def test_a_damaged_journal_and_a_newer_one_are_refused(path):
    whole = (FIXTURES / "format_1.sqlite").read_bytes()
    path.write_bytes(whole[:5000])
    with pytest.raises(fb.InputError, match="damaged"):
        fb.read_journal(path)
    path.write_bytes(whole)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(fb.InputError, match="needs a newer formbook"):
        fb.read_journal(path)


@pytest.mark.filterwarnings("ignore:2 of 6 candidates failed")
@pytest.mark.parametrize("released", sorted(FIXTURES.glob("*.sqlite")), ids=lambda file: file.stem)
def test_the_journals_of_earlier_releases_resume(released, path, fitted):
    sweep = runpy.run_path(FIXTURES / "make.py")["sweep"]
    resumed = sweep(shutil.copy(released, path))
    assert (fitted, len(fb.read_journal(path))) == ([], 6)
    afresh = sweep(None)
    assert resumed.drop("score").equals(afresh.drop("score"))
    assert list(resumed["score"]) == pytest.approx(list(afresh["score"]), abs=1e-5, nan_ok=True)
