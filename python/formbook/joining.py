"""Putting sets of games end to end."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from formbook.arrays import Array
from formbook.errors import InputError
from formbook.games import Contents, Games, Origin, from_contents
from formbook.labels import Labels, Sides
from formbook.sources import GamesLike, as_games

_WHEN_ABSENT: dict[str, object] = {
    "margin": np.nan,
    "score_a": np.nan,
    "score_b": np.nan,
    "home": np.int8(0),
    "weight": 1.0,
    "context": None,
}


def concat(parts: Iterable[GamesLike]) -> Games:
    """Join sets of games, in order. Competitors are matched by label.

    Raises:
        InputError: Times, seasons or a covariate are in some parts only, or are of two kinds.
    """
    every = [as_games(part).contents for part in parts]
    if not every:
        raise InputError("there are no games to join")
    contents = [part for part in every if len(part.sides.a) > 0] or every[:1]
    labels, sides = contents[0].sides.labels, []
    for part in contents:
        sides.append(part.sides.recoded(labels))
        labels = sides[-1].labels
    sizes = [len(part.a) for part in sides]
    extra = [part.extra for part in contents]
    names = {label: name for part in contents for label, name in part.names.items()}
    return from_contents(
        Contents(
            sides=Sides(
                labels,
                np.concatenate([part.a for part in sides]),
                np.concatenate([part.b for part in sides]),
            ),
            columns=_join([part.columns for part in contents], sizes, _WHEN_ABSENT),
            covariates=_join([part.covariates for part in contents], sizes, {}),
            extra=_join(extra, sizes, {name: None for part in extra for name in part}),
            names=names,
            origin=_joint_origin(contents, labels, names),
            all_played=all(part.all_played for part in contents),
        )
    )


def _joint_origin(parts: Sequence[Contents], labels: Labels, names: dict[str, str]) -> Origin:
    """Fixtures are read as the first part that was read, and matched to the names of all parts."""
    first = parts[0].origin
    if not (read := [part.origin.options for part in parts if part.origin.options]):
        return first
    is_unchanged = labels is parts[0].sides.labels and names == parts[0].names
    if is_unchanged and all(options is first.options for options in read):
        return first
    spellings = [] if labels.are_numbers else labels.values.tolist()
    aliases = {old: new for part in read[::-1] for old, new in part.get("aliases", {}).items()}
    if later := aliases.keys() - read[0].get("aliases", {}).keys():
        for name in later.intersection(labels.as_text()):  # In another part it is someone's own.
            del aliases[name]
    joint = {"spellings": spellings if read[0].get("merge_case") else [], "aliases": aliases}
    return replace(first, options={**read[0], **joint, "names": names})


def _join(
    parts: Sequence[Mapping[str, Array]], sizes: Sequence[int], when_absent: Mapping[str, object]
) -> dict[str, Array]:
    joined = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        if name not in when_absent and not all(name in part for part in parts):
            raise InputError(f"some of these games have {name!r} and others do not")
        pieces = [
            part[name] if name in part else np.full(size, when_absent[name])
            for part, size in zip(parts, sizes, strict=True)
        ]
        kinds = {piece.dtype.kind for piece in pieces}
        if len(kinds) > 1 and name not in when_absent:
            raise InputError(f"{name!r} holds numbers in some of these games and not in others")
        mixed = len(kinds) > 1 and not kinds <= set("iuf")
        joined[name] = np.concatenate([p.astype(object) for p in pieces] if mixed else pieces)
    return joined
