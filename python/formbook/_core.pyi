from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Codes: TypeAlias = NDArray[np.int32]
_Arrays: TypeAlias = dict[str, _Floats]
_State: TypeAlias = tuple[Mapping[str, _Floats], Mapping[str, _Floats]]
Fit: TypeAlias = tuple[
    tuple[_Arrays, _Arrays], int, float, int, int
]  # State, stop, error, steps, passes.

version: str
compiler: str

def has_threads() -> bool: ...
def release_spares() -> None: ...
def thread_limit() -> int: ...
def instruction_sets() -> list[str]: ...
def results_of_margins(
    engine: Engine, margins: _Floats, threads: int, /
) -> tuple[_Floats, int]: ...
def copy_numbers(
    engine: Engine, numbers: _Floats, threads: int, /
) -> tuple[_Floats, float, float, int]: ...
def copy_sides(
    engine: Engine, a: NDArray[np.int64], b: NDArray[np.int64], threads: int, /
) -> tuple[_Codes, _Codes, int, int]: ...
def factorise(rows: NDArray[Any], threads: int, /) -> tuple[_Codes, NDArray[np.uint32]]: ...
def used_codes(columns: Sequence[_Codes], count: int, /) -> _Codes: ...
def take(values: NDArray[Any], codes: NDArray[Any], threads: int) -> NDArray[Any]: ...
def solve_at_random(
    engine: Engine,
    hessian_rows: tuple[NDArray[np.int64], _Codes, _Floats],
    stiffening: _Floats,
    noise_rows: tuple[NDArray[np.int64], _Codes, _Floats],
    draws: int,
    reduction: float,
    threads: int,
    /,
) -> tuple[NDArray[np.float32], _Floats, bool]: ...

class PgnTags:
    def __init__(self, text: bytes, /) -> None: ...
    @property
    def line_ends(self) -> int: ...
    def first_lines(self) -> NDArray[np.int64]: ...
    def names(self) -> list[str]: ...
    def encode(self, name: str, lexicon: Lexicon, /) -> _Codes: ...

class Lexicon:
    def __len__(self) -> int: ...
    def encode(self, texts: object, threads: int, /) -> _Codes: ...
    def texts(self) -> list[str]: ...

class Metric(Enum):
    log_loss = 0
    log_loss_3way = 1
    brier = 2
    rps = 3
    rmse = 4
    mae = 5
    accuracy = 6
    margin_rmse = 7
    margin_mae = 8
    period_rmse = 9

class Games:
    def __init__(
        self,
        competitors: int,
        a: _Codes,
        b: _Codes,
        *,
        result: _Floats | None = None,
        margin: _Floats | None = None,
        score_a: _Floats | None = None,
        score_b: _Floats | None = None,
        time: _Floats | None = None,
        season: _Floats | None = None,
        weight: _Floats | None = None,
        home: NDArray[np.int8] | None = None,
        context: _Codes | None = None,
        contexts: int = 0,
        covariates: Sequence[_Floats] = (),
        cluster: _Codes | None = None,
        copies: _Floats | None = None,
    ) -> None: ...

class Fold:
    def __init__(
        self,
        history: Games,
        test: Games,
        *,
        known: _Codes | None = None,
        periods: _Codes | None = None,
    ) -> None: ...

class Engine:
    def __init__(self, instruction_set: str) -> None: ...
    @property
    def lanes(self) -> int: ...
    def fit(
        self,
        model: str,
        names: Sequence[str],
        values: _Floats,
        games: Games,
        start: _State,
        threads: int,
    ) -> Fit: ...
    def details(
        self,
        model: str,
        names: Sequence[str],
        values: _Floats,
        games: Games,
        state: _State,
        threads: int,
    ) -> _Arrays: ...
    def predict(
        self,
        model: str,
        names: Sequence[str],
        values: _Floats,
        state: _State,
        fixtures: Games,
        threads: int,
    ) -> _Floats: ...
    def score(self, fold: Fold, forecasts: _Floats, metric: Metric) -> float: ...

class Batch:
    def __init__(
        self, names: Sequence[str], values: _Floats, fit_columns: int, run_ends: _Codes, exact: bool
    ) -> None: ...

class Evaluator:
    def __init__(self, engine: Engine, model: str, folds: Sequence[Fold], threads: int) -> None: ...
    def score(
        self, batch: Batch, metric: Metric, threads: int
    ) -> tuple[_Floats, NDArray[np.uint8]]: ...
    def forecast(self, batch: Batch, threads: int) -> tuple[_Floats, NDArray[np.uint8]]: ...

class Climber:
    def __init__(
        self, start: Sequence[float], grain: Sequence[float], restarts: int, budget: int, seed: int
    ) -> None: ...
    def ask(self) -> list[list[float]]: ...
    def tell(self, scores: Sequence[float]) -> None: ...

class Ledger:
    def __init__(self, keys: NDArray[np.int64], values: _Floats) -> None: ...
    def look_up(
        self, keys: NDArray[np.int64], known: NDArray[np.int64] | None, threads: int
    ) -> tuple[_Floats, _Floats]: ...

def standings(
    fold: Fold, threads: int
) -> tuple[_Floats, _Floats, _Floats, _Floats, NDArray[np.int64]]: ...
def rpi(fold: Fold, since: _Codes, pairs: Ledger, threads: int) -> tuple[_Floats, _Floats]: ...
