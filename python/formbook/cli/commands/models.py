"""``formbook models``."""

from inspect import getdoc
from typing import Annotated

import typer

from formbook.cli.layout import as_text
from formbook.cli.options import Output
from formbook.models import Model
from formbook.models.parameters import Parameter
from formbook.registry import MODELS, model_named


def models(
    output: Output,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="A model whose settings to list.")
    ] = None,
) -> None:
    """List the models, or the settings of one."""
    if name is None:
        output.write_columns(
            {"model": list(MODELS), "summary": list(map(_summary, MODELS.values()))}
        )
        return
    declared = model_named(name).parameters()
    output.write_columns(
        {
            "setting": list(declared),
            "default": [as_text(setting.default) for setting in declared.values()],
            "tuned": ["yes" if setting.search else "no" for setting in declared.values()],
            "meaning": list(map(_meaning, declared.values())),
        }
    )


def _summary(model: type[Model]) -> str:
    return (getdoc(model) or "").partition("\n")[0].replace("``", "")


def _meaning(setting: Parameter) -> str:
    allowed = ", ".join(setting.allowed) if isinstance(setting.allowed, tuple) else setting.allowed
    unit = f"; unit: {setting.unit}" if setting.unit else ""
    return f"{setting.help} ({allowed}{unit})"
