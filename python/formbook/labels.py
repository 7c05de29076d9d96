"""Competitors' labels, and the codes that stand for them in the kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from formbook import _core
from formbook.arrays import (
    Array,
    Codes,
    factorise,
    frozen,
    is_arrow_text,
    scan_threads,
    take,
    used_codes,
)
from formbook.errors import CellError
from formbook.runtime import engine

Label: TypeAlias = int | str

_INT64 = np.iinfo(np.int64)
_SELF_PLAY = "is on both sides of the game"


class Labels:
    """Distinct labels, all whole numbers or all strings. A label's position is its code.

    Some may belong to no game: a subset of games shares the labels of the whole.
    """

    def __init__(self, values: Array) -> None:
        self.values = frozen(values)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, codes: Array) -> "Labels":
        return Labels(self.values[codes])

    def __reduce__(self) -> tuple[Any, ...]:
        return Labels, (self.values,)

    @property
    def are_numbers(self) -> bool:
        """Whether the labels are whole numbers, and not strings."""
        return not self.values.dtype.hasobject

    @property
    def are_distinct(self) -> bool:
        """Whether they are as they should be, which only a damaged file can break."""
        if self.are_numbers:
            return bool(np.diff(self._in_order[1]).all())
        return len(self._code_of_text) == len(self)

    def as_text(self) -> Array:
        """The labels as strings, which is how 73 and "73" are found to be one."""
        return self.values.astype(str).astype(object) if self.are_numbers else self.values

    def codes_of(self, other: "Labels") -> Codes:
        """The code here of each of the other labels, or -1."""
        if self.are_numbers == other.are_numbers and np.array_equal(self.values, other.values):
            return np.arange(len(self), dtype=np.int32)
        if self.are_numbers and other.are_numbers and len(self) > 0:
            order, ordered = self._in_order
            at = np.searchsorted(ordered, other.values).clip(max=len(self) - 1)
            return np.where(ordered[at] == other.values, order[at], -1).astype(np.int32)
        codes = map(self._code_of_text.get, other.as_text().tolist(), repeat(-1))
        return np.fromiter(codes, np.int32, len(other))

    def extended(self, other: "Labels") -> tuple["Labels", Codes]:
        """Append the other labels that are new. Also return where each of them then stands."""
        codes = self.codes_of(other)
        new = codes < 0
        if not new.any():
            return self, codes
        codes[new] = np.arange(len(self), len(self) + new.sum())
        if self.are_numbers == other.are_numbers or len(self) == 0:
            values = [self.values.astype(other.values.dtype), other.values[new]]
        else:
            values = [self.as_text(), other.as_text()[new]]
        return Labels(np.concatenate(values)), codes

    @cached_property
    def _in_order(self) -> tuple[Array, Array]:
        order = np.argsort(self.values, kind="stable")
        return order, self.values[order]

    @cached_property
    def _code_of_text(self) -> dict[str, int]:
        return dict(zip(self.as_text().tolist(), range(len(self)), strict=True))


@dataclass(frozen=True)
class Sides:
    """Who played whom, as codes. Readers that have codes already pass these to ``Games``."""

    labels: Labels
    a: Codes
    b: Codes

    def __getitem__(self, rows: slice | Array) -> "Sides":
        return Sides(self.labels, self.a[rows], self.b[rows])

    def recoded(self, labels: Labels) -> "Sides":
        """The same sides, with codes that agree with ``labels``. Newcomers come after those."""
        if labels is self.labels:
            return self
        used = self._used()
        everyone = len(used) == len(self.labels)
        return self._moved(used, *labels.extended(self.labels if everyone else self.labels[used]))

    def without_unused_labels(self) -> "Sides":
        """The same sides, with only their own labels."""
        if len(used := self._used()) == len(self.labels):
            return self
        return self._moved(used, self.labels[used], np.arange(len(used)))

    def _used(self) -> Array:
        return np.sort(used_codes([self.a, self.b], len(self.labels)))

    def _moved(self, old: Array, labels: Labels, new: Array) -> "Sides":
        if np.array_equal(old, new):
            return Sides(labels, self.a, self.b)
        code = np.empty(len(self.labels), np.int32)
        code[old] = new
        return Sides(labels, take(code, self.a), take(code, self.b))

    def refuse_self_play(self) -> None:
        """Raise for the first game that someone plays against themselves."""
        if (same := self.a == self.b).any():
            row = int(same.argmax())
            raise CellError(row, "b", self.labels.values.item(self.b[row]), _SELF_PLAY)


def encode(a: Array, b: Array) -> Sides:
    """Give codes to two columns of labels."""
    if np.can_cast(a.dtype, np.int64) and np.can_cast(b.dtype, np.int64) and a.dtype != bool:
        a, b = a.astype(np.int64, copy=False), b.astype(np.int64, copy=False)
        code_a, code_b, highest, self_plays = _core.copy_sides(engine(), a, b, scan_threads(a))
        if highest <= 2 * len(a) and not self_plays:
            return Sides(Labels(np.arange(highest + 1)), code_a, code_b)
    if a.dtype.kind != b.dtype.kind:
        a, b = a.astype(object), b.astype(object)
    codes, distinct = factorise(np.concatenate([a, b]))
    if distinct.dtype != np.int64:
        merged, distinct = factorise(_canonical(distinct.tolist(), codes))
        codes = codes if len(distinct) == len(merged) else take(merged, codes)
    sides = Sides(Labels(distinct), codes[: len(a)], codes[len(a) :])
    sides.refuse_self_play()
    return sides


def encode_in_place(a: Any, b: Any) -> Sides | None:
    """The same for two series of strings, without an object for each. None for anything else."""
    if not (is_arrow_text(a) and is_arrow_text(b) and len(a) == len(b) > 0):
        return None
    lexicon = _core.Lexicon()
    codes = [lexicon.encode(side, scan_threads(side)) for side in (a, b)]
    if "" in (texts := lexicon.texts()):  # A name is missing, and ``encode`` will say where.
        return None
    sides = Sides(Labels(np.array(texts, dtype=object)), *codes)
    sides.refuse_self_play()
    return sides


def as_label(value: object) -> Label | None:
    """The string or whole number that a value stands for, or None if there is none."""
    if isinstance(value, str):
        return str(value) if value else None
    if isinstance(value, bool) or not isinstance(value, Real):
        return None
    return int(value) if isinstance(value, Integral) or float(value).is_integer() else None  # type: ignore[call-overload]


def _canonical(distinct: Sequence[object], codes: Codes) -> Array:
    """The distinct values as all whole numbers, if they can be, or else as all strings."""
    if set(map(type, distinct)) == {str} and "" not in distinct:
        return np.array(distinct, dtype=object)
    labels = [as_label(value) for value in distinct]
    if None in labels:
        code = labels.index(None)
        side, row = divmod(int((codes == code).argmax()), len(codes) // 2)
        problem = "is not a name; each side needs a string or a whole number"
        raise CellError(row, "ab"[side], distinct[code], problem)
    if all(isinstance(label, int) and _INT64.min <= label <= _INT64.max for label in labels):
        return np.array(labels, dtype=np.int64)
    return np.array([str(label) for label in labels], dtype=object)
