"""The way that games reach a kernel: labels, contexts and seasons become numbers."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from formbook import _core
from formbook.arrays import Array, Codes, factorise
from formbook.errors import InputError, some
from formbook.games import Games
from formbook.labels import Labels


@dataclass(frozen=True)
class Coding:
    """The numbers that a kernel knows things by. Later games only ever add to them."""

    labels: Labels
    reads: Collection[str] = ()
    """The optional columns that the kernel wants."""
    covariates: tuple[str, ...] = ()
    time_kind: str | None = None
    contexts: tuple[str, ...] = ()
    seasons: tuple[str, ...] = ()
    """Those that are strings. Numbers stand for themselves."""

    @classmethod
    def of(cls, games: Games, reads: Collection[str]) -> tuple["Coding", _core.Games]:
        """The coding of some training games, and a kernel's view of them."""
        covariates = tuple(games.covariates) if "covariates" in reads else ()
        return cls(games.contents.sides.labels, reads, covariates, _time_kind(games)).view(games)

    def with_labels(self, labels: Labels) -> "Coding":
        """The same, with other codes for the competitors."""
        return replace(self, labels=labels)

    def view(self, games: Games, **more: Any) -> tuple["Coding", _core.Games]:
        """This coding extended by whatever is new in the games, and a kernel's view of them."""
        sides = games.contents.sides.recoded(self.labels)
        coding = replace(self, labels=sides.labels)
        given: dict[str, Any] = {
            name: column for name, column in games.contents.columns.items() if name in self.reads
        }
        if "time" in given:
            given["time"] = self._clock(games)
        if "season" in given and given["season"].dtype.hasobject:
            seasons, season = _numbered(given["season"], self.seasons)
            coding, given["season"] = replace(coding, seasons=seasons), season.astype(np.float64)
        if "context" in given:
            contexts, given["context"] = _numbered(given["context"], self.contexts)
            coding = replace(coding, contexts=contexts)
        if missing := [name for name in self.covariates if name not in games.covariates]:
            raise InputError(
                f"these games lack the covariate {some(missing)}, which the training games have; "
                "a value of 0 favours neither side"
            )
        return coding, _core.Games(
            len(sides.labels),
            sides.a,
            sides.b,
            result=games.result,
            contexts=len(coding.contexts),
            covariates=[games.covariates[name] for name in self.covariates],
            **given,
            **more,
        )

    def _clock(self, games: Games) -> Array | None:
        if self.time_kind not in (None, _time_kind(games)):
            raise InputError(
                f"these games are timed in {_time_kind(games)}, and the training games in "
                f"{self.time_kind}"
            )
        return games.clock if self.time_kind else None


def _time_kind(games: Games) -> str | None:
    return ("dates" if games.has_dates else "numbers") if games.has_times else None


def _numbered(values: Array, known: tuple[str, ...]) -> tuple[tuple[str, ...], Codes]:
    """Add the new strings in sorted order, and give each value's place, or -1 for None."""
    codes, distinct = factorise(values)
    known += tuple(sorted(set(distinct) - {None, *known}))
    place = {text: code for code, text in enumerate(known)}
    return known, np.array([place.get(text, -1) for text in distinct], dtype=np.int32)[codes]
