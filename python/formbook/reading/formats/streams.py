"""Bytes from a file or a pipe, and the text that they hold."""

import codecs
import io
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO

from charset_normalizer import from_bytes

from formbook.errors import InputError
from formbook.reading import limits

HEAD_BYTES = 2**18
_BLOCK_BYTES = 2**24


class Stream:
    """A file whose first bytes can be looked at before it is read, even if it is a pipe.

    ``packed_size`` is that of the compressed file it comes out of, if any.
    """

    def __init__(self, file: IO[bytes], packed_size: int = 0) -> None:
        self._file, self.packed_size = file, packed_size
        self._can_rewind = not packed_size and file.seekable() and file.tell() == 0
        self.head = file.read(HEAD_BYTES)

    def blocks(self) -> Iterator[bytes]:
        """The content, a few megabytes at a time."""
        block, size = self.head, 0
        while block:
            size += len(block)
            if self.packed_size:
                limits.check_unpacked(size, self.packed_size)
            yield block
            block = self._file.read(_BLOCK_BYTES)

    def text(self) -> Iterator[bytes]:
        """The content as UTF-8, in blocks of whole lines. Blocks reuse memory, which is quicker."""
        if self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            yield _as_utf8(self.whole())  # UTF-16 cannot be cut at a byte.
            return
        pieces: list[bytes | memoryview] = []
        for block in self.blocks():
            if cut := block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1:
                yield _as_utf8(b"".join([*pieces, memoryview(block)[:cut]]))
                pieces.clear()
            pieces.append(block[cut:])
        if last_line := b"".join(pieces):
            yield _as_utf8(last_line)

    def whole(self) -> bytes:
        """All of the content."""
        if not self._can_rewind:
            return b"".join(self.blocks())
        self._file.seek(0)
        return self._file.read()

    def rewound(self) -> tuple[IO[bytes], int]:
        """The content as a file that can seek, and its size."""
        file = self._file if self._can_rewind else io.BytesIO(self.whole())
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        return file, size


def read_ahead(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The same blocks, each read and decoded while the one before it is in use."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, blocks, b"")
        while block := coming.result():
            coming = thread.submit(next, blocks, b"")
            yield block


def _as_utf8(data: bytes) -> bytes:
    """Text in any usual encoding as UTF-8, with no mark and with plain line ends."""
    # Tables are not prose, so an encoding is judged only by whether the bytes are valid in it.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
        threshold=math.inf,
        steps=1,
        chunk_size=1,
    ).best()
    if match is None:
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    text = data if match.encoding == "utf_8" else match.output()
    text = text.removeprefix(codecs.BOM_UTF8)
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
