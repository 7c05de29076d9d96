"""Runs one job many times, on Python threads or on a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from queue import SimpleQueue
from time import monotonic
from typing import Any, TypeVar
from weakref import WeakSet

from formbook.errors import InputError, need

_Key = TypeVar("_Key")

_TASKS_FOR_EACH_WORKER = 3  # One to run, and some to go on with while its result travels.


@dataclass(frozen=True)
class Workers:
    """Threads that hold a job, wherever they are."""

    submit: Callable[..., Any]
    """Takes the job's arguments, and returns a future."""
    count: Callable[[], int]
    """How many threads there are now."""

    def map(self, tasks: Iterable[tuple[_Key, tuple[Any, ...]]]) -> Iterator[tuple[_Key, Any]]:
        """Take keys and arguments as there is room, and yield keys and results as they finish."""
        waiting = iter(tasks)
        running: dict[Any, _Key] = {}
        done: SimpleQueue[Any] = SimpleQueue()
        while True:
            room = max(_TASKS_FOR_EACH_WORKER * self.count() - len(running), 0)
            for key, arguments in islice(waiting, room):
                future = self.submit(*arguments)
                running[future] = key
                future.add_done_callback(done.put)
            if not running:
                return
            future = done.get()
            yield running.pop(future), future.result()


@contextmanager
def on_threads(count: int, job: Callable[..., Any]) -> Iterator[Workers]:
    """Threads of this process. Leaving does not wait for them, so Ctrl-C is prompt."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(count, "formbook")
    try:
        yield Workers(partial(pool.submit, job), lambda: count)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def on_cluster(client: Any, job: Callable[..., Any]) -> Iterator[Workers]:
    """The workers of a Dask client. The job, with the games in it, goes to each of them once.

    It travels as a plugin, which the scheduler also hands to workers that join or restart later.
    Scattered data would be lost with the workers that held it.
    """
    distributed = need("distributed", "dask")
    if not isinstance(client, distributed.Client):
        raise InputError(f"client must be a dask.distributed.Client, not {client!r}")
    name = f"formbook-{os.urandom(8).hex()}"
    holder = distributed.WorkerPlugin()
    holder.job = job
    sent: WeakSet[Any] = WeakSet()

    @lru_cache(maxsize=1)
    def threads_at(_second: int) -> int:
        return max(sum(client.nthreads().values()), 1)

    def submit(*arguments: Any) -> Any:
        sent.add(future := client.submit(_run_held_job, name, *arguments, pure=False))
        return future

    try:
        client.register_plugin(holder, name=name)
        yield Workers(submit, lambda: threads_at(int(monotonic())))
    except (distributed.CancelledError, distributed.KilledWorker) as error:
        raise ConnectionError(f"the cluster could not finish the work: {error}") from error
    finally:
        # A cluster in trouble must not hide a result, or the first error.
        with suppress(Exception):
            client.cancel(list(sent))
            client.unregister_worker_plugin(name)


def threads_for_task(client: Any, n_threads: int | None) -> int | None:
    """Dask gives each of a worker's threads a task, so there a task gets one unless told."""
    return 1 if client is not None and n_threads is None else n_threads


def _run_held_job(name: str, *arguments: Any) -> Any:
    return need("distributed", "dask").get_worker().plugins[name].job(*arguments)
