"""From any source to sheets. A file's format is told from its content, never from its name."""

import bz2
import glob
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any

from formbook.errors import InputError
from formbook.reading import limits
from formbook.reading.cells import Choose, Sheet
from formbook.reading.formats import delimited, frames, pgn, records, workbook
from formbook.reading.formats.streams import Stream

_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_ZIP, _PARQUET, _OLD_EXCEL = b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"
_DATA_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".pgn", ".xlsx", ".gz"}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


class Opener:
    """Loads the chosen columns of paths, patterns, streams, frames and lists of them."""

    def __init__(self, choose: Choose, worksheets: str | Sequence[str] | None = None) -> None:
        self._choose = choose
        self._worksheets = [worksheets] if isinstance(worksheets, str) else worksheets

    def sheets(self, source: Any) -> list[Sheet]:
        """Every sheet of the source, in order."""
        if isinstance(source, str) and source == "-":
            return self._from_file("standard input", sys.stdin)
        if isinstance(source, str | os.PathLike):
            return [sheet for path in paths_of(source) for sheet in self._from_path(path)]
        if hasattr(type(source), "read"):
            return self._from_file(str(getattr(source, "name", "the stream")), source)
        if isinstance(source, dict):
            return [records.from_columns(source, self._choose)]
        if not isinstance(source, list | tuple | Iterator):
            return [frames.load(source, self._choose)]
        if not (parts := list(source)):
            raise InputError("the list of sources is empty")
        if all(isinstance(part, dict) for part in parts):
            return [records.from_records(parts, self._choose, range(len(parts)), "row")]
        return [sheet for part in parts for sheet in self.sheets(part)]

    def _from_path(self, path: Path) -> list[Sheet]:
        with _blaming(str(path)):
            file = path.open("rb")
        with file:
            return self._from_file(str(path), file)

    def _from_file(self, name: str, file: Any) -> list[Sheet]:
        with _blaming(name):
            if isinstance(file, io.TextIOWrapper) and file is sys.stdin:
                file = file.buffer
            if isinstance(file.read(0), str):
                file = io.BytesIO(file.read().encode(errors="surrogateescape"))
            sheets = self._unpack(Stream(file))
        return [replace(sheet, source=name + sheet.source) for sheet in sheets]

    def _unpack(self, stream: Stream) -> list[Sheet]:
        for magic, compression in _COMPRESSIONS.items():
            if stream.head.startswith(magic):
                packed, size = stream.rewound()
                with compression.open(packed) as file:
                    return self._unpack(Stream(file, stream.packed_size or size))
        if stream.head.startswith(_ZIP):
            return self._from_zip(stream)
        if stream.head.startswith(_OLD_EXCEL):
            return workbook.load(stream.whole(), self._choose, self._worksheets)
        if self._worksheets is not None:
            raise InputError("sheet= picks a sheet of an Excel workbook, and this is not one")
        if stream.head.startswith(_PARQUET):
            return [frames.load_parquet(stream.whole(), self._choose)]
        return [self._from_text(stream.text())]

    def _from_text(self, blocks: Iterator[bytes]) -> Sheet:
        first = b"".join(islice(blocks, 2))  # A last line without its end is a block of its own.
        if records.is_json(first):
            return records.load(b"".join([first, *blocks]), self._choose)
        if pgn.is_pgn(first):
            return pgn.load(chain([first], blocks), self._choose)
        return delimited.load(first, blocks, self._choose)

    def _from_zip(self, stream: Stream) -> list[Sheet]:
        packed, size = stream.rewound()
        size = stream.packed_size or size
        with zipfile.ZipFile(packed) as archive:
            limits.check_unpacked(sum(member.file_size for member in archive.infolist()), size)
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise InputError("the archive has a password; unpack it first")
            if {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
                packed.seek(0)
                return workbook.load(packed.read(), self._choose, self._worksheets)
            sheets = []
            for name in _data_members(archive):
                with _blaming(name), archive.open(name) as member:
                    found = self._unpack(Stream(member, size))
                sheets += [replace(sheet, source=f"/{name}{sheet.source}") for sheet in found]
            return sheets


def paths_of(source: str | os.PathLike[str]) -> list[Path]:
    """The file of this name, or else those that it matches as a pattern, in order of name."""
    name = os.path.expanduser(source)  # noqa: PTH111 (Path raises for a "~draft.csv")
    if os.path.lexists(name) or glob.escape(name) == name:
        return [Path(name)]
    if not (matches := sorted(glob.glob(name, recursive=True))):  # noqa: PTH207 (may be absolute)
        raise InputError(f"no file matches {name}")
    return [Path(match) for match in matches]


def _data_members(archive: zipfile.ZipFile) -> list[str]:
    """The files, without those that archivers add, and without any notes beside the data."""
    files = sorted(
        member.filename
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    )
    if not files:
        raise InputError("the archive is empty")
    return [name for name in files if PurePosixPath(name).suffix.lower() in _DATA_SUFFIXES] or files


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Turn what goes wrong with a file into an ``InputError`` that names it."""
    try:
        yield
    except InputError as error:
        joint = ", " if str(error).startswith("line ") else ": "
        raise InputError(f"{name}{joint}{error}") from None
    except _DAMAGE as error:
        raise InputError(f"{name}: the file is damaged or cut short ({error})") from None
    except (OSError, UnicodeError, NotImplementedError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{name} cannot be read: {reason}") from None
