"""Writing a file so that it is either complete or as it was before."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from formbook.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    """The path, with ``~`` as the home folder. ``Path.expanduser`` would raise for ``~draft``."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def check_writable(path: PathLike) -> None:
    """Raise ``InputError`` if the file plainly cannot be written. Nothing is created."""
    given = as_path(path)
    folder = Path(os.path.realpath(given)).parent
    if given.is_dir():
        problem = "it is a folder"
    elif given.exists() and not os.access(given, os.W_OK):
        problem = "it is read-only"
    elif _is_stream(given):
        return
    elif not folder.is_dir():
        problem = "its folder does not exist"
    elif not os.access(folder, os.W_OK | os.X_OK):
        problem = "its folder is read-only"
    else:
        return
    raise InputError(f"cannot write {path}: {problem}")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a draft that takes the file's place if the block ends without an error.

    A link is written through, and a file that is replaced keeps its permissions.
    """
    check_writable(path)
    given = as_path(path)
    if _is_stream(given):
        with given.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(given))
    draft = target.with_name(f".formbook-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, such as ``/dev/null``, which must not be replaced."""
    return path.exists() and not path.is_file()
