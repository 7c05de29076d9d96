"""The models, by the names that commands and saved files use."""

from typing import TYPE_CHECKING, TypeVar

from formbook.errors import unknown

if TYPE_CHECKING:
    from formbook.models import Model

_Class = TypeVar("_Class", bound="type[Model]")

MODELS: dict[str, "type[Model]"] = {}


def register(model_class: _Class) -> _Class:
    """List a model class under its ``name``."""
    MODELS[model_class.name] = model_class
    return model_class


def model_named(name: str) -> "type[Model]":
    """Find a model class. Case, hyphens and underscores do not matter."""

    def plain(text: str) -> str:
        return text.lower().replace("-", "").replace("_", "")

    for known, model_class in MODELS.items():
        if plain(known) == plain(name):
            return model_class
    raise unknown("model", name, MODELS)
