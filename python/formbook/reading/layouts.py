"""The known layouts of results tables, as data."""

from collections.abc import Collection
from typing import Any

LAYOUTS: dict[str, dict[str, Any]] = {
    "Kaggle chess": {
        "a": "White Player #",
        "b": "Black Player #",
        "result": "Score",
        "time": "Month #",
        "home": 1,
    },
    "March Mania": {
        "a": "WTeamID",
        "b": "LTeamID",
        "score_a": "WScore",
        "score_b": "LScore",
        "season": "Season",
        "day": "DayNum",
        "home": "WLoc",
    },
    "international football": {
        "a": "home_team",
        "b": "away_team",
        "score_a": "home_score",
        "score_b": "away_score",
        "time": "date",
        "neutral": "neutral",
    },
}


def recognise(header: Collection[str]) -> dict[str, Any]:
    """The options of the first layout whose sides are in the header, or none."""
    for layout in LAYOUTS.values():
        if layout["a"] in header and layout["b"] in header:
            return {k: v for k, v in layout.items() if not isinstance(v, str) or v in header}
    return {}
