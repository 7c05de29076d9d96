"""Columns of strings that polars or Arrow holds, coded in place and a piece at a time."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from formbook import _core
from formbook.arrays import Array, end_to_end, scan_threads
from formbook.reading.cells import Column


class TextColumns:
    """Collects a sheet's columns of text. Those of the ``sides`` share their texts."""

    def __init__(self, header: Sequence[str], sides: Collection[int]) -> None:
        self._header = header
        self._lexicons = defaultdict(_core.Lexicon, dict.fromkeys(sides, _core.Lexicon()))
        self._pieces: dict[int, list[Array]] = defaultdict(list)

    def extend(self, position: int, strings: Any) -> None:
        """Add rows from anything that offers its strings as an Arrow stream."""
        lexicon = self._lexicons[position]
        codes = lexicon.encode(strings, scan_threads(strings))
        narrow = len(lexicon) < 2**16
        self._pieces[position].append(
            codes.astype(np.min_scalar_type(len(lexicon))) if narrow else codes
        )

    def columns(self) -> dict[int, Column]:
        """Hand over what has been added, by position."""
        lexicons = {self._lexicons[position] for position in self._pieces}
        texts = {lexicon: _trimmed(lexicon) for lexicon in lexicons}
        return {
            position: Column(
                self._header[position],
                texts[self._lexicons[position]],
                end_to_end(self._pieces.pop(position)),
            )
            for position in list(self._pieces)
        }


def _trimmed(lexicon: _core.Lexicon) -> Array:
    return np.fromiter(map(str.strip, lexicon.texts()), object, len(lexicon))
