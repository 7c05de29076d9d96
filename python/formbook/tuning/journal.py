"""A file that keeps every finished trial, so that a search can resume. See docs/servers.md."""

import json
import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from formbook import _core
from formbook.arrays import Array
from formbook.errors import InputError, some
from formbook.tables import Table
from formbook.tuning.candidates import Candidates, Outcome
from formbook.tuning.fingerprints import fingerprint, fingerprints
from formbook.tuning.journal_file import JournalFile, connected
from formbook.tuning.objectives import Objective
from formbook.tuning.scoring import Scored, Scorer
from formbook.tuning.trials import trials_table
from formbook.writing import PathLike, as_path, check_writable

_ROWS_IN_READ = 20_000  # A reader holds up the writer for no longer than this takes.


def read_journal(path: PathLike) -> Table:
    """A table of every trial in a journal, in the order finished. Its search may still be running.

    Raises:
        InputError: The file is missing or damaged, is not a journal, or needs a newer release.
    """
    if not as_path(path).is_file():
        raise InputError(f"cannot read {path}: there is no such file")
    results: dict[str, float | str] = {}
    with connected(path) as file:
        query = (
            "SELECT number, settings, exact, coalesce(failure, score) FROM trials "
            f"WHERE number > ? ORDER BY number LIMIT {_ROWS_IN_READ}"
        )
        last = 0
        while not file.is_blank() and (found := file.read(query, last)):
            results |= {
                key: result for _, key, exact, result in found if exact or key not in results
            }
            last = found[-1][0]
    rows = list(map(json.loads, results))
    names = dict.fromkeys(name for row in rows for name in row)
    settings = {name: np.fromiter((row.get(name) for row in rows), object) for name in names}
    return trials_table(settings, Outcome.of(list(results.values())), "polars")


@contextmanager
def open_journal(path: PathLike, objective: Objective) -> Iterator["Journal"]:
    """Make a journal, or open one of the same objective. Any other file is left as it is."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"journal must be the path of a file, not {path!r}")
    check_writable(path)
    if as_path(path).exists() and not as_path(path).is_file():
        raise InputError(f"{path} cannot hold a journal: it is not an ordinary file")
    with connected(path) as file:
        if file.is_blank():
            file.create()
        journal = Journal(file, objective)
        try:
            yield journal
        except KeyboardInterrupt:
            file.unless_busy(journal.commit)
            raise
        file.patiently(journal.commit)


class Journal:
    """Wraps a scorer: it answers for the trials that it has, and stores the others."""

    def __init__(self, file: JournalFile, objective: Objective) -> None:
        self._file, self._objective = file, objective
        self._identity = fingerprints(objective.identity())
        self._has_earlier_trials = self._is_claimed = self._check_identity()
        self._unsaved: list[tuple[Any, ...]] = []

    def score(
        self, scorer: Scorer, candidates: Candidates, runs: Sequence[Array], exact: bool
    ) -> Scored:
        """A run is stored whole, so what is left of an interrupted search is the same runs."""
        for name, kind in candidates.kinds.items():
            if isinstance(kind, tuple) and _confusable(kind):
                raise InputError(
                    f"a journal cannot tell the values of {name} apart; search over names for "
                    "them, and look each up in your function"
                )
        if self._has_earlier_trials:
            runs = yield from self._recall(candidates, runs, exact)
        for rows, outcome in scorer(candidates, runs, exact):
            results = zip(_keys(candidates[rows]), outcome.scores, outcome.failures, strict=True)
            self._unsaved += [(*result, exact, _core.version) for result in results]
            self._file.unless_busy(self.commit)  # A slow reader must not hold up the search.
            yield rows, outcome

    def commit(self) -> None:
        """Write the trials that are waiting, in one transaction."""
        if not self._unsaved:
            return
        with self._file.database as database:
            database.execute("BEGIN IMMEDIATE")
            if not self._is_claimed and not self._check_identity():
                # What changed while the objective ran is its own state, such as a count of calls.
                lasting = fingerprints(self._objective.identity()).items()
                stable = [pair for pair in lasting if pair in self._identity.items()]
                database.executemany("INSERT INTO identity VALUES (?, ?)", stable)
            database.executemany(
                "INSERT OR IGNORE INTO trials (settings, score, failure, exact, release) "
                "VALUES (?, ?, ?, ?, ?)",
                self._unsaved,
            )
        self._is_claimed, self._unsaved = True, []

    def _check_identity(self) -> bool:
        """Whether the journal has trials. Raise if they are of another objective."""
        stored = dict(self._file.read("SELECT part, value FROM identity ORDER BY rowid"))
        differing = [part for part, value in stored.items() if self._identity.get(part) != value]
        if differing:
            then, now = stored[differing[0]], self._identity.get(differing[0], "not there")
            raise InputError(
                f"{self._file.path} is the journal of another search: it differs in "
                f"{some(differing, 3)} ({differing[0]} was {then}, and is {now}); give another path"
            )
        return bool(stored)

    def _recall(
        self, candidates: Candidates, runs: Sequence[Array], exact: bool
    ) -> Generator[tuple[Array, Outcome], None, list[Array]]:
        """Yield the trials that are stored, and return what is left of the runs."""
        query = (
            "SELECT asked.key, coalesce(failure, score) FROM json_each(?) AS asked "
            "CROSS JOIN trials ON settings = asked.value AND exact = ?"
        )
        left = []
        for run in runs:
            found = dict(self._file.read(query, json.dumps(_keys(candidates[run])), exact))
            if found:
                yield run[list(found)], Outcome.of(list(found.values()))
            if len(found) < len(run):
                left.append(np.delete(run, list(found)))
        return left


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=fingerprint)


def _confusable(choices: tuple[Any, ...]) -> bool:
    """Whether two that differ would be stored alike, as objects of an unknown kind are."""
    first: dict[str, Any] = {}
    for choice in choices:
        twin = first.setdefault(_ENCODER.encode(choice), choice)
        if twin is not choice and repr(twin) != repr(choice):
            return True
    return False


def _keys(candidates: Candidates) -> list[str]:
    """Each candidate as JSON, with its settings in the order of their names."""
    return [_ENCODER.encode(dict(sorted(row.items()))) for row in candidates.rows()]
