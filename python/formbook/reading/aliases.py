"""The table of former names."""

from collections.abc import Mapping, Sequence
from typing import Any

from formbook.errors import InputError
from formbook.reading.cells import HeaderError, Selection, texts_of
from formbook.reading.formats import Opener
from formbook.reading.layouts import Layout
from formbook.reading.names import tidy
from formbook.reading.plan import Header

_LAYOUT = Layout(
    "aliases",
    {
        "former": "former formername old oldname alias from",
        "current": "current currentname new newname canonical to name",
    },
)


def read_aliases(source: Any) -> dict[str, str]:
    """Each former name's current one, from a mapping, a file or a frame. Chains are followed."""
    if source is None:
        return {}
    if isinstance(source, Mapping):
        pairs = list(zip(texts_of(source), texts_of(source.values()), strict=True))
    else:
        pairs = []
        for sheet in Opener(_choose).sheets(source):
            cells = sheet.without_filler().columns
            columns = (cells[position].as_text() for position in _choose(sheet.header).positions)
            pairs += zip(*(column.by_row(column.values) for column in columns), strict=True)
    aliases: dict[str, str] = {}
    for former, current in ((tidy(former), tidy(current)) for former, current in pairs):
        if not (former and current):
            raise InputError(f"the alias from {former!r} to {current!r} lacks a name")
        if aliases.setdefault(former, current) != current:
            raise InputError(
                f"the aliases make {former!r} both {aliases[former]!r} and {current!r}"
            )
    return {former: _latest(former, aliases) for former in aliases}


def _choose(names: Sequence[str]) -> Selection:
    header = Header(names)
    found = [header.matching(_LAYOUT, role) for role in _LAYOUT.headers]
    if not all(found):
        raise HeaderError(f"aliases need the columns 'former' and 'current'; {header.listing()}")
    return Selection(list(map(header.only, found)))


def _latest(former: str, aliases: Mapping[str, str]) -> str:
    name = former
    for _ in range(len(aliases) + 1):
        if aliases.get(name, name) == name:
            return name
        name = aliases[name]
    raise InputError(f"the aliases lead in a circle from {former!r}")
