"""The small syntaxes within options: ``name=value``, lists and ranges."""

from collections.abc import Collection, Iterable

import numpy as np

from formbook.errors import InputError
from formbook.models.parameters import Value

_LONGEST_RANGE = 100_000


def as_value(text: str) -> Value:
    """A number, None for "none", or else the text itself."""
    try:
        return float(text)
    except ValueError:
        return None if text.strip().lower() == "none" else text.strip()


def setting_name(text: str) -> str:
    """Settings may be typed with hyphens, as options are."""
    return text.strip().replace("-", "_")


def assignments(option: str, given: Iterable[str] | None) -> dict[str, str]:
    """The text after each ``name=``."""
    found = {}
    for assignment in given or ():
        name, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, not {assignment!r}")
        if setting_name(name) in found:
            raise InputError(f"{option} names {name!r} twice")
        found[setting_name(name)] = text
    return found


def grid_values(text: str) -> list[Value]:
    """Values and ranges between commas, such as ``none,10,20:100:5``."""
    return [
        value
        for item in text.split(",")
        for value in (_range(item) if ":" in item else [as_value(item)])
    ]


def search_ranges(option: str, given: Iterable[str] | None) -> dict[str, Collection[Value]]:
    """For each setting, bounds such as ``1:50:log``, or choices such as ``power,linear``."""
    return {name: _search_range(option, text) for name, text in assignments(option, given).items()}


def _search_range(option: str, text: str) -> Collection[Value]:
    if "," in text and ":" not in text:
        return set(map(as_value, text.split(",")))
    bounds = [as_value(part) for part in text.split(":")]
    match bounds:
        case [float(low), float(high)] | [float(low), float(high), str()] if low < high:
            return bounds
    raise InputError(
        f"{option} takes NAME=LOW:HIGH or NAME=LOW:HIGH:SCALE, with LOW below HIGH, or "
        f"NAME=ONE,ANOTHER, not {text!r}"
    )


def _range(text: str) -> list[Value]:
    match [as_value(part) for part in text.split(":")]:
        case [float(low), float(high), float(count), *scale] if (
            scale in ([], ["log"]) and count.is_integer() and np.isfinite(high - low)
        ):
            if not 2 <= count <= _LONGEST_RANGE:
                raise InputError(f"the COUNT in {text!r} must be from 2 to {_LONGEST_RANGE:,}")
            if scale and min(low, high) <= 0:
                raise InputError(f"the log range {text!r} must lie above 0")
            points = (np.geomspace if scale else np.linspace)(low, high, int(count))
            # Without rounding, 0:1:11 would hold 0.30000000000000004.
            return [float(f"{point:.12g}") for point in points]
    raise InputError(f"a range is LOW:HIGH:COUNT or LOW:HIGH:COUNT:log, not {text!r}")
