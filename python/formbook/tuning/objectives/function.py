"""A Python function of the settings, as an objective."""
# ruff: noqa: D102 (the methods are described in Objective)

from collections.abc import Callable, Collection, Mapping
from functools import partial
from inspect import Parameter, signature
from typing import Any

from formbook.errors import InputError
from formbook.tuning.objectives.base import Objective


class FunctionObjective(Objective):
    """The function takes the settings by keyword, and its defaults are the start."""

    def __init__(
        self, function: Callable[..., Any], fixed: Mapping[str, Any], maximize: bool, at_once: int
    ) -> None:
        super().__init__(function, maximize)
        self.at_once = at_once
        self._function = partial(function, **fixed)
        try:
            self._signature = signature(self._function)
        except ValueError as error:
            raise InputError(f"{self.metric} cannot be called with these settings") from error

    def settings(self) -> dict[str, Any]:
        declared = self._signature.parameters.values()
        return {each.name: each.default for each in declared if each.default is not Parameter.empty}

    def check_names(self, names: Collection[str]) -> None:
        try:
            self._signature.bind(**dict.fromkeys(names))
        except TypeError as error:
            raise InputError(
                f"{self.metric} is called with each setting as a keyword argument: {error}"
            ) from None

    def with_settings(self, settings: Mapping[str, Any]) -> Callable[..., Any]:
        return partial(self._function, **settings)

    def identity(self) -> dict[str, object]:
        return {"function": self._function}

    def score_one(self, settings: dict[str, Any], fold: int) -> Any:
        return self._function(**settings)
