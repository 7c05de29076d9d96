"""Tries an installed wheel that has no extras: the demo, a threaded tuning and a fork."""

import multiprocessing
import subprocess
import sys
from pathlib import Path

import formbook as fb

FOLDS = fb.rolling_folds(fb.simulate_league(300, 20_000), 3)


def tuned_score() -> float:
    """The result of a tuning on two threads."""
    return fb.tune(fb.BradleyTerry(), FOLDS, n_threads=2).score


def main() -> None:
    """Stop with an error at the first thing that is wrong."""
    command = Path(sys.executable).with_name("formbook")
    subprocess.run([command, "--version"], check=True)
    subprocess.run([command, "demo"], check=True)
    if sys.platform == "linux":
        assert "formbook.libs/libgomp" in Path("/proc/self/maps").read_text()

    expected = tuned_score()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(tuned_score).get(timeout=120) == expected

    try:
        fb.tune(fb.BradleyTerry(), FOLDS, method="optuna")
    except ImportError as error:
        message = str(error)
    else:
        message = "optuna is installed"
    assert "formbook[optuna]" in message, message


if __name__ == "__main__":
    main()
