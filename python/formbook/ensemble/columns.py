"""Features, sorted by what happens to them when a game's sides are swapped."""

from dataclasses import dataclass, field

from formbook.arrays import Floats
from formbook.errors import InputError


@dataclass(frozen=True)
class Columns:
    """Named features with a row for each game."""

    signed: dict[str, Floats] = field(default_factory=dict)
    """They favour a when positive, and change sign."""
    neutral: dict[str, Floats] = field(default_factory=dict)
    """They stay as they are."""
    sided: dict[str, Floats] = field(default_factory=dict)
    """A column for a and one for b, which change places."""

    def __or__(self, other: "Columns") -> "Columns":
        if shared := self.named().keys() & other.named().keys():
            raise InputError(f"the covariate {min(shared)!r} has the name of a feature; rename it")
        return Columns(
            self.signed | other.signed, self.neutral | other.neutral, self.sided | other.sided
        )

    def mirrored(self) -> "Columns":
        """The features of the same games with their sides swapped."""
        return Columns(
            {name: 0.0 - column for name, column in self.signed.items()},
            self.neutral,
            {name: pair[:, ::-1] for name, pair in self.sided.items()},
        )

    def named(self) -> dict[str, Floats]:
        """Every column, under its name in a table."""
        by_side = {
            f"{side}_{name}": pair[:, place]
            for name, pair in self.sided.items()
            for place, side in enumerate("ab")
        }
        return self.signed | self.neutral | by_side
