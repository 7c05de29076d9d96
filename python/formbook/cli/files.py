"""The check, before any work, that every output can be written and that none is an input."""

import os
import stat
from collections.abc import Hashable, Sequence
from enum import Enum, auto
from pathlib import Path

from formbook.errors import InputError
from formbook.writing import as_path, check_writable

STANDARD_STREAM = "-"


class Use(Enum):
    """Marks an option that names files, in its ``Annotated`` type."""

    READ = auto()
    WRITE = auto()


def check_outputs(outputs: Sequence[str], inputs: Sequence[str]) -> None:
    """Raise ``InputError`` unless each output is a writable file of its own."""
    if inputs.count(STANDARD_STREAM) > 1:
        raise InputError("standard input (-) can be read only once")
    if not outputs:
        return
    taken = {_identity(file): f"the input {name}" for name in inputs for file in _matches(name)}
    for name in outputs:
        if name == STANDARD_STREAM:
            raise InputError(
                "an output needs a file name; the result goes to standard output without -o"
            )
        check_writable(name)
        identity = _identity(as_path(name))
        if identity is not None and identity in taken:
            raise InputError(f"{name} would replace {taken[identity]}; choose another name")
        taken[identity] = f"the output {name}"


def _matches(name: str) -> Sequence[Path | int]:
    """Every file that an input may stand for. 0 is the descriptor of standard input."""
    from formbook.reading.formats import paths_of

    return [0] if name == STANDARD_STREAM else paths_of(name)


def _identity(file: Path | int) -> Hashable:
    """The same for every name and link of one file. None for a pipe or a device."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return os.path.realpath(str(file))
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
