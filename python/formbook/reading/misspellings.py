"""Finds names that are probably one competitor's."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from formbook.labels import Sides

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
    families = defaultdict(set)
    for code, name in enumerate(names):
        for sign in _signs(name, slips=len(names) <= _MOST_NAMES_WITH_SLIPS):
            families[sign].add(code)
    pairs = {
        pair
        for family in families.values()
        if len(family) <= _LARGEST_FAMILY
        for pair in combinations(sorted(family), 2)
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


def _signs(name: str, slips: bool) -> Iterator[tuple[str, ...]]:
    """What a name shares with its misspellings. One slip leaves the same less one letter."""
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    words, numbers = re.findall(r"[^\W\d_]+", plain), re.findall(r"\d+", plain)
    letters = "".join(words)
    yield ("".join(sorted(words)), *numbers)
    yield (letters, *numbers)
    if slips and len(letters) >= _SHORTEST_WITH_SLIPS:
        yield from ((letters[:at] + letters[at + 1 :], *numbers) for at in range(len(letters)))
