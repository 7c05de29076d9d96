"""The results as Markdown: a few tables for each size, and the operations that are slowest."""

import textwrap
from collections.abc import Sequence

from bench.everything.measuring import Results
from bench.everything.operations import SETTINGS, Operation
from bench.harness import duration, machine, print_table

_WORST = 10
_CORNERS = {"search": "model", "operation": "with `BradleyTerry`", "shape": "a fit of"}


def print_results(results: Results, sizes: Sequence[int]) -> None:
    """Print everything that was measured at these numbers of games."""
    legend = (
        "A cell has the time and, in brackets, the peak megabytes beyond the input if that is 1 or "
        "more. A command's figures are the whole process's. What takes over half a second is "
        "run once, in fresh memory. A dash marks what was projected to "
        f"take over {results.limit:g} s, and n/a what the model refuses. {SETTINGS}"
    )
    print(machine(), textwrap.fill(legend, 100), sep="\n\n")
    for games in sizes:
        print(f"\n### {games:,} games\n\nCopying the arrays takes", end=" ")
        print(f"{duration(results.one_read[games])}.")
        for table in dict.fromkeys(operation.table for operation in results.operations):
            _print_grid(results, table, games)
    print("\n### Furthest from one copy of the arrays\n\nEach is at the largest size that it ran.")
    for many_fits, kind in ((False, "one fit or none"), (True, "many fits")):
        operations = [each for each in results.operations if each.makes_many_fits == many_fits]
        _print_worst(results, operations, kind, sizes)


def _print_grid(results: Results, table: str, games: int) -> None:
    """Rows and columns in which nothing ran are left out."""
    names = {(o.row, o.column): o.name for o in results.operations if o.table == table}
    costs = results.costs[games]
    if not (ran := [place for place, name in names.items() if name in costs]):
        return
    rows, columns = (
        [key for key in dict.fromkeys(every) if key in shown]
        for every, shown in zip(zip(*names, strict=True), zip(*ran, strict=True), strict=True)
    )

    def cell(name: str | None) -> str:
        if name not in costs:
            return "" if name is None else "n/a" if name in results.refused else "-"
        megabytes = costs[name].peak / 1e6
        return duration(costs[name].seconds) + f" ({megabytes:,.0f})" * (megabytes >= 1)

    print()
    print_table(
        [_CORNERS.get(table, table), *columns],
        ([row, *(cell(names.get((row, column))) for column in columns)] for row in rows),
    )


def _print_worst(
    results: Results, operations: Sequence[Operation], kind: str, sizes: Sequence[int]
) -> None:
    largest = {
        o.name: games for games in sizes for o in operations if o.name in results.costs[games]
    }
    copies = {
        name: results.costs[games][name].seconds / results.one_read[games]
        for name, games in largest.items()
    }
    rows = []
    for name in sorted(copies, key=copies.__getitem__, reverse=True)[:_WORST]:
        games = largest[name]
        cost = results.costs[games][name]
        figures = games, copies[name], cost.peak / games
        rows.append([name, duration(cost.seconds), *(f"{figure:,.0f}" for figure in figures)])
    if rows:
        print()
        print_table([kind, "time", "games", "copies", "peak bytes a game"], rows)
