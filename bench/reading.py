"""Times ``formbook.read`` beside the least that any reader must do: ``python -m bench.reading``."""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Sized
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import formbook as fb
from bench.harness import duration, race

NAMES = {"white": pl.Categorical, "black": pl.Categorical}
MOVES = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O\n" * 7
PGN_GAME = (
    '[Event "Open"]\n[Site "?"]\n[Date "{}"]\n[Round "1"]\n[White "{}"]\n[Black "{}"]\n'
    '[Result "{}"]\n[WhiteElo "2400"]\n[BlackElo "2400"]\n[ECO "C92"]\n\n' + MOVES + "\n"
)


def results(games: int, players: int) -> pl.DataFrame:
    """Twenty years of games between players of very unequal activity."""
    rng = np.random.default_rng(0)
    activity = rng.lognormal(0, 1.5, players)
    white, black = rng.choice(players, (2, games), p=activity / activity.sum())
    names = pl.Series([f"Player {number:07}" for number in rng.permutation(players)])
    return pl.DataFrame(
        {
            "date": np.datetime64("2005-01-01") + np.sort(rng.integers(0, 7300, games)),
            "white": names.gather(white),
            "black": names.gather(np.where(white == black, (black + 1) % players, black)),
            "result": rng.integers(0, 3, games) / 2,
        }
    )


def as_pgn(frame: pl.DataFrame) -> str:
    """The same games, each with ten tags and 560 bytes of moves."""
    spelt = frame.with_columns(
        pl.col("date").dt.strftime("%Y.%m.%d"),
        pl.col("result").replace_strict({1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}),
    )
    return "".join(PGN_GAME.format(*row) for row in spelt.iter_rows())


def check(games: fb.Games, frame: pl.DataFrame) -> None:
    """Stop unless the games are those of the frame."""
    some = slice(None, None, 1 + len(frame) // 10_000)
    read = {"date": games.time, "white": games.a, "black": games.b, "result": games.result}
    for name, column in read.items():
        np.testing.assert_array_equal(column[some], frame[name][some].to_numpy())


def medians(**jobs: Callable[[], Sized]) -> list[float]:
    """Each job's seconds. Only the lengths are kept, so no job runs beside another's memory."""
    timings = race({name: lambda job=job: len(job()) for name, job in jobs.items()})
    return [timing.seconds for timing in timings.values()]


def time_csv(frame: pl.DataFrame, folder: Path) -> Iterator[str]:
    frame.write_csv(path := folder / "games.csv")
    check(fb.read(path), frame)
    ours, bare = medians(
        ours=partial(fb.read, path), bare=partial(pl.read_csv, path, schema_overrides=NAMES)
    )
    yield f"CSV: {duration(ours)}; polars.read_csv: {duration(bare)}; {ours / bare:.2f} times that"


def time_numbers(frame: pl.DataFrame, folder: Path) -> Iterator[str]:
    frame.select(
        time=pl.col("date").cast(pl.Int64),
        white=pl.col("white").str.tail(7).cast(pl.Int64),
        black=pl.col("black").str.tail(7).cast(pl.Int64),
        result=pl.col("result").cast(pl.Int64),
    ).write_csv(path := folder / "numbers.csv")
    ours, bare = medians(ours=partial(fb.read, path), bare=partial(pl.read_csv, path))
    yield (
        f"CSV of whole numbers: {duration(ours)}; polars.read_csv: {duration(bare)}; "
        f"{ours / bare:.2f} times that"
    )


def time_frames(frame: pl.DataFrame, folder: Path) -> Iterator[str]:
    for library, table in {"polars": frame, "pandas": frame.to_pandas()}.items():
        large, small = medians(large=partial(fb.read, table), small=partial(fb.read, table[:400]))
        yield f"{library}: {duration(large)}; its first 400 rows: {duration(small)}"


def time_pgn(frame: pl.DataFrame, folder: Path) -> Iterator[str]:
    frame = frame.gather_every(25)
    megabytes = (path := folder / "games.pgn").write_text(as_pgn(frame)) / 1e6
    check(fb.read(path), frame)
    ours, bare = medians(ours=partial(fb.read, path), bare=path.read_bytes)
    yield (
        f"PGN, {len(frame):,} games in {megabytes:.0f} MB: {duration(ours)}, "
        f"{megabytes / ours:.0f} MB/s; the bytes alone, from the cache: {megabytes / bare:.0f} MB/s"
    )


JOBS = {"csv": time_csv, "numbers": time_numbers, "frames": time_frames, "pgn": time_pgn}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=JOBS, action="append")
    parser.add_argument("--games", type=int, default=10_000_000)
    parser.add_argument("--players", type=int, default=100_000)
    arguments = parser.parse_args()
    frame = results(arguments.games, arguments.players)
    with tempfile.TemporaryDirectory() as folder:
        for job in arguments.only or JOBS:
            for line in JOBS[job](frame, Path(folder)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
