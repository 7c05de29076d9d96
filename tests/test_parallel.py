"""Living with processes, threads and limits. What could hang runs in a child, with a time limit."""

import builtins
import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

import formbook as fb
from formbook.runtime import thread_count

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not fb._core.has_threads(), reason="needs Linux and OpenMP"
)

LIMIT = 120
PRELUDE = """
import os, signal, sys
import numpy as np
import formbook as fb
from formbook.runtime import thread_count

games = fb.simulate_league(2000, 160_000)

def skills(n_threads=2):
    return fb.BradleyTerry().fit(games, n_threads=n_threads).skill_.tobytes()

def os_threads():
    return len(os.listdir("/proc/self/task"))
"""


@pytest.fixture
def start(tmp_path):
    """Starts a script whose main part is the given code."""
    children = []

    def start(code):
        script = tmp_path / "script.py"
        main = textwrap.indent(textwrap.dedent(code), "    ")
        script.write_text(f'{PRELUDE}\nif __name__ == "__main__":\n{main}')
        environment = {name: value for name, value in os.environ.items() if "OMP_" not in name}
        children.append(
            subprocess.Popen(
                [sys.executable, script],
                stdout=subprocess.PIPE,
                text=True,
                env=environment | {"OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
            )
        )
        return children[-1]

    yield start
    for child in children:
        with child:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)


@pytest.fixture
def run(start):
    def run(code):
        child = start(code)
        printed = child.communicate(timeout=LIMIT)[0]
        assert child.returncode == 0
        return printed.split()

    return run


@pytest.fixture(scope="module")
def games():
    return fb.simulate_league(2000, 160_000)


@pytest.fixture
def several_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    if thread_count() < 2:
        pytest.skip("there is only one core")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_child_process_fits_after_its_parent_used_threads(run, method):
    assert run(f"""
        import multiprocessing
        expected = skills()
        assert os_threads() > 1
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            print(pool.map(skills, [2, 3]) == [expected] * 2, skills() == expected)
    """) == ["True", "True"]


def test_a_forked_child_tunes_after_its_parent_did(run):
    assert run("""
        import multiprocessing
        folds = fb.rolling_folds(games[:5000], 2)

        def tuned():
            best = fb.tune(fb.Elo(), folds, budget=40, n_threads=2)
            return best.score, best.trials["score"].to_list()

        expected = tuned()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply(tuned) == expected)
    """) == ["True"]


def test_joblibs_workers_share_the_cores(run):
    assert run("""
        from joblib import Parallel, cpu_count, delayed
        expected = skills()
        job = delayed(lambda: (skills(None), thread_count()))
        print(Parallel(2)([job(), job()]) == [(expected, max(cpu_count() // 2, 1))] * 2)
    """) == ["True"]


def test_python_threads_may_work_at_once(games):
    folds = fb.rolling_folds(games[:20_000], 2)

    def work(ridge):
        model = fb.BradleyTerry(ridge=ridge)
        table = fb.sweep(model, {"half_life": range(1, 9)}, folds, n_threads=2)
        return model.fit(games, n_threads=2).skill_.tolist(), table["score"].to_list()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(work, [1, 2, 3], timeout=LIMIT)) == list(map(work, [1, 2, 3]))


def test_a_busy_core_changes_no_result(run):
    assert run("""
        import multiprocessing
        expected = skills(1)
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

        def spin():
            while True:
                pass

        multiprocessing.get_context("fork").Process(target=spin, daemon=True).start()
        print(skills(2) == expected)
    """) == ["True"]


def test_the_argument_comes_before_the_environment(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7,2")
    assert (thread_count(), thread_count(3), thread_count(3, work=100)) == (7, 3, 1)
    assert thread_count(10**6) == 1024


@pytest.mark.parametrize("value", ["", "0", "-2", "many"])
def test_a_senseless_variable_is_passed_over(monkeypatch, value):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    expected = thread_count()
    monkeypatch.setenv("OMP_NUM_THREADS", value)
    assert thread_count() == expected


@pytest.mark.usefixtures("several_cores")
def test_threadpoolctl_limits_the_default(monkeypatch):
    threadpoolctl = pytest.importorskip("threadpoolctl")
    with threadpoolctl.threadpool_limits(1):
        assert (thread_count(), thread_count(2)) == (1, 2)
        monkeypatch.setenv("OMP_NUM_THREADS", "7")
        assert thread_count() == 1
    assert thread_count() == 7


@pytest.mark.usefixtures("several_cores")
def test_a_container_quota_limits_the_default(monkeypatch, tmp_path):
    quota, real_open, real_exists = tmp_path / "cpu.max", open, os.path.exists

    def mocked(path):
        return quota if path == "/sys/fs/cgroup/cpu.max" else path

    with monkeypatch.context() as patch:
        patch.setattr(builtins, "open", lambda path, *a, **k: real_open(mocked(path), *a, **k))
        patch.setattr(os.path, "exists", lambda path: real_exists(mocked(path)))
        # An answer stands for a second, so each call is made a second after the last.
        patch.setattr("formbook.runtime.time", SimpleNamespace(monotonic=count().__next__))
        quota.write_text("50000 100000")
        assert thread_count() == 1
        quota.write_text("200000 100000")
        assert thread_count() == 2


def test_small_work_and_an_affinity_of_one_core_get_one_thread(run):
    assert run("""
        before = os_threads()
        fb.BradleyTerry().fit(fb.simulate_league(), n_threads=before + 1)
        print(os_threads() - before)
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(thread_count())
    """) == ["0", "1"]


def test_the_process_is_left_as_it_was(games):
    limit = fb._core.thread_limit()
    fb.BradleyTerry(ridge=1, half_life=0.05).fit(games, n_threads=limit + 1)
    assert fb._core.thread_limit() == limit
    assert np.float64(2.0**-1060) * 2 > 0  # Subnormals have not been switched off.


def test_sums_have_the_same_bits_at_any_thread_count(games):
    for model in (fb.BradleyTerry(ridge=1), fb.Massey(ridge=1), fb.Ferreira()):
        one, three = (model.clone().fit(games, n_threads=n).skill_ for n in (1, 3))
        assert one.tobytes() == three.tobytes()


def test_pairs_of_very_many_competitors_do_not_overflow():
    a = np.arange(70_000)
    ring = fb.Games(a, np.roll(a, -1), margin=np.where(a % 2, 1, -1))
    skill = fb.Massey(ridge=1).fit(ring).skill_
    assert skill == pytest.approx(np.where(a % 2, 0.4, -0.4), abs=1e-4)


def test_a_kernel_refuses_an_index_that_it_cannot_trust():
    codes = np.array([0, 1], dtype=np.int32)
    with pytest.raises(ValueError, match="out of range"):
        fb._core.Games(2, codes, codes + 1)
    with pytest.raises(TypeError):
        fb._core.Games(2, codes.astype(np.int64), codes)


def test_an_exception_within_threads_reaches_python(games):
    view = fb.models.coding.Coding.of(games[:1000], ())[1]
    folds = [fb._core.Fold(view, view)] * 4
    evaluator = fb._core.Evaluator(fb.runtime.engine(), "bradley-terry", folds, 2)
    batch = fb._core.Batch(["ridge"], np.ones((1, 1)), 1, np.ones(1, np.int32), True)
    with pytest.raises(ValueError, match="is missing"):
        evaluator.score(batch, fb._core.Metric.log_loss, 2)


@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="ASan needs address space")
def test_a_lack_of_memory_within_threads_is_a_memory_error(run):
    assert run("""
        import resource
        from formbook.validation.evaluator import Evaluator
        a = np.arange(0, 800_000, 2)
        pairs = fb.Games(a, a + 1, 1)
        evaluator = Evaluator(fb.BradleyTerry(), [fb.Fold(pairs, pairs[:9])] * 2, "brier", 2, 16)
        in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        usual = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**23, usual[1]))
        try:
            evaluator.score({"ridge": np.arange(1.0, 17)})
        except MemoryError:
            print("raised")
        resource.setrlimit(resource.RLIMIT_AS, usual)
        print(skills(2) == skills(1))
    """) == ["raised", "True"]


@pytest.mark.parametrize("n_threads", [1, 2])
def test_ctrl_c_stops_a_kernel_that_would_run_for_minutes(run, n_threads):
    assert run(f"""
        import threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        untimed = fb.Games(games.a, games.b, games.result)
        walk = fb.Fold(untimed[:80_000], untimed[80_000:], walk=True)
        score_batch = fb.validation.evaluator.Evaluator.score_batch

        def interrupted(*arguments):
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            return score_batch(*arguments)

        fb.validation.evaluator.Evaluator.score_batch = interrupted
        try:
            fb.sweep(fb.BradleyTerry(), dict(ridge=range(1, 99)), walk, n_threads={n_threads})
        except fb.Interrupted as stopped:
            print(len(stopped.trials), stopped.params)
        print(skills(2) == skills(1))
    """) == ["0", "None", "True"]


def test_an_interrupted_fit_leaves_the_model_as_it_was(games, monkeypatch):
    model = fb.BradleyTerry(ridge=1).fit(games)
    before = model.learned

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(fb._core.Engine, "fit", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(games[:100])
    assert model.learned is before
