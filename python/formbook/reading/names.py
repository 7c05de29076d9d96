"""From the names in cells to competitors' labels."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from formbook.arrays import Array, Codes, end_to_end, factorise, take
from formbook.labels import Labels, Sides
from formbook.reading import limits
from formbook.reading.cells import Column, pooled

_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")
_SPACES = re.compile("[ \xa0\u2000-\u200a\u202f\u3000]+")
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,17})(?:\.0)?")


def tidy(name: str) -> str:
    """A name in one Unicode form, with single plain spaces and nothing invisible."""
    return _SPACES.sub(" ", unicodedata.normalize("NFC", _INVISIBLE.sub("", name))).strip(" ")


@dataclass(frozen=True)
class Naming:
    """The rules by which two spellings are one competitor."""

    merge_case: bool = True
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Each former name's current one."""
    known: Sequence[str] = ()
    """Earlier games' labels, whose spellings are kept."""

    def current(self, names: list[str]) -> list[str]:
        """The names tidied, with former ones replaced."""
        if not (joined := "\n".join(names)).isascii() or "  " in joined:
            names = list(map(tidy, names))
        if self.aliases:
            by_key = dict(zip(self.keys(self.aliases), self.aliases.values(), strict=True))
            names = list(map(by_key.get, self.keys(names), names))
        return names

    def keys(self, names: Iterable[str]) -> list[str]:
        """What one competitor's spellings share, whatever their case or kind of apostrophe."""
        keys = list(map(str.casefold, names) if self.merge_case else names)
        if self.merge_case and "\u2019" in "".join(keys):
            return [key.replace("\u2019", "'") for key in keys]
        return keys

    def as_known(self, names: list[str]) -> list[str]:
        """The names as earlier games spelt them."""
        if not self.known or self._known_names.issuperset(names):
            return names
        return [
            name if name in self._known_names else self._known_by_key.get(key, name)
            for name, key in zip(names, self.keys(names), strict=True)
        ]

    def identities(self, names: list[str]) -> list[str]:
        """The keys, but for spellings that earlier games, once joined, have kept apart."""
        keys = self.keys(names)
        if (
            not self.known
            or len(set(keys)) == len(keys)
            or len(self._known_by_key) == len(self.known)
        ):
            return keys
        return self.as_known(
            [
                name if key in self._known_by_key else key
                for name, key in zip(names, keys, strict=True)
            ]
        )

    @cached_property
    def _known_names(self) -> frozenset[str]:
        return frozenset(self.known)

    @cached_property
    def _known_by_key(self) -> dict[str, str]:
        return dict(zip(self.keys(self.known), self.known, strict=True))

    def side_named(self, column: Column, a: Sequence[Column], b: Sequence[Column]) -> Array:
        """1 where the column has the name in one of a's columns, -1 where in b's, and else 0."""
        code_of: dict[str, int] = {}

        def codes(names: Column) -> Array:
            text = names.as_text()
            keys = self.keys(self.current(text.values.tolist()))
            return text.by_row([code_of.setdefault(key, len(code_of)) for key in keys])

        named = codes(column)
        is_a, is_b = (np.any([named == codes(c) for c in side], axis=0) for side in (a, b))
        return np.where(is_a, 1, np.where(is_b, -1, 0))


def check_names(column: Column) -> None:
    """Refuse a missing name, and one past the limit."""
    if (blank := column.equals("")).any():
        column.refuse(
            blank, "is missing; every game needs both sides, so fill it in or remove the row"
        )
    if column.codes is None:
        if column.values.dtype.kind not in "iu":
            numbers = column.values.astype(np.float64)
            if (wrong := np.floor(numbers) != numbers).any():
                column.refuse(wrong, "is not a name; each side needs a text or a whole number")
    elif max(map(len, column.values.tolist()), default=0) > limits.NAME_LENGTH:
        too_long = column.by_row([len(name) > limits.NAME_LENGTH for name in column.values])
        if too_long.any():
            column.refuse(too_long, f"is longer than a name's {limits.NAME_LENGTH:,} characters")


def identify(
    a: Sequence[Column], b: Sequence[Column], naming: Naming
) -> tuple[Sides, dict[str, list[str]]]:
    """The sides of the columns' rows, end to end; and the other spellings merged into each label.

    Labels are numbered in order of appearance, so they don't depend on how a file was parsed.
    """
    columns = [*a, *b]
    merged: dict[str, list[str]] = {}
    if all(column.values.dtype.kind == "i" for column in columns) and not naming.aliases:
        every, values = factorise(np.concatenate([c.values for c in columns], dtype=np.int64))
        sides = np.split(every, 2)
    else:
        codes, texts = pooled(columns)
        sides = [end_to_end(codes[: len(a)]), end_to_end(codes[len(a) :])]
        names = naming.current(texts.tolist())
        if (numbers := as_numbers(names)) is not None:
            same, values = factorise(numbers)
        else:
            same, names, merged = _one_spelling_each(names, sides, naming)
            values = np.array(naming.as_known(names), dtype=object)
        if len(values) < len(texts):
            sides = [take(same, side) for side in sides]
    limits.check("competitors", len(values), limits.COMPETITORS)
    return Sides(Labels(values), *sides), merged


def as_numbers(names: list[str]) -> Array | None:
    """The whole numbers that the names spell, if they all do."""
    if not all(map(_WHOLE_NUMBER.fullmatch, names)):
        return None
    return np.array([int(name.removesuffix(".0")) for name in names], dtype=np.int64)


def _one_spelling_each(
    names: list[str], sides: Sequence[Codes], naming: Naming
) -> tuple[Codes, list[str], dict[str, list[str]]]:
    """Each name's competitor, each competitor's commonest spelling, and the other spellings."""
    keys = naming.identities(names)
    if len(set(keys)) == len(keys):
        return np.arange(len(names), dtype=np.int32), names, {}
    same, _ = factorise(np.array(keys, dtype=object))
    spellings = np.array(names, dtype=object)
    chosen = spellings[np.unique(same, return_index=True)[1]]
    disputed = np.flatnonzero(np.isin(same, same[spellings != chosen[same]]))
    rows = np.bincount(np.concatenate(sides))[disputed] if len(disputed) > 0 else ()
    uses: dict[int, Counter[str]] = defaultdict(Counter)
    for name, count in zip(disputed, rows, strict=True):
        uses[same[name]][names[name]] += count
    merged = {}
    for competitor, counts in uses.items():
        chosen[competitor], *others = (name for name, _ in counts.most_common())
        merged[chosen[competitor]] = others
    return same, chosen.tolist(), merged
