"""Ways to choose the next candidates. None of them knows how a candidate is scored."""

from collections.abc import Callable
from functools import partial

from formbook.tuning.searches.base import Brief, Search, for_each_choice
from formbook.tuning.searches.climb import climb
from formbook.tuning.searches.parzen import parzen
from formbook.tuning.searches.simplex import nelder_mead

__all__ = ["METHODS", "Brief", "Search"]

METHODS: dict[str, Callable[[Brief], Search]] = {
    "climb": partial(for_each_choice, climb),
    "nelder_mead": partial(for_each_choice, nelder_mead),
    "optuna": parzen,
}
