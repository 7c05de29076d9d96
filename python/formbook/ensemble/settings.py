"""Settings that are more than a number or a word, such as a list of models."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from formbook.errors import InputError
from formbook.models.base import Model, as_model
from formbook.models.parameters import Parameter
from formbook.registry import model_named


@dataclass(frozen=True)
class _Checked(Parameter):
    check: Callable[[str, Any], Any]

    def checked(self, name: str, value: object) -> Any:
        return None if value is None and self.optional else self.check(name, value)


def setting(default: Any, help: str, form: str, check: Callable[[str, Any], Any]) -> Any:
    """Declare a field whose values have this ``form``, and are made plain by ``check``."""
    declared = _Checked(
        default, help, "", (form,), search=None, refit=True, optional=default is None, check=check
    )
    return field(default=default, kw_only=False, metadata={"parameter": declared})


def as_models(name: str, given: Any, least: int = 1) -> tuple[Model, ...]:
    """Unfitted copies of one model or several. Names, joined by commas or not, stand for them."""
    listed = given.split(",") if isinstance(given, str) else given
    models = tuple(
        model_named(item.strip())() if isinstance(item, str) else as_model(item).clone()
        for item in (listed if isinstance(listed, Iterable) else [listed])
    )
    if len(models) < least:
        raise InputError(f"{name} must hold at least one model, such as [Elo(), BradleyTerry()]")
    return models


def members_setting(default: str) -> Any:
    """Declare the models that an ensemble is made of."""

    def check(name: str, given: object) -> tuple[Model, ...]:
        if isinstance(given, Iterator):
            raise InputError(f"{name} must be a list, since an iterator can be read only once")
        return as_models(name, given)

    return setting(None, f"The members. None is {default}.", "models, or their names", check)
