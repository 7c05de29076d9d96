"""Chess games in Portable Game Notation. Only the tags are read, a block of the file at a time."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from formbook import _core
from formbook.arrays import Array, Codes
from formbook.errors import InputError
from formbook.reading import limits
from formbook.reading.cells import Choose, Column, Sheet, texts_of
from formbook.reading.formats.streams import read_ahead

_REQUIRED_TAGS = ["White", "Black", "Result"]
_OPENING_BYTES = 2**14
_OPENING = re.compile(rb'\n[ \t]*\[(?:Event|White|Black) +".*"\]')
_TAG_NAME = re.compile(rb'\[(\w+)[ \t]+"')


def is_pgn(text: bytes) -> bool:
    """Whether the text opens with a game's tags."""
    return bool(_OPENING.search(b"\n" + text[:_OPENING_BYTES]))


def load(blocks: Iterator[bytes], choose: Choose) -> Sheet:
    """Load the chosen tags. The first games say which tags there are."""
    batches = _batches(read_ahead(blocks))
    if (first := next(batches, None)) is None:
        raise InputError("there is no game with each tag at the start of a line")
    header = list(dict.fromkeys(first[0].names() + _REQUIRED_TAGS))
    tags = {position: _Tag(header[position]) for position in choose(header).positions}
    places = []
    for found, lines in chain([first], batches):
        places.append(lines)
        for tag in tags.values():
            tag.collect(found)
    columns = {position: tag.column() for position, tag in tags.items()}
    return Sheet(header, columns, np.concatenate(places))


class _Tag:
    """One tag's values, kept as codes so that a long file takes little memory."""

    def __init__(self, name: str) -> None:
        self._name, self._lexicon = name, _core.Lexicon()
        self._codes: list[Codes] = []

    def collect(self, found: _core.PgnTags) -> None:
        self._codes.append(found.encode(self._name, self._lexicon))

    def column(self) -> Column:
        text = re.sub(r'\\(["\\])', r"\1", "\n".join(self._lexicon.texts()))
        return Column(self._name, texts_of(text.split("\n")), np.concatenate(self._codes))


def _batches(blocks: Iterable[bytes]) -> Iterator[tuple[_core.PgnTags, Array]]:
    """Some games' tags, and the line that each game starts on."""
    line = 0
    for found in map(_core.PgnTags, _whole_games(blocks)):
        if len(lines := found.first_lines()) > 0:
            yield found, line + lines
        line += found.line_ends


def _whole_games(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The text cut between games. Each piece starts with the line end before it."""
    rest = b"\n"
    for block in blocks:
        text = rest + block
        cut = _last_game(text)
        yield text[:cut]
        rest = text[cut:]
        if len(rest) > limits.FIELD_LENGTH:
            raise InputError(f"a game is longer than {limits.FIELD_LENGTH:,} characters, the limit")
    yield rest


def _last_game(text: bytes) -> int:
    """Where the last section of tags starts, or 0."""
    cut = max(text.rfind(b"[White "), 0)
    while (cut := text.rfind(b"\n", 0, cut)) > 0:
        line_before = text[text.rfind(b"\n", 0, cut) + 1 : cut]
        if not _TAG_NAME.search(line_before):
            return cut
    return 0
