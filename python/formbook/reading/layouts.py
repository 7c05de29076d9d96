"""The known layouts of results tables, as data. The first whose two sides are there applies.

A layout lists the headers that each role may have, best first. Headers are compared by ``key``.
Besides the fields of ``Games``, the roles are:

- ``name_a`` and ``name_b``: what tables show, where a and b are ids
- ``scoreline``: both scores in one cell, as in "3-1"
- ``drawn``: true for a draw
- ``neutral``: true where nobody is at home
- ``venue``: the same as ``home``, unless it turns out to hold the names of grounds
- ``counter``: a round or the like, which is the time if there is no better
- ``day_of_season``, and ``year``, ``month`` and ``day``: the parts of a time
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

_NOT_IN_KEYS = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """A header or a word without its case, spaces and punctuation."""
    return _NOT_IN_KEYS.sub("", text.casefold())


@dataclass(frozen=True)
class Layout:
    """One way to lay out results."""

    name: str
    headers: Mapping[str, str]
    """For each role, its keys with spaces between them."""
    constants: Mapping[str, float] = field(default_factory=dict)
    """What holds for every row. A result of 1 means that the winner is listed first."""


def _sides(a: str, b: str, /, **others: str) -> dict[str, str]:
    """The headers made from two sides' marks: "home" gives home_team, HomeGoals, score_home..."""
    nouns = ["team", "player", "", "model", "competitor", "side", "fighter", "item", "club"]
    points = ["score", "goals", "points", "pts", "runs", "goal"]
    headers = {}
    for side, marks in (("a", a), ("b", b)):
        stems = [
            stem
            for noun, mark in product(nouns, marks.split())
            for stem in (mark + noun, noun + mark)
        ]
        names = [stem + end for end in ("name", "") for stem in stems]
        names += [f"name{mark}" for mark in marks.split()]
        scores = [
            spelt for word, stem in product(points, stems) for spelt in (stem + word, word + stem)
        ]
        headers[side] = _listed([stem + "id" for stem in stems] + names)
        headers[f"name_{side}"] = _listed(names)
        headers[f"score_{side}"] = _listed(scores)
    return _COMMON | headers | {r: f"{headers.get(r, '')} {keys}" for r, keys in others.items()}


def _listed(keys: list[str]) -> str:
    return " ".join(name for name in dict.fromkeys(keys) if not name.isdigit())


_RESULT = "winner result outcome fulltimeresult result1 resulta gameresult matchresult winningteam"
_COMMON = {
    "result": f"{_RESULT} winnername winnerid res wl wdl won win awins awon score finalscore ft",
    "scoreline": "score finalscore scoreline ft result",
    "margin": "margin pointdiff scorediff goaldiff goaldifference",
    "drawn": "draw tie isdraw istie drawn winnertie",
    "time": "date datetime gamedate matchdate dategame tourneydate dateplayed playedat playedon "
    "utcdate dateutc startdate starttime gameday eventdate timestamp tstamp createdat kickoff",
    "counter": "time period day matchday gameweek week round month year",
    "year": "year",
    "month": "month",
    "day": "day",
    "season": "season",
    "neutral": "neutral neutralsite neutralvenue isneutral",
    "weight": "weight",
    "context": "context surface",
}
_VENUE = {
    "home": "home ishome athome homeaway ha color colour",
    "venue": "venue location loc site gamelocation wloc",
}
_WINNER_FIRST = {"result": ""} | _VENUE

HOME_AND_AWAY = Layout(
    "home and away",
    _sides(
        "home h host",
        "away visitor visiting visitors road guest",
        score_a="fthg hg fthome",
        score_b="ftag ag ftaway",
        venue="venue location site",
        result=f"ftr homewin homewins {_COMMON['result']}",
    ),
    {"home": 1},
)
WHITE_AND_BLACK = Layout(
    "white and black",
    _sides("white", "black", counter=f"month {_COMMON['counter']}"),
    {"home": 1},
)
TEAM_AND_OPPONENT = Layout(
    "team and opponent",
    _COMMON
    | _VENUE
    | {
        "a": "teamid playerid team player teamname playername name school club",
        "b": "opponentid oppid opponent opp opponentname oppname opponentteam opposition vs",
        "name_a": "team player teamname playername name",
        "name_b": "opponent opp opponentname oppname",
        "score_a": "teamscore playerscore pointsfor goalsfor scorefor gf pf for teampoints "
        "teamgoals teampts pts points goals score",
        "score_b": "opponentscore oppscore pointsagainst goalsagainst scoreagainst ga pa against "
        "opponentpoints opponentgoals opppoints oppgoals opppts",
    },
)

LAYOUTS = (
    Layout(
        "March Mania",
        {
            "a": "wteamid wteam",
            "b": "lteamid lteam",
            "score_a": "wscore",
            "score_b": "lscore",
            "season": "season",
            "day_of_season": "daynum",
            "home": "wloc",
            "time": "date",
        },
        {"result": 1},
    ),
    HOME_AND_AWAY,
    WHITE_AND_BLACK,
    Layout("left and right", _sides("left", "right")),
    Layout("sides 1 and 2", _sides("1 one", "2 two", a="p1", b="p2", **_VENUE)),
    Layout(
        "sides a and b",
        _sides("a", "b", result=f"winnermodela {_COMMON['result']}", **_VENUE),
    ),
    TEAM_AND_OPPONENT,
    Layout(
        "winner and loser",
        _sides(
            "winner winning",
            "loser losing",
            score_a="wscore ptsw wpts",
            score_b="lscore ptsl lpts",
            **_WINNER_FIRST,
        ),
        {"result": 1},
    ),
    Layout("sides x and y", _sides("x", "y")),
    Layout("first and second", _sides("first", "second")),
    Layout("red and blue", _sides("red r", "blue b")),
)

NAMED_SIDES = Layout("named columns", _COMMON | _VENUE | {"score_a": "scorea", "score_b": "scoreb"})
"""For sides that the caller names, and that no layout knows."""

RESTARTS_A_COUNTER = frozenset({"season", "year", "event", "tournament"})
"""Beside one of these, a round or a week is no measure of time."""
