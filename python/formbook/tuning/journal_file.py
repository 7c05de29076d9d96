"""A journal's SQLite file: its format, its locks and its errors.

It uses SQLite's rollback mode. Write-ahead mode is unsafe on the network file systems of clusters.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from formbook.errors import InputError
from formbook.writing import PathLike, as_path

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"fbkj")
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT};
    CREATE TABLE IF NOT EXISTS identity (part TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS trials (
        number INTEGER PRIMARY KEY,
        settings TEXT NOT NULL,
        exact INTEGER NOT NULL,
        score REAL,
        failure TEXT,
        release TEXT NOT NULL,
        UNIQUE (settings, exact)
    );
    COMMIT;
"""
_PATIENCE = 0.25  # Seconds. SQLite waits for a lock without heeding Ctrl-C.


class JournalFile:
    """An open file that is a journal, or blank."""

    def __init__(self, path: PathLike, database: sqlite3.Connection) -> None:
        self.path, self.database = path, database

    def is_blank(self) -> bool:
        """Whether the file is empty. Raise unless it is that, or a journal that can be read."""
        query = "SELECT * FROM pragma_application_id, pragma_user_version"
        application, version = self.read(query)[0]  # This also undoes a write that was cut short.
        if application != _APPLICATION_ID:
            if as_path(self.path).stat().st_size == 0:
                return True
            raise _not_a_journal(self.path)
        if version > FORMAT:
            raise InputError(
                f"{self.path} needs a newer formbook: its format is {version}, and this release "
                f"reads up to {FORMAT}"
            )
        return False

    def create(self) -> None:
        """Make a blank file into a journal."""
        self.patiently(lambda: self.database.executescript(_SCHEMA))

    def read(self, query: str, *values: object) -> list[Any]:
        """All the rows at once, so that no lock outlasts the call."""
        rows: list[Any] = []
        self.patiently(lambda: rows.extend(self.database.execute(query, values).fetchall()))
        return rows

    def patiently(self, action: Callable[[], object]) -> None:
        """Do it, however long another process holds the file."""
        while not self.unless_busy(action):
            pass

    def unless_busy(self, action: Callable[[], object]) -> bool:
        """Do it, or return False if another process holds the file."""
        try:
            action()
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise _explained(error, self.path) from error
            return False
        return True


@contextmanager
def connected(path: PathLike) -> Iterator[JournalFile]:
    """Open the file, and create it empty if it is missing."""
    try:
        database = sqlite3.connect(as_path(path).absolute(), _PATIENCE, isolation_level=None)
    except sqlite3.Error as error:
        raise InputError(f"cannot open {path}: {error}") from None
    with closing(database):
        file = JournalFile(path, database)
        file.read("PRAGMA synchronous = EXTRA")  # A commit then outlasts a power cut.
        yield file


def _explained(error: sqlite3.Error, path: PathLike) -> Exception:
    if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
        return _not_a_journal(path)
    if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_ERROR")):
        return InputError(f"the journal {path} is damaged: {error}")
    return OSError(
        f"cannot write the journal {path}: {error}. It keeps the trials so far; make room, and "
        "run the same search again to go on"
    )


def _not_a_journal(path: PathLike) -> InputError:
    return InputError(f"{path} is not a formbook journal, and was left as it is")
