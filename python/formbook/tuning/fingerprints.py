"""Short texts that change when the things that a score depends on do.

They are made from values and never from a pickle, so that they outlive releases of any library.
"""

import datetime as dt
import dis
import hashlib
import inspect
import json
from argparse import Namespace
from collections.abc import Iterator, Mapping, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import partial
from pathlib import PurePath
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from formbook.arrays import Array, factorise
from formbook.games import Games
from formbook.models.base import Model
from formbook.validation.evaluation import name_of

_LONGEST = 80


def fingerprints(identity: Mapping[str, object]) -> dict[str, str]:
    """One for each part, and for each setting of a model or value that a function reads."""
    return {
        label: fingerprint(value)
        for name, whole in identity.items()
        for label, value in _parts(name, whole, set())
    }


def fingerprint(value: object) -> str:
    """The value as JSON if that is short, and otherwise its type and a digest."""
    text = json.dumps(_plain(value, ()))
    return text if len(text) <= _LONGEST else f"{type(value).__name__} {_digest(text.encode())}"


def _parts(name: str, whole: object, seen: set[int]) -> Iterator[tuple[str, object]]:
    if isinstance(whole, Model):
        # A setting that is newer than a journal is not in it, and then it must be at its default.
        declared, settings = whole.parameters(), whole.settings()
        yield name, type(whole).__name__
        yield from settings.items()
        yield "changed settings", sorted(n for n in settings if settings[n] != declared[n].default)
    elif isinstance(whole, partial):
        yield from _parts(name, whole.func, seen)
        yield f"arguments of {name}", [whole.args, whole.keywords]
    elif isinstance(whole, FunctionType):
        yield name, whole
        if id(whole) not in seen:
            seen.add(id(whole))
            for variable, value in _read_by(whole).items():
                yield from _parts(f"{variable} in {name}", value, seen)
    elif isinstance(whole, MethodType) or _is_callable_object(whole):
        method: Any = whole if isinstance(whole, MethodType) else whole.__call__  # type: ignore[operator]
        yield from _parts(name, method.__func__, seen)
        if id(method.__self__) not in seen:
            seen.add(id(method.__self__))
            for attribute, value in getattr(method.__self__, "__dict__", {}).items():
                yield from _parts(f"{attribute} of {name}", value, seen)
    else:
        yield name, whole


def _is_callable_object(value: object) -> bool:
    return not isinstance(value, type) and isinstance(getattr(value, "__call__", 0), MethodType)  # noqa: B004


def _read_by(function: FunctionType) -> dict[str, object]:
    """The outer variables that it names. Functions of other modules count by their names alone."""
    steps = (step for code in _nested(function.__code__) for step in dis.get_instructions(code))
    names = (step.argval for step in steps if step.opname == "LOAD_GLOBAL")
    found = {name: function.__globals__[name] for name in names if name in function.__globals__}
    return {
        name: name_of(value)
        if isinstance(value, FunctionType) and value.__module__ != function.__module__
        else value
        for name, value in found.items()
    } | dict(inspect.getclosurevars(function).nonlocals)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _plain(value: Any, within: tuple[int, ...]) -> object:
    """The value as something that JSON can hold."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        portable = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
        return [portable.dtype.str, value.shape, _digest(portable.ravel().view(np.uint8))]
    if id(value) in within:
        return "itself"
    within = (*within, id(value))
    if isinstance(value, list | tuple):
        return [_plain(item, within) for item in value]
    if isinstance(value, Mapping | Set):
        items = value.items() if isinstance(value, Mapping) else value
        return sorted((_plain(item, within) for item in items), key=json.dumps)
    return _plain(_contents(value), within)


def _contents(value: Any) -> object:  # noqa: C901
    """What an object holds. One of a kind that is not known here counts by its type alone."""
    match value:
        case Games():
            return _games(value)
        case np.ndarray():
            return [value.shape, value.ravel().tolist()]
        case FunctionType():
            return [value.__code__, value.__defaults__, value.__kwdefaults__]
        case CodeType():
            return [value.co_code.hex(), value.co_consts, value.co_names]
        case partial():
            return [value.func, value.args, value.keywords]
        case (
            PurePath()
            | range()
            | slice()
            | bytes()
            | dt.date()
            | dt.timedelta()
            | np.ufunc()
            | Enum()
        ):
            return str(value)
        case type() | BuiltinFunctionType() | ModuleType():
            return value.__name__
    kind = type(value).__name__
    if hasattr(value, "get_params"):
        return [kind, value.get_params(deep=False)]
    if is_dataclass(value):
        return [kind, {field.name: getattr(value, field.name) for field in fields(value)}]
    if hasattr(value, "tocsr"):
        sparse = value.tocsr()
        return [sparse.shape, sparse.indptr, sparse.indices, sparse.data]
    if hasattr(value, "__array__"):
        return [list(map(str, getattr(value, "columns", ()))), np.asarray(value)]
    if isinstance(value, Namespace | SimpleNamespace) or type(value).__module__ == "__main__":
        return [kind, getattr(value, "__dict__", None)]
    return kind


def _games(games: Games) -> list[object]:
    """The same, however the competitors happen to be numbered."""
    parts = games.contents
    sides, players = factorise(np.concatenate([parts.sides.a, parts.sides.b]))
    columns = parts.columns, parts.covariates, parts.extra
    return [sides, parts.sides.labels.as_text()[players].tolist(), *columns]


def _digest(data: bytes | Array) -> str:
    return hashlib.sha256(memoryview(data)).hexdigest()[:32]  # type: ignore[arg-type]
