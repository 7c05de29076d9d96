"""The options that say where a long job runs, and what keeps its results."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeAlias

import typer

import formbook as fb
from formbook.cli.files import Use
from formbook.cli.messages import note, progress_bar
from formbook.errors import InputError, need

_option = partial(typer.Option, rich_help_panel="Long runs")

Scheduler: TypeAlias = Annotated[
    str | None,
    _option("--scheduler", metavar="ADDRESS", help="A Dask scheduler, whose workers do the fits."),
]


@contextmanager
def dask_client(address: str | None) -> Iterator[Any]:
    """A client of the scheduler, or None without one."""
    if address is None:
        yield None
        return
    distributed = need("distributed", "dask")
    try:
        client = distributed.Client(address, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler takes an address such as tcp://host:8786: {error}") from None
    with client:
        if not client.nthreads():
            note("The scheduler has no workers yet. The work will wait for them.")
        yield client


@dataclass(frozen=True)
class Running:
    """A journal and a cluster, for a search."""

    journal: Annotated[
        str | None,
        _option(metavar="FILE", help="Keep each finished batch. The same command then resumes."),
        Use.WRITE,
    ] = None
    scheduler: Scheduler = None

    @contextmanager
    def keywords(self, task: str) -> Iterator[dict[str, Any]]:
        """Those for ``sweep`` or ``tune``. Ctrl-C within the block shows the best so far."""
        try:
            with dask_client(self.scheduler) as client, progress_bar(task) as progress:
                yield {"journal": self.journal, "client": client, "progress": progress}
        except fb.Interrupted as stopped:
            note(str(stopped))
            raise
