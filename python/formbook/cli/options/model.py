"""The options that choose a model and its settings, and that load and save one."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeAlias

import typer

import formbook as fb
from formbook.cli.files import Use
from formbook.cli.messages import counted, note
from formbook.cli.options.reading import Reading
from formbook.cli.repeats import refuse_repeats
from formbook.cli.values import as_value, assignments
from formbook.errors import InputError
from formbook.models import Model
from formbook.registry import MODELS, model_named
from formbook.writing import as_path, replacing

DEFAULT_MODEL = "auto"
PLAIN_MODEL = "bradley-terry"
"""The default wherever one model's settings, errors or coefficients are wanted."""

_option = partial(typer.Option, rich_help_panel="Model")

SaveParams: TypeAlias = Annotated[
    str | None,
    _option("--save-params", metavar="FILE", help="Write the best settings as JSON, for --params."),
    Use.WRITE,
]


def _limit_threads(threads: int | None) -> int | None:
    """The environment reaches every step, reading included; ``n_threads`` would not."""
    if threads is not None:
        os.environ["OMP_NUM_THREADS"] = str(threads)
        os.environ["POLARS_MAX_THREADS"] = str(min(threads, os.cpu_count() or 1))
    return threads


Threads: TypeAlias = Annotated[
    int | None,
    _option(
        "--threads",
        metavar="N",
        min=1,
        callback=_limit_threads,
        help="Results do not depend on it.",
        show_default="all cores",
    ),
]

_name = partial(_option, "--model", "-m", metavar="NAME", help=f"{', '.join(MODELS)}.")


@dataclass(frozen=True)
class ModelChoice:
    """An unfitted model, by default one with settings to search."""

    model: Annotated[str | None, _name(show_default=PLAIN_MODEL)] = None
    settings: Annotated[
        list[str] | None,
        _option(
            "--set",
            metavar="NAME=VALUE",
            help="A setting; `formbook models NAME` lists them. Repeatable.",
        ),
    ] = None
    params: Annotated[
        str | None,
        _option(metavar="FILE", help="The model and settings that --save-params wrote."),
        Use.READ,
    ] = None
    n_threads: Threads = None

    def build(self, *, metric: str | None = None, needs: Sequence[str] = ()) -> Model:
        """The model, with ``--set`` on top of ``--params``.

        Args:
            metric: What it will be judged by, for a model that can aim at that.
            needs: The options that were given, and that want ``PLAIN_MODEL`` as their default.
        """
        saved = _read_params(self.params) if self.params is not None else {}
        given = {key: as_value(text) for key, text in assignments("--set", self.settings).items()}
        named = saved.pop("model", self.model)
        name = self._default([*saved | given], needs) if named is None else str(named)
        if self.model is not None and model_named(self.model) is not model_named(name):
            raise InputError(f"{self.params} holds settings for {name}, not for {self.model}")
        model = model_named(name)()
        aim = {"metric": metric} if metric and "metric" in model.parameters() else {}
        return model.set_params(**aim | saved | given)

    def _default(self, settings: Sequence[str], needs: Sequence[str]) -> str:
        return PLAIN_MODEL


@dataclass(frozen=True)
class BestChoice(ModelChoice):
    """An unfitted model, by default the one that forecasts best."""

    model: Annotated[str | None, _name(show_default=DEFAULT_MODEL)] = None

    def _default(self, settings: Sequence[str], needs: Sequence[str]) -> str:
        own = model_named(DEFAULT_MODEL).parameters()
        if reasons := [*needs, *(name for name in settings if name not in own)]:
            note(f"Using {PLAIN_MODEL} in place of {DEFAULT_MODEL}, for {', '.join(reasons)}.")
        return PLAIN_MODEL if reasons else DEFAULT_MODEL


@dataclass(frozen=True)
class Fitting(BestChoice):
    """A fitted model, from games, from a saved one, or from both."""

    load: Annotated[
        str | None,
        _option(metavar="FILE", help="Start from a saved model. Any games given are added to it."),
        Use.READ,
    ] = None
    save: Annotated[
        str | None,
        _option(metavar="FILE", help="Save the fitted model, with its games."),
        Use.WRITE,
    ] = None

    def build(self, *, metric: str | None = None, needs: Sequence[str] = ()) -> Model:
        """The chosen model, or the loaded one."""
        if self.load is None:
            return super().build(metric=metric, needs=needs)
        if self.model or self.settings or self.params:
            raise InputError(
                "--load brings its own settings; leave out --model, --set and --params"
            )
        return fb.load(self.load)

    def fit(
        self, files: Sequence[str] | None, reading: Reading, needs: Sequence[str] = ()
    ) -> Model:
        """Fit the model to the files, or update a loaded one with them."""
        model = self.build(needs=needs)
        is_fitted = hasattr(model, "learned")
        if not files and not is_fitted:
            raise InputError("give a file of results, or a fitted model with --load")
        if not files:
            return model
        games = (reading.later_results if is_fitted else reading.results)(files, model)
        if unplayed := int((~games.played).sum()):
            note(f"Left out {counted(unplayed, 'game')} without a result.")
        if not is_fitted:
            return model.fit(games)
        refuse_repeats(model.learned.games, games)
        return model.update(games)

    def keep(self, model: Model) -> None:
        """Save the model, if that was asked for."""
        if self.save is not None:
            fb.save(model, self.save)


def save_params(model: Model, path: str | None) -> None:
    """Write the model's name and every setting, if a path was given."""
    if path is not None:
        text = json.dumps({"model": model.name} | model.settings(), indent=2)
        with replacing(path) as file:
            file.write(f"{text}\n".encode())


def _read_params(path: str) -> dict[str, Any]:
    try:
        saved = json.loads(as_path(path).read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path} is not the JSON that --save-params writes: {error}") from None
    if not isinstance(saved, dict):
        raise InputError(f'{path} must hold one JSON object, such as {{"half_life": 365}}')
    return {key: as_value(item) if isinstance(item, str) else item for key, item in saved.items()}
