"""Times every public operation, through every interface: ``python -m bench.everything [size ...]``.

The first row, the time to copy the games' arrays once, is the yardstick where there is no peer.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import formbook as fb
from bench.harness import duration, machine, print_table
from formbook.catalogue import MODELS
from formbook.models.compiled import CompiledModel

SIZES = {
    "400": (20, 400),
    "65k": (7000, 65_000),
    "2m": (100_000, 2_000_000),
    "20m": (1_000_000, 20_000_000),
}
_MOST_FOR_SEARCHES = 100_000
"""Above this many games, what takes hundreds of fits is left out."""

Jobs = Iterator[tuple[str, Callable[[], object]]]


def _columns(competitors: int, size: int) -> dict[str, np.ndarray]:
    league = fb.simulate_league(competitors, size)
    base = np.random.default_rng(0).poisson(1, size)
    goals = np.ceil(np.abs(league.margin) / 10) * np.sign(league.margin)
    scores = {"score_a": base + goals.clip(min=0), "score_b": base - goals.clip(max=0)}
    return {"a": league.a, "b": league.b, **scores, "time": league.time, "home": league.home}


def _reading(columns: dict[str, np.ndarray], folder: Path) -> Jobs:
    named = pl.DataFrame(columns).with_columns(
        pl.format("player {}", side).alias(side) for side in "ab"
    )
    in_pandas = pd.DataFrame({name: named[name].to_numpy() for name in named.columns})
    options = {name: name for name in columns}
    named.write_csv(path := folder / "games.csv")
    flags = [f"--{name.replace('_', '-')}={name}" for name in columns]
    command = [
        sys.executable,
        "-m",
        "formbook",
        "rate",
        path,
        *flags,
        "-m",
        "bradley-terry",
        "-o",
        folder / "out.csv",
    ]
    yield "`Games` from arrays", lambda: fb.Games(**columns)
    yield "`read`, polars frame", lambda: fb.read(named, **options)
    yield "`read`, pandas frame", lambda: fb.read(in_pandas, **options)
    yield "`read`, CSV", lambda: fb.read(path, **options)
    yield (
        "`formbook rate`, whole process",
        lambda: subprocess.run(command, check=True, capture_output=True),
    )


def _models(games: fb.Games, folder: Path) -> Jobs:
    earlier, latest = games[games.time < 100], games[games.time == 100]
    for model in (kind() for kind in MODELS.values() if issubclass(kind, CompiledModel)):
        yield f"`{type(model).__name__}.fit`", lambda model=model: model.fit(games)
    for model in (fb.BradleyTerry(), fb.Kalman()):
        name, fitted = type(model).__name__, model.fit(earlier)
        yield f"`{name}.predict`", lambda m=fitted: m.predict(games)
        yield f"`{name}.ratings`", fitted.ratings
        yield f"`{name}.update`, the last 1%", lambda m=fitted: _copy(m).update(latest)
        yield f"`{name}.history(every=10)`", lambda m=fitted: m.history(every=10)
        yield (
            f"`walk_forward`, `{name}`, the last 5%",
            lambda m=model: fb.walk_forward(m, games, 96),
        )
    yield "`save`", lambda: fb.save(fitted, folder / "model.fbk")
    yield "`load`", lambda: fb.load(folder / "model.fbk")


def _searches(games: fb.Games) -> Jobs:
    folds, model = fb.rolling_folds(games, 3), fb.BradleyTerry()
    yield "`features`", lambda: fb.features(games, [fb.Elo()])
    yield (
        "`sweep`, 16 x 3 folds",
        lambda: fb.sweep(model, {"ridge": np.geomspace(0.1, 10, 16)}, folds),
    )
    if len(games) <= _MOST_FOR_SEARCHES:
        yield "fit and `ratings(interval=0.95)`", lambda: model.fit(games).ratings(interval=0.95)
        yield "`bootstrap`, 1,000", lambda: fb.bootstrap(model, games)
        yield "`tune`, `BradleyTerry`", lambda: fb.tune(model, folds)
        yield "`Auto.fit`", lambda: fb.Auto().fit(games)


def _shapes(competitors: int, size: int) -> Jobs:
    rng = np.random.default_rng(0)
    a, result, row = (
        rng.integers(1, competitors, size=size),
        rng.integers(3, size=size) / 2,
        np.arange(size),
    )
    anyone = (a + rng.integers(1, competitors, size=size)) % competitors
    nearby = a // 10 * 10 + (a + rng.integers(1, 10, size=size)) % 10
    few = a % 8
    shapes = {
        "a ring": ((a, a % (competitors - 1) + 1), None),
        "a star": ((a, 0 * a), None),
        "weakly joined clusters": ((a, np.where(row % 500 == 0, anyone, nearby)), None),
        "8 competitors": ((few, (few + rng.integers(1, 8, size=size)) % 8), None),
        "a time for each game": ((a, anyone), size / 3),
        "a very short half-life": ((a, anyone), size / 1000),
    }
    for name, (sides, half_life) in shapes.items():
        model, games = fb.BradleyTerry(half_life=half_life), fb.Games(*sides, result, time=row)
        yield f"`BradleyTerry.fit`, {name}", lambda model=model, games=games: model.fit(games)


def _copy(model: fb.Model) -> fb.Model:
    twin = model.clone()
    vars(twin).update(vars(model))
    return twin


def _median_time(run: Callable[[], object]) -> float:
    samples: list[float] = []
    while len(samples) < 15 and sum(samples) < 0.4:
        start = time.perf_counter()
        run()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def _measure(competitors: int, size: int) -> dict[str, str]:
    columns = _columns(competitors, size)
    games, copying = fb.Games(**columns), _median_time(lambda: [c.copy() for c in columns.values()])
    found = {"copying the arrays": duration(copying)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for jobs in (
            _reading(columns, folder),
            _models(games, folder),
            _searches(games),
            _shapes(competitors, size),
        ):
            for job, run in jobs:
                found[job] = duration(_median_time(run))
                print(job, found[job], file=sys.stderr)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", help=f"any of {', '.join(SIZES)}; by default, all")
    sizes = parser.parse_args().sizes or list(SIZES)
    warnings.simplefilter("ignore", fb.FormbookWarning)
    columns = [_measure(*SIZES[size]) for size in sizes]
    print(machine(), end="\n\n")
    jobs = dict.fromkeys(job for column in columns for job in column)
    header = ["operation", *(f"{SIZES[size][1]:,} games" for size in sizes)]
    print_table(header, ([job, *(column.get(job, "-") for column in columns)] for job in jobs))


if __name__ == "__main__":
    main()
