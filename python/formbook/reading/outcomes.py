"""Each game's result, margin and scores, from whichever columns a table has."""

from typing import NoReturn, TypeAlias

import numpy as np

from formbook.arrays import Array, Flags, Floats
from formbook.reading import codings, layouts
from formbook.reading.cells import Column, texts_of
from formbook.reading.codings import Coding
from formbook.reading.table import Table
from formbook.reading.venues import flags

_SAY_WHAT_IT_MEANS = "say what each value means with coding={value: a's score, ...}"
_FIRST_ROWS = slice(50)

Readings: TypeAlias = dict[Coding, list[float | None]]
"""What each of a column's texts means in each coding, with None where it means nothing."""


def read_outcomes(table: Table, home: Array | None) -> dict[str, Array]:
    """The outcome fields of ``Games``. A table without any holds fixtures."""
    plan, columns = table.plan, table.columns
    found: dict[str, Array] = {
        role: table.numerals.numbers(columns[role])
        if role == "margin"
        else _points(table, columns[role])
        for role in ("margin", "score_a", "score_b")
        if role in columns
    }
    if "margin" in found and plan.is_mirrored("margin"):
        found["margin"] = -found["margin"]
    result = _stated_result(table, home)
    if not found.keys() & {"score_a", "score_b"}:
        found |= _scorelines(table, result, home)
    if result is None:
        return found
    if "drawn" in columns:
        result = np.where(flags(columns["drawn"]), 0.5, result)
    return _reconciled(table, result, found)


def _points(table: Table, column: Column) -> Floats:
    """One side's scores, among which a word may say that a game was not played."""
    if column.codes is not None:
        unplayed = [np.isnan(codings.undecided(text) or 0) for text in column.values.tolist()]
        column = Column(column.name, np.where(unplayed, "", column.values), column.codes)
    return table.numerals.numbers(column, "correct it, or leave it empty for a game not played")


def _stated_result(table: Table, home: Array | None) -> Floats | None:
    plan = table.plan
    if "result" in table.columns:
        return _decode(table, table.columns["result"], home)
    if "result" not in plan.constants:
        return None
    constant = float(plan.constants["result"])
    result = np.full(len(table), 1 - constant if plan.is_mirrored("result") else constant)
    if "scoreline" in table.columns:  # Beside a winner and a loser, it may say "draw".
        notes = table.columns["scoreline"].as_text()
        result[notes.by_row([codings.undecided(note) == 0.5 for note in notes.values])] = 0.5
    return result


def _decode(table: Table, column: Column, home: Array | None) -> Floats:
    """Side a's score, by the one coding that explains the whole column."""
    if table.options.coding is not None:
        return _by_given_coding(table, column)
    says_winner = table.header_key("result").startswith("winn") and "drawn" not in table.columns
    if column.holds_numbers and not says_winner:
        scores = table.numerals.numbers(column)
        if not ((scores < 0) | (scores > 1)).any():
            return 1 - scores if table.plan.is_mirrored("result") else scores
    column = column.as_text()
    texts = column.values.tolist()
    readings = {coding: list(map(coding.meaning, texts)) for coding in _possible(table, texts)}
    complete = {coding: scores for coding, scores in readings.items() if None not in scores}
    if table.plan.layout is layouts.HOME_AND_AWAY and codings.HOME_OR_AWAY in complete:
        complete = {codings.HOME_OR_AWAY: complete[codings.HOME_OR_AWAY]}
    if says_winner or not complete or _could_be_names(table, column, complete):
        by_name, unexplained = _by_name(table, column)
        if not unexplained.any():
            if complete and not says_winner:
                _refuse_names_that_are_codes(column, by_name, complete)
            return by_name
        if not complete:
            _refuse_unexplained(column, readings, unexplained)
    coding = _least_doubtful(table, column, complete, says_winner)
    scores = column.by_row(np.array(complete[coding], dtype=np.float64))
    if coding is codings.SCORELINES and _are_chess_results(table, texts):
        scores[column.equals("0-0")] = np.nan  # Both sides forfeited.
    swapped = _speaks_of_b(table, column, coding, home)
    return np.where(swapped, 1 - scores, scores) if np.any(swapped) else scores


def _by_given_coding(table: Table, column: Column) -> Floats:
    given = table.options.coding or {}
    meanings = dict(zip(map(str.casefold, texts_of(given)), given.values(), strict=True))
    return column.convert(
        lambda text: ({"": None} | meanings)[text.casefold()],
        np.float64,
        "is not in coding=; add it",
    )


def _possible(table: Table, texts: list[str]) -> list[Coding]:
    """A bare 2 is the second side only if something says so. Otherwise it is a slip, or points."""
    two_is_a_side = (
        table.header_key("result").startswith("winn") or "2" not in texts or {"X", "x"} & {*texts}
    )
    return [c for c in codings.CODINGS if two_is_a_side or c is not codings.ONE_OR_TWO]


def _could_be_names(table: Table, column: Column, complete: Readings) -> bool:
    """Whether the first rows read as winners' names too, as "A" does if A is playing."""
    if codings.OWN_SCORE in complete:
        return False
    return not _by_name(table, column, _FIRST_ROWS)[1].any()


def _by_name(table: Table, column: Column, rows: slice | None = None) -> tuple[Floats, Flags]:
    """The results if the column names the winners; and the rows where it does not."""
    side = table.side_named(column, rows)
    column = column[rows] if rows else column
    shared = [codings.undecided(text) for text in column.values.tolist()]
    unexplained = column.by_row([meaning is None for meaning in shared]) & (side == 0)
    undecided = column.by_row(np.array(shared, dtype=np.float64))
    return np.where(side == 0, undecided, (side + 1) / 2), unexplained


def _refuse_names_that_are_codes(column: Column, by_name: Floats, complete: Readings) -> None:
    """Raise unless the column says the same as names and in some coding."""
    disagreements = [
        np.abs(by_name - column.by_row(np.array(scores, dtype=np.float64))) > 0
        for scores in complete.values()
    ]
    if all(map(np.any, disagreements)):
        column.refuse(
            disagreements[0],
            f"may be a name or a code; call the column 'winner' for names, or {_SAY_WHAT_IT_MEANS}",
        )


def _refuse_unexplained(column: Column, readings: Readings, not_names: Flags) -> NoReturn:
    """Blame the first value that is not in the coding which explains the most rows."""
    misfits = {
        f"is not a result like {coding.examples}": column.by_row([s is None for s in scores])
        for coding, scores in readings.items()
    } | {"is neither side of this game, nor a draw": not_names}
    problem = min(misfits, key=lambda problem: misfits[problem].sum())
    column.refuse(misfits[problem], f"{problem}; correct it, or {_SAY_WHAT_IT_MEANS}")


def _least_doubtful(table: Table, column: Column, complete: Readings, says_winner: bool) -> Coding:
    coding, *rivals = complete
    scores = np.array(complete[coding], dtype=np.float64)
    for rival in rivals:
        if (differs := np.abs(scores - np.array(complete[rival], dtype=np.float64)) > 0).any():
            problem = f"may be of {coding.examples} or of {rival.examples}; {_SAY_WHAT_IT_MEANS}"
            column.refuse(column.by_row(differs), problem)
    numbered = says_winner and "result" not in table.plan.named and 0.5 not in scores
    if numbered and column.equals("0").any():
        problem = "may mean that a won or that a lost; pass result= for a's score, or "
        column.refuse(column.equals("0"), problem + _SAY_WHAT_IT_MEANS)
    return coding


def _speaks_of_b(table: Table, column: Column, coding: Coding, home: Array | None) -> bool | Flags:
    """Where a coding's win is side b's."""
    plan = table.plan
    if coding.speaks_of == "a":
        return plan.is_mirrored("result")
    by_colour = coding is codings.SCORELINES and table.header_key("home").startswith("colo")
    if home is not None and (coding.speaks_of == "home" or by_colour):
        return np.where(home == 0, plan.flipped, home < 0)
    away_first = (plan.columns["b"] < plan.columns["a"]) != plan.flipped
    if coding is codings.SCORELINES and plan.layout is layouts.HOME_AND_AWAY and away_first:
        if "a" not in plan.named and (filled := ~column.equals("")).any():
            column.refuse(
                filled,
                "may start with the home or the away score, as the away side is listed first; "
                "name the side whose score is first with a=",
            )
        return False
    return plan.flipped


def _are_chess_results(table: Table, texts: list[str]) -> bool:
    """Whether "1-0" is a whole result here, and not a score of one point to none."""
    pairs = set(map(codings.scoreline, texts)) - {None}
    if not pairs <= {(1, 0), (0, 1), (0.5, 0.5), (0, 0)}:
        return False
    if (0.5, 0.5) in pairs or table.plan.layout is layouts.WHITE_AND_BLACK:
        return True
    return (0, 0) not in pairs and table.plan.layout is not layouts.HOME_AND_AWAY


def _scorelines(table: Table, result: Floats | None, home: Array | None) -> dict[str, Array]:
    """Both scores from one column, if that is what it holds. Tennis sets, say, are set aside."""
    source = table.columns.get("scoreline")
    if source is None and table.options.score_a is not False and "result" in table.plan.named:
        source = table.columns.get("result")
    table.set_aside.add("scoreline")
    if source is None or source.codes is None or table.options.coding is not None:
        return {}
    texts = source.values.tolist()
    pairs = list(map(codings.scoreline, texts))
    if not any(pairs) or (result is not None and _are_chess_results(table, texts)):
        return {}
    is_pair = source.by_row([pair is not None for pair in pairs])
    is_other = source.by_row([codings.undecided(text) is None for text in texts]) & ~is_pair
    if is_other.sum() >= is_pair.sum():
        return {}
    if is_other.any():
        source.refuse(is_other, "is not a score like 3-1; correct it, or pass score_a=False")
    table.set_aside.remove("scoreline")
    first, second = source.by_row([pair or (np.nan, np.nan) for pair in pairs]).T
    swapped = _speaks_of_b(table, source, codings.SCORELINES, home)
    if result is not None and not (first < second).any():  # The winner's score is always first.
        swapped = result < 0.5
    return {
        "score_a": np.where(swapped, second, first),
        "score_b": np.where(swapped, first, second),
    }


def _reconciled(table: Table, result: Floats, points: dict[str, Array]) -> dict[str, Array]:
    """Fill missing results from the points, and refuse points that give the other side the win."""
    margin = points.get("margin")
    if margin is None and points.keys() >= {"score_a", "score_b"}:
        margin = points["score_a"] - points["score_b"]
    if margin is None or "result" in table.plan.named:
        return points | {"result": result if margin is None else _filled(result, margin)}
    if "result" in table.plan.constants:  # A list of winners has no other way to show a draw.
        result = np.where(margin == 0, 0.5, result)
    elif "margin" in points and not (margin < 0).any():  # It is the winner's margin.
        points["margin"] = margin = np.where(result < 0.5, -margin, margin)
    lead = np.sign(result - 0.5)
    if (wrong := (np.abs(lead - np.sign(margin)) > 0) & (margin != 0)).any():
        blamed = next(r for r in ("result", "margin", "score_a", "scoreline") if r in table.columns)
        table.columns[blamed].refuse(
            wrong,
            "makes the result and the points disagree; correct it, or leave one of them out with "
            f"result=False or {'margin' if 'margin' in points else 'score_a'}=False",
        )
    return points | {"result": _filled(result, margin)}


def _filled(result: Floats, margin: Floats) -> Floats:
    return np.where(np.isnan(result), (np.sign(margin) + 1) / 2, result)
