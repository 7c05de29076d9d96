"""One simulated league in every form that an operation starts from. Each is made on first use."""

from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import formbook as fb
from formbook.arrays import Array


class Size(NamedTuple):
    """How large a league is."""

    games: int
    competitors: int


SIZES = {
    "400": Size(400, 20),
    "65k": Size(65_000, 7000),
    "2m": Size(2_000_000, 100_000),
    "20m": Size(20_000_000, 1_000_000),
}
STEPPING_STONE = Size(6500, 700)
"""Measured but not shown. A projection needs two sizes."""

PERIODS = 100


class Workload:
    """Games with scores, home sides and periods, under headers that ``read`` recognises."""

    def __init__(self, size: Size, folder: Path) -> None:
        self.size, self.folder = size, folder
        self._fitted: dict[tuple[str, str], fb.Model] = {}
        self._files: set[Path] = set()

    @cached_property
    def arrays(self) -> dict[str, Array]:
        league = fb.simulate_league(self.size.competitors, self.size.games, n_periods=PERIODS)
        base = np.random.default_rng(0).poisson(1, len(league))
        goals = np.ceil(np.abs(league.margin) / 10) * np.sign(league.margin)
        scores = {"score_a": base + goals.clip(min=0), "score_b": base - goals.clip(max=0)}
        return {"a": league.a, "b": league.b, **scores, "time": league.time, "home": league.home}

    @cached_property
    def games(self) -> fb.Games:
        return fb.Games(**self.arrays)

    @cached_property
    def numbered(self) -> pl.DataFrame:
        return pl.DataFrame(self.arrays).cast(pl.Int64)

    @cached_property
    def polars(self) -> pl.DataFrame:
        return self.numbered.with_columns(pl.format("player {}", s).alias(s) for s in "ab")

    @cached_property
    def pandas(self) -> Any:
        return self.polars.to_pandas()

    def source(self, interface: str) -> Any:
        """All the games, as ``Games`` or as a frame with string names."""
        return self.games if interface == "arrays" else getattr(self, interface)

    def next_period(self, interface: str) -> Any:
        """The last period's games over again, one period later."""
        last = slice(-self.size.games // PERIODS, None)
        if interface == "arrays":
            columns = {name: column[last] for name, column in self.arrays.items()}
            return fb.Games(**columns | {"time": PERIODS + 1})
        frame = self.polars[last].with_columns(time=PERIODS + 1)
        return frame if interface == "polars" else frame.to_pandas()

    def file(self, name: str = "polars.csv") -> Path:
        """The frame that the name's stem stands for, in the format of its suffix."""
        if (path := self.folder / name) not in self._files:
            getattr(getattr(self, path.stem), f"write_{path.suffix[1:]}")(path)
            self._files.add(path)
        return path

    def fit(self, model: fb.Model, interface: str) -> fb.Model:
        """Fit a copy. It is kept for the operations that follow, until another model's turn."""
        self._fitted = {key: kept for key, kept in self._fitted.items() if key[0] == model.name}
        self._fitted[model.name, interface] = model.clone().fit(self.source(interface))
        return self._fitted[model.name, interface]

    def fitted(self, model: fb.Model, interface: str) -> fb.Model:
        return self._fitted.get((model.name, interface)) or self.fit(model, interface)
