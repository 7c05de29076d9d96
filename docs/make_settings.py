"""Writes settings.md from the models' declarations: ``python docs/make_settings.py``."""

from pathlib import Path

from formbook.catalogue import MODELS
from formbook.models.compiled import CompiledModel
from formbook.models.parameters import Parameter

_INTRODUCTION = """# Settings

Every model's settings, as `formbook models NAME` also lists them. `tune` searches those that are
marked, where they can matter for the games. This page is written by `docs/make_settings.py`.
"""


def page() -> str:
    """The whole of the page."""
    lines = [_INTRODUCTION]
    for name, model in sorted(MODELS.items()):
        if issubclass(model, CompiledModel):
            lines += [
                f"## {model.__name__} (`{name}`)\n",
                "| setting | default | tuned | meaning |",
            ]
            lines += [
                "|---|---|---|---|",
                *(_row(*item) for item in model.parameters().items()),
                "",
            ]
    return "\n".join(lines)


def _row(name: str, setting: Parameter) -> str:
    default = (
        f"{setting.default:g}" if isinstance(setting.default, float) else repr(setting.default)
    )
    unit = f" Unit: {setting.unit}." if setting.unit else ""
    choices = f" One of {', '.join(setting.allowed)}." if isinstance(setting.allowed, tuple) else ""
    tuned = "yes" if setting.search else ""
    return f"| `{name}` | {default} | {tuned} | {setting.help}{unit}{choices} |"


if __name__ == "__main__":
    Path(__file__).with_name("settings.md").write_text(page())
