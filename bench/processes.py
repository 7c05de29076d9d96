"""Python in a process of its own, started as it is for a user who has installed formbook."""

import compileall
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import formbook as fb
from bench.memory import STATUS, peak_in

_IMPORT = "import numpy, time; t = time.perf_counter(); {}; print(time.perf_counter() - t)"
# The parent cannot ask for the peak: what it is told starts from its own.
_COMMAND = (
    f"import atexit; atexit.register(lambda: print(open('{STATUS}').read()))\n"
    "from formbook.cli import main; main()"
)


class ProcessPeak(int):
    """The bytes that a whole process took at its peak."""


def command(arguments: Sequence[str]) -> Callable[[], ProcessPeak]:
    """A job that runs ``formbook`` with these arguments."""
    _compile_package()
    return lambda: ProcessPeak(peak_in(_python(_COMMAND, *arguments)))


def import_seconds(statement: str) -> float:
    """What a statement adds to NumPy's import."""
    _compile_package()
    return statistics.median(float(_python(_IMPORT.format(statement))) for _ in range(7))


@cache
def _compile_package() -> None:
    """Write the bytecode, as pip does. In a source tree, every start might compile it again."""
    compileall.compile_dir(Path(fb.__file__).parent, quiet=1)


def _python(code: str, *arguments: str) -> str:
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(arguments) or code} failed:\n{done.stderr}")
    return done.stdout
