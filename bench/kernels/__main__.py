"""Each kernel's share of the machine's bandwidth and arithmetic: ``python -m bench.kernels``.

It compiles ``time_kernels.cpp`` against the kernels' own sources, so it needs a C++ compiler.
"""

import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import formbook as fb
from bench.harness import machine, print_table, race
from bench.problems import Problem, chess, league
from formbook import runtime

SOURCES = Path(__file__).parents[2] / "cpp"
LEVELS = {"avx512": ["-march=x86-64-v4"], "avx2": ["-march=x86-64-v3"], "baseline": []}
_MOST_FOR_LANES = 2_000_000


def _compile(program: Path) -> None:
    isa = runtime.instruction_set()
    core = ("buffer", "clock", "encode", "graph", "groups", "team")
    flags = ["-std=c++20", "-O3", "-fopenmp", "-fno-math-errno", "-Wno-psabi", f"-I{SOURCES}"]
    compiler = [os.environ.get("CXX", "c++"), *flags, f"-DFORMBOOK_ISA={isa}"]
    kernels = program.with_suffix(".o")
    own = Path(__file__).with_name("time_kernels.cpp")
    subprocess.run([*compiler, *LEVELS[isa], "-c", own, "-o", kernels], check=True)
    plain = [SOURCES / "core" / f"{name}.cpp" for name in core]
    subprocess.run([*compiler, *plain, kernels, "-o", program], check=True)


def _passes(program: Path, games: Problem) -> Iterator[list[str]]:
    path, size = program.with_suffix(".games"), len(games.a)
    with path.open("wb") as file:
        for column in (games.a.astype(np.int32), games.b.astype(np.int32), games.result):
            column.tofile(file)
    arguments = path, size, games.size, runtime.thread_count(work=size), size <= _MOST_FOR_LANES
    printed = subprocess.check_output([program, *map(str, arguments)], text=True)
    peak, *lines = printed.splitlines()
    for place, line in enumerate(lines):
        name, *figures = line.split("|")
        seconds, moved, operations, bandwidth = map(float, figures)
        # A vector holds half as many doubles.
        rate = float(peak) / (1 if name.endswith("lanes") else 2)
        yield [
            f"{games.name}; {float(peak) / 1e9:.0f} GFLOP/s" * (place == 0),
            name,
            f"{seconds / size * 1e9:.2g}",
            f"{moved / seconds / bandwidth:.0%} of {bandwidth / 1e9:.0f} GB/s",
            f"{operations / seconds / rate:.1%}" if operations else "-",
        ]


def _whole_fits() -> Iterator[list[str]]:
    """For the models whose passes are not timed apart. The yardstick is one copy of the games."""
    league = fb.simulate_league(100_000, 2_000_000)
    goals = np.random.default_rng(0).poisson(1.3, (2, len(league)))
    games = fb.Games(league.a, league.b, league.result, time=league.time)
    scored = fb.Games(league.a, league.b, score_a=goals[0], score_b=goals[1])
    columns = games.contents.sides.a, games.contents.sides.b, games.result
    rooms = [column.copy() for column in columns]
    models = fb.Elo(), fb.Glicko2(), fb.TrueSkill(), fb.Kalman(), fb.WholeHistory(), fb.Poisson()
    for model in models:
        timings = race(
            {
                "fit": partial(model.fit, scored if isinstance(model, fb.Poisson) else games),
                "copy": lambda: list(map(np.copyto, rooms, columns)),
            }
        )
        seconds = timings["fit"].seconds
        passes = 1 if model.online else model.convergence_.passes
        share = passes * timings["copy"].seconds / seconds
        name, each = type(model).__name__, seconds / passes / len(games) * 1e9
        yield [f"`{name}`", str(passes), f"{each:.3g}", f"{share:.0%}"]


def main() -> None:
    warnings.simplefilter("ignore", fb.FormbookWarning)
    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        _compile(program := Path(folder, "time_kernels"))
        problems = chess, partial(league, 10**5, 2 * 10**6), partial(league, 10**6, 2 * 10**7)
        print_table(
            ["games", "pass", "ns a game", "share of bandwidth", "of arithmetic"],
            (row for problem in problems for row in _passes(program, problem())),
        )
    print()
    print_table(["model", "passes", "ns a game and pass", "share of a copy's speed"], _whole_fits())


if __name__ == "__main__":
    main()
