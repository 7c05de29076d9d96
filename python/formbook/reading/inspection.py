"""``inspect``: how a source was understood, and what is in it."""

from dataclasses import dataclass
from typing import Any

from formbook.reading.reader import read


@dataclass(frozen=True)
class Inspection:
    """The facts about some results that are worth a look before they are rated."""

    games: int

    def rows(self) -> list[tuple[str, str]]:
        """Each fact's name and its value in words, for a table of two columns."""
        return [("games", f"{self.games:,}")]


def inspect(source: Any, **options: Any) -> Inspection:
    """Read a source as ``read`` does, with the same options, and describe it."""
    return Inspection(len(read(source, **options)))
