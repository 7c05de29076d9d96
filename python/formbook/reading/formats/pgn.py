"""Chess games in Portable Game Notation. Only the tags are read, a block of the file at a time."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count

import numpy as np

from formbook.arrays import Array, Codes
from formbook.errors import InputError
from formbook.reading import limits
from formbook.reading.cells import Choose, Column, Sheet, texts_of

_REQUIRED_TAGS = [b"White", b"Black", b"Result"]
_OPENING_BYTES = 2**14
_OPENING = re.compile(rb'\n[ \t]*\[(?:Event|White|Black) +".*"\]')
_TAG_NAME = re.compile(rb'\[(\w+)[ \t]+"')
_VALUE = rb'[ \t]+"([^"\\\n]*+(?:(?:\\.|"(?![ \t]*\]))[^"\\\n]*+)*+)"'
# Files that were joined have a byte-order mark each.
_TAG_SECTION = re.compile(rb'\n((?:[ \t\xef\xbb\xbf]*+\[\w++[ \t]++".*+\n)++)')


def is_pgn(text: bytes) -> bool:
    """Whether the text opens with a game's tags."""
    return bool(_OPENING.search(b"\n" + text[:_OPENING_BYTES]))


def load(blocks: Iterable[bytes], choose: Choose) -> Sheet:
    """Load the chosen tags. The first games say which tags there are."""
    batches = _tag_sections(blocks)
    if (first := next(batches, None)) is None:
        raise InputError("there is no game with each tag at the start of a line")
    names = list(dict.fromkeys(_TAG_NAME.findall(b"".join(first[0])) + _REQUIRED_TAGS))
    header = [name.decode() for name in names]
    tags = {position: _Tag(names[position]) for position in choose(header).positions}
    places = []
    for sections, lines in chain([first], batches):
        places.append(lines)
        for tag in tags.values():
            tag.collect(sections)
    columns = {position: tag.column() for position, tag in tags.items()}
    return Sheet(header, columns, np.concatenate(places))


class _Tag:
    """One tag's values, kept as codes so that a long file takes little memory."""

    def __init__(self, name: bytes) -> None:
        self._name = name.decode()
        self._find = re.compile(rb"\[" + name + _VALUE).search
        self._code_of: dict[bytes, int] = defaultdict(count().__next__)
        self._codes: list[Codes] = []

    def collect(self, sections: list[bytes]) -> None:
        values = [found[1] if found else b"" for found in map(self._find, sections)]
        self._codes.append(np.fromiter(map(self._code_of.__getitem__, values), np.int32))

    def column(self) -> Column:
        text = re.sub(r'\\(["\\])', r"\1", b"\n".join(self._code_of).decode())
        return Column(self._name, texts_of(text.split("\n")), np.concatenate(self._codes))


def _tag_sections(blocks: Iterable[bytes]) -> Iterator[tuple[list[bytes], Array]]:
    """Each game's tags and the line that they start on, in batches."""
    line = 0
    for text in _whole_games(blocks):
        parts = _TAG_SECTION.split(text)
        moves, sections = parts[:-1:2], parts[1::2]
        counts = np.array([part.count(b"\n") for part in parts])
        counts[:-1:2] += 1  # The line end before a section is in neither part.
        lines = line + counts.cumsum()[:-1:2]
        line += int(counts.sum())
        games = [i for i, before in enumerate(moves) if not _is_quoted(before, sections[i])]
        if games:
            yield [sections[game] for game in games], lines[games]


def _is_quoted(moves: bytes, section: bytes) -> bool:
    """Whether what looks like tags is only a line of a comment."""
    return b'[White "' not in section and moves.rfind(b"{") > moves.rfind(b"}")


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
    yield rest + b"\n"


def _last_game(text: bytes) -> int:
    """Where the last section of tags starts, or 0."""
    cut = max(text.rfind(b"[White "), 0)
    while (cut := text.rfind(b"\n", 0, cut)) > 0:
        line_before = text[text.rfind(b"\n", 0, cut) + 1 : cut]
        if not _TAG_NAME.search(line_before):
            return cut
    return 0
