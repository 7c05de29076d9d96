"""What a fit produces."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from formbook.arrays import Floats
from formbook.games import Games
from formbook.labels import Labels
from formbook.models.parameters import Value

_Derived = TypeVar("_Derived")


@dataclass(frozen=True)
class Convergence:
    """How the solver of a successful fit ended."""

    steps: int
    passes: int
    """Over the schedule graph."""
    error: float
    """An estimate of the largest error in any rating."""
    reason: str = "converged"


@dataclass(frozen=True)
class Learned:
    """Everything that a fit produces. A model changes only by getting a whole new one."""

    settings: dict[str, Value]
    labels: Labels
    by_competitor: dict[str, Floats]
    """Rows follow the labels. Always "skill" and "games"."""
    shared: dict[str, Floats]
    convergence: Convergence
    games: Games
    """Those that were fitted."""

    def remember(self, key: str, derive: Callable[[], _Derived]) -> _Derived:
        """Work something out from this fit when it is first asked for. It is never stored."""
        derived: dict[str, _Derived] = vars(self).setdefault("_derived", {})
        if key not in derived:
            derived[key] = derive()
        return derived[key]

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
