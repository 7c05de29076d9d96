"""What only shows in a process of its own."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import formbook as fb

FORMBOOK = [sys.executable, "-m", "formbook"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def formbook(line, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*FORMBOOK, *line.split()], text=True, check=False, **options)


def test_the_version_names_the_build_and_loads_no_heavy_library():
    settings = {"OMP_NUM_THREADS": "1", "FORMBOOK_ISA": "baseline", "PYTHONPROFILEIMPORTTIME": "1"}
    done = formbook("--version", env=os.environ | settings)
    assert re.fullmatch(
        rf"formbook {fb.__version__}\ncompiler: .+\ninstruction set: baseline\nthreads: 1.*\n",
        done.stdout,
    )
    assert not re.search(r"\| +(polars|rich|scipy|pandas)$", done.stderr, re.MULTILINE)


def test_threads_reach_the_kernels_and_change_no_result(run, league, monkeypatch):
    counts = []

    def count_threads(*_, **__):
        counts.append(fb.runtime.thread_count())
        return games

    games = fb.read("league.csv")
    monkeypatch.setattr("formbook.reading.read", count_threads)
    one, three = (run(f"tune league.csv --threads {n} -f csv").out for n in (1, 3))
    assert one == three
    assert counts == [1, 3 if fb._core.has_threads() else 1]


def test_a_file_on_standard_input_is_not_replaced(league):
    with Path("league.csv").open() as file:
        done = formbook("rate - -o league.csv", stdin=file)
    assert (done.returncode, "would replace the input" in done.stderr) == (2, True)


@posix_only
def test_a_closed_pipe_ends_quietly(league):
    reader, writer = os.pipe()
    os.close(reader)
    done = formbook(
        "rate league.csv -m bradley-terry", stdout=writer, env=os.environ | {"PYTHONUNBUFFERED": ""}
    )
    os.close(writer)
    assert done.returncode == 141
    assert done.stderr == "BradleyTerry() on 600 games of 12 competitors.\n"


@posix_only
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_ends_cleanly(league):
    screen, terminal = os.openpty()
    line = "sweep league.csv --grid ridge=1:9:2000 --grid half_life=9:99:500 --walk -o out.csv"
    with subprocess.Popen(
        [*FORMBOOK, *line.split()],
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        # A test runner in the background hands down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while b"/1000000" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    shown += os.read(screen, 65536)
    os.close(screen)
    assert b"Sweeping" in shown
    assert b"Traceback" not in shown
    assert not Path("out.csv").exists()
