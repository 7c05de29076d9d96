"""arena-rank's bootstrap. It pins NumPy and JAX, so this file runs in an interpreter of its own.

Its ``compute_ratings_and_cis`` compiles its solver afresh for every replicate. So this calls the
same data set, draws, loss and solver, but compiles them once, starts each replicate from the full
fit, and gives each core a share.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

INTERPRETER = "FORMBOOK_ARENA_PYTHON"
"""The environment variable that names a Python with arena-rank."""
_TOLERANCE = 1e-4
"""On the loss's change and on its gradient. It is loose, but the ends are accurate enough."""


@contextmanager
def bootstrapper(job: dict[str, Any]) -> Iterator[Callable[[], Any]]:
    """Start the peer on a job, and give a function that has it work out the intervals' ends."""
    command = [os.environ[INTERPRETER], "-I", __file__]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:

        def ends() -> Any:
            print(file=peer.stdin, flush=True)
            if not (answer := peer.stdout.readline()):
                raise SystemExit(f"arena-rank did not run in {command[0]}")
            return np.array(json.loads(answer))

        print(json.dumps(job), file=peer.stdin)
        yield ends


def _serve() -> None:
    import jax
    import pandas as pd
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.utils.data_utils import PairDataset
    from arena_rank.utils.math_utils import lbfgs_minimize

    job = json.loads(sys.stdin.readline())
    votes, threads = pd.DataFrame(job["votes"]), job["threads"]

    @jax.jit
    def fit(data: dict[str, Any], start: Any) -> Any:
        loss = partial(BradleyTerry.loss_function, data=data)
        return lbfgs_minimize(loss, {"ratings": start}, gtol=_TOLERANCE, ftol=_TOLERANCE)[0][
            "ratings"
        ]

    @jax.jit
    def replicates(data: dict[str, Any], start: Any, seed: int) -> Any:
        counts = data["opt_weights"]
        shape = job["replicates"] // threads, len(counts)
        draws = jax.random.multinomial(
            jax.random.key(seed), len(votes), counts / len(votes), shape=shape, dtype=counts.dtype
        )
        return jax.lax.map(lambda drawn: fit(data | {"opt_weights": drawn}, start), draws)

    def ends(pool: ThreadPoolExecutor) -> Any:
        dataset = PairDataset.from_pandas(votes, outcome_map=float)
        data = dataset.as_dict()
        full = fit(data, np.zeros(dataset.n_competitors))
        shares = pool.map(lambda seed: np.asarray(replicates(data, full, seed)), range(threads))
        ratings = np.concatenate(list(shares))
        return np.quantile(ratings - ratings.mean(axis=1, keepdims=True), [0.025, 0.975], axis=0)

    with ThreadPoolExecutor(threads) as pool:
        for _ in sys.stdin:
            print(json.dumps(ends(pool).tolist()), flush=True)


if __name__ == "__main__":
    _serve()
