"""What is timed. Each operation has a place in one table."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import formbook as fb
from bench.everything.shapes import SHAPES, shaped_games
from bench.everything.workload import PERIODS, Workload
from bench.processes import command
from formbook.catalogue import MODELS
from formbook.ensemble.base import Ensemble

Job: TypeAlias = Callable[[], object]

_FOLDS, _CANDIDATES, _REPLICATES = 3, 16, 100
_ON_A_FIT = ("predict", "update", "ratings", "intervals", "history", "save", "load")
_SEARCHES = ("walk_forward", "features", "bootstrap", "evaluate", "sweep", "tune")
_MANY_FITS = {*_SEARCHES, "history", "Auto", "Blend", "Stack", "compare", "report"}

SETTINGS = (
    f"`predict` forecasts all the games, `update` adds 1%, `history` has 10 steps, and "
    f"`walk_forward` covers the last 5%. `bootstrap` has {_REPLICATES} replicates, `sweep` "
    f"{_CANDIDATES} candidates, and backtests {_FOLDS} folds."
)


@dataclass(frozen=True)
class Operation:
    """One cell of a table."""

    table: str
    row: str
    column: str
    prepare: Callable[[Workload], Job]
    """Does what is not to be timed, and returns the rest."""
    needs: str | None = None
    """The operation that its preparation repeats. If that is left out, so is this."""

    @property
    def name(self) -> str:
        return f"{self.row} {self.column}"

    @property
    def is_a_command(self) -> bool:
        return self.column == "command"

    @property
    def makes_many_fits(self) -> bool:
        return bool({self.row, self.column} & _MANY_FITS)


def _by_model() -> Iterator[Operation]:
    members = [fb.Elo(), fb.BradleyTerry()]
    blends = {fb.Blend: fb.Blend(members), fb.Stack: fb.Stack(members)}
    for kind in sorted([*MODELS.values(), fb.Stack], key=lambda kind: issubclass(kind, Ensemble)):
        model, name = blends.get(kind) or kind(), kind.__name__
        for action in ("fit", *_ON_A_FIT):
            needs = None if action == "fit" else f"{name} fit"
            yield Operation("model", name, action, partial(_call, action, model, "arrays"), needs)
        for action in () if issubclass(kind, Ensemble) else _SEARCHES:
            yield Operation("search", name, action, partial(_call, action, model, "arrays"))


def _by_interface() -> Iterator[Operation]:
    """``BradleyTerry`` stands for all models, since they share the way in and out."""
    operation = partial(Operation, "operation")
    for interface in ("arrays", "polars", "pandas"):
        yield operation("Games", interface, partial(_from_columns, interface))
    for frame in ("polars", "pandas"):
        yield operation("read", frame, lambda work, f=frame: partial(fb.read, work.source(f)))
        for action in ("fit", *_ON_A_FIT, *_SEARCHES):
            needs = f"fit {frame}" if action in _ON_A_FIT else None
            yield operation(action, frame, partial(_call, action, fb.BradleyTerry(), frame), needs)
    for frame in ("polars", "pandas"):
        yield operation("Auto", frame, partial(_call, "fit", fb.Auto(), frame))
    files = {"CSV": "polars.csv", "CSV of numbers": "numbered.csv", "Parquet": "polars.parquet"}
    for kind, name in files.items():
        yield Operation("file", kind, "read", lambda work, n=name: partial(fb.read, work.file(n)))


def _from_columns(interface: str, work: Workload) -> Job:
    columns = getattr(work, interface)
    return partial(fb.Games, **{name: columns[name] for name in work.arrays})


def _call(action: str, model: fb.Model, interface: str, work: Workload) -> Job:
    source = work.source(interface)
    if action in _ON_A_FIT:
        return _on_a_fit(action, work.fitted(model, interface), interface, work)

    def folds() -> list[fb.Fold]:
        return fb.rolling_folds(source, _FOLDS)

    return {
        "fit": lambda: work.fit(model, interface),
        "walk_forward": lambda: fb.walk_forward(model, source, PERIODS - 4),
        "features": lambda: fb.features(source, [model]),
        "bootstrap": lambda: fb.bootstrap(model, source, _REPLICATES),
        "evaluate": lambda: fb.evaluate(model, folds()),
        "sweep": lambda: fb.sweep(model, {}, folds(), samples=_CANDIDATES),
        "tune": lambda: fb.tune(model, folds()),
    }[action]


def _on_a_fit(action: str, model: fb.Model, interface: str, work: Workload) -> Job:
    def fresh() -> fb.Model:
        """The model without what earlier calls have worked out and kept."""
        twin = copy(model)
        twin._learned = copy(model.learned)
        return twin

    later, path = work.next_period(interface), work.folder / "model.fbk"
    if action == "load":
        fb.save(model, path)
    return {
        "predict": lambda: fresh().predict(work.source(interface)),
        "update": lambda: fresh().update(later),
        "ratings": lambda: fresh().ratings(),
        "intervals": lambda: fresh().ratings(interval=0.95),
        "history": lambda: fresh().history(every=PERIODS / 10),
        "save": lambda: fb.save(model, path),
        "load": lambda: fb.load(path),
    }[action]


def _by_command() -> Iterator[Operation]:
    plain = "--model bradley-terry"
    backtest = f"{{games}} {plain} --folds {_FOLDS}"
    lines = {
        "read": "inspect {games}",
        "fit": f"rate {{games}} {plain} -o {{out}}.csv",
        "predict": "predict {games} --load {model} -o {out}.csv",
        "update": "rate {later} --load {model} -o {out}.csv",
        "ratings": "rate --load {model}",
        "intervals": "rate --load {model} --interval 0.95 -o {out}.csv",
        "save": f"rate {{games}} {plain} --top 1 --save {{out}}.fbk",
        "walk_forward": f"evaluate {{games}} {plain} --walk --folds 1 --horizon 5",
        "bootstrap": f"rate {{games}} {plain} --bootstrap {_REPLICATES} -o {{out}}.csv",
        "evaluate": f"evaluate {backtest}",
        "sweep": f"sweep {backtest} --samples {_CANDIDATES}",
        "tune": f"tune {backtest}",
        "Auto": "rate {games} -o {out}.csv",
        "compare": f"compare {backtest} --model elo",
        "report": f"report {backtest} -o {{out}}.html",
    }
    for action, line in lines.items():
        needs = "fit polars" if "{model}" in line else None
        yield Operation("operation", action, "command", partial(_command, line), needs)


def _command(line: str, work: Workload) -> Job:
    paths = {name: work.folder / name for name in ("model", "later", "out")}
    if "{model}" in line and not paths["model"].exists():
        fb.save(work.fitted(fb.BradleyTerry(), "polars"), paths["model"])
        work.next_period("polars").write_csv(paths["later"])
    return command([word.format(games=work.file(), **paths) for word in line.split()])


def _by_shape() -> Iterator[Operation]:
    for shape, half_life in SHAPES.items():
        for kind in (fb.BradleyTerry, fb.Massey, fb.Ferreira, fb.Kalman):
            if half_life is None or "half_life" in kind.parameters():
                yield Operation("shape", shape, kind.__name__, partial(_fit_shape, kind, shape))


def _fit_shape(kind: type[fb.Model], shape: str, work: Workload) -> Job:
    decay = {"half_life": share * work.size.games} if (share := SHAPES[shape]) else {}
    return partial(kind(**decay).fit, shaped_games(shape, work.size))


OPERATIONS = [*_by_model(), *_by_interface(), *_by_command(), *_by_shape()]
