"""Finds names that are probably one competitor's."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, combinations

import numpy as np

from formbook.arrays import factorise
from formbook.labels import Sides

_WORD, _NUMBER = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")
_SHORTEST_WITH_SLIPS = 5  # Shorter names are often one letter apart: Iran and Iraq.
_MOST_NAMES_WITH_SLIPS = 100_000
_LARGEST_FAMILY = 4  # More names than this that are one letter apart are a series, not slips.


def likely_misspellings(sides: Sides) -> list[tuple[str, str]]:
    """Pairs of names that never met and are nearly the same, each with the rarer name first.

    They differ in accents, punctuation, the order of words, or one slip of the keys. Names with
    different numbers in them, such as two versions of a program, are different.
    """
    if sides.labels.are_numbers:
        return []
    names = sides.labels.values.tolist()
    slips = len(names) <= _MOST_NAMES_WITH_SLIPS
    pairs = {
        pair
        for family in _families([_signs(name, slips) for name in names])
        for pair in combinations(family, 2)
    }
    if not pairs:
        return []
    low, high = np.array(sorted(pairs), dtype=np.int64).T
    meetings = np.minimum(sides.a, sides.b) * np.int64(len(names)) + np.maximum(sides.a, sides.b)
    strangers = ~np.isin(low * len(names) + high, meetings)
    games = np.bincount(np.concatenate([sides.a, sides.b]), minlength=len(names))
    rarer = np.where(games[low] < games[high], low, high)[strangers]
    commoner = (low + high)[strangers] - rarer
    order = np.argsort(games[rarer] / games[commoner], kind="stable")
    return [(names[rarer[pair]], names[commoner[pair]]) for pair in order]


def _families(signs: Sequence[set[str]]) -> Iterable[list[int]]:
    """The names that share each sign, in order, where they are several but not too many."""
    owners = np.arange(len(signs)).repeat(list(map(len, signs)))
    sign = factorise(np.fromiter(chain.from_iterable(signs), object, len(owners)))[0]
    size = np.bincount(sign)[sign]
    telling = (size > 1) & (size <= _LARGEST_FAMILY)
    families = defaultdict(list)
    for shared, owner in zip(sign[telling].tolist(), owners[telling].tolist(), strict=True):
        families[shared].append(owner)
    return families.values()


def _signs(name: str, slips: bool) -> set[str]:
    """What a name shares with its misspellings. One slip leaves the same less one letter."""
    plain = unicodedata.normalize("NFKD", name.casefold())
    if not plain.isascii():
        plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    words, numbers = _WORD.findall(plain), " ".join(["", *_NUMBER.findall(plain)])
    whole = (letters := "".join(words)) + numbers
    signs = {whole, "".join(sorted(words)) + numbers}
    if slips and len(letters) >= _SHORTEST_WITH_SLIPS:
        signs.update([whole[:at] + whole[at + 1 :] for at in range(len(letters))])
    return signs
