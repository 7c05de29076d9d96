"""The ways in which people write a result, as data."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from formbook.reading.layouts import key
from formbook.reading.numerals import MISSING, number


def words(text: str, meaning: float) -> dict[str, float]:
    """Give each of some keys the same meaning."""
    return dict.fromkeys(text.split(), meaning)


_NO_RESULT = words(
    "tbd tba v vs pp ppd postponed cancelled canceled abandoned void unplayed notplayed scheduled "
    "pending noresult nr nc nocontest bye",
    math.nan,
)
_DRAW = words("d draw drawn drew tie tied tiebothbad bothbad bothgood equal remis", 0.5)
_DRAW_SIGNS = ("=", "½", "1/2", "0.5", "0,5", ".5")
_FORFEITS = {"+-": 1.0, "+/-": 1.0, "+:-": 1.0, "-+": 0.0, "-/+": 0.0, "-:+": 0.0}

_POINTS = r"(1/2|\d*½|\d{1,3}(?:[.,]5)?)"
_SCORELINE = re.compile(
    rf"(?:(?P<verdict>[wldt]),? ?)?{_POINTS} ?[-:\u2010-\u2014\u2212] ?{_POINTS}"
    r"(?: ?\(.*\)| ?(?:a\.?e\.?t\.?|\d?ot|so|ff?))?",
    re.IGNORECASE,
)


def undecided(text: str) -> float | None:
    """NaN for a game without a result, 0.5 for a draw, and None for anything else."""
    if text.casefold() in MISSING or text in ("*", "--", "-:-"):
        return math.nan
    return 0.5 if text in _DRAW_SIGNS else _NO_RESULT.get(key(text), _DRAW.get(key(text)))


def scoreline(text: str) -> tuple[float, float] | None:
    """The two scores of a text such as "3-1", "2½:1½" or "W 2-1 (aet)"."""
    if not (found := _SCORELINE.fullmatch(text)):
        return None
    first, second = (number(points.replace(",", "."), ".") for points in found.groups()[1:])
    return first, second


@dataclass(frozen=True)
class Coding:
    """One way to write who won."""

    examples: str
    decided: Callable[[str], float | None]
    """The score of the side that the coding speaks of, or None for a text that is not in it."""
    speaks_of: Literal["a", "first", "home"]

    def meaning(self, text: str) -> float | None:
        """As ``decided``, with the words for a draw and for no result that all codings share."""
        shared = undecided(text)
        return self.decided(text) if shared is None else shared


def _sides(first: str, second: str, neither: str = "") -> Callable[[str], float | None]:
    """Words for two sides, alone or as in "home win" and "Player 1"."""
    meanings = {
        noun + word + verb: score
        for word, score in (words(first, 1) | words(second, 0) | words(neither, 0.5)).items()
        for noun in ("", "model", "player", "team", "side", "p")
        for verb in ("", "win", "wins", "won", "team")
    }
    return lambda text: meanings.get(key(text)) if text[0].isalnum() and "." not in text else None


_VERDICTS = words("w win won wins winner victory true yes y", 1)
_VERDICTS |= words("l loss lost lose loses loser defeat false no n", 0) | {"t": 0.5}


def _own_score(text: str) -> float | None:
    with suppress(ValueError):
        score = number(text.replace(",", "."), ".")
        return score if 0 <= score <= 1 else None
    if (found := _SCORELINE.fullmatch(text)) and found["verdict"]:
        return (_VERDICTS | _DRAW)[found["verdict"].lower()]
    return _VERDICTS.get(key(text))


def _higher_score(text: str) -> float | None:
    if text[0].isalpha() or not (scores := scoreline(text)):
        return _FORFEITS.get(text.replace(" ", ""))
    return 0.5 if scores[0] == scores[1] else float(scores[0] > scores[1])


OWN_SCORE = Coding("1, 0.5, 0 or W, D, L", _own_score, "a")
SCORELINES = Coding("1-0, ½-½ or 3-1", _higher_score, "first")
HOME_OR_AWAY = Coding("H, D, A", _sides("h home", "a away visitor", "t"), "home")
ONE_OR_TWO = Coding("1, X, 2", _sides("1 one first", "2 two second", "x"), "first")

CODINGS = (
    OWN_SCORE,
    SCORELINES,
    HOME_OR_AWAY,
    Coding("white, draw, black", _sides("w white", "b black"), "home"),
    Coding("model_a, tie, model_b", _sides("a", "b", "t"), "first"),
    Coding("left, tie, right", _sides("left", "right"), "first"),
    Coding("red, draw, blue", _sides("red", "blue"), "first"),
    ONE_OR_TWO,
)
