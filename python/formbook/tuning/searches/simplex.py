"""SciPy's Nelder-Mead, turned from a function that calls into a search that asks."""

from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

import numpy as np

from formbook.arrays import Floats
from formbook.tuning.searches.base import Brief, Search, together

_FIRST_STEP, _LAST_STEP = 0.2, 1e-4
_FEWEST_TRIALS_FOR_EACH_AXIS = 30  # With fewer, one simplex does better than two.
_WORST = 1e300  # SciPy subtracts losses, and infinity would give it NaN.


def nelder_mead(brief: Brief) -> Search:
    """One simplex from the start, and as many restarts as the budget affords."""
    size = len(brief.axes)
    affordable = brief.budget // (_FEWEST_TRIALS_FOR_EACH_AXIS * size) - 1
    restarts = max(min(brief.restarts, affordable), 0)
    starts = brief.start[None]
    if restarts:
        scattered = np.random.default_rng(brief.seed).random((8 * restarts, size))
        losses = yield np.vstack([starts, scattered])
        starts = np.vstack([starts, scattered[np.argsort(losses[1:], kind="stable")[:restarts]]])
    steps = np.clip([axis.grain for axis in brief.axes], _FIRST_STEP, 0.5)
    yield from together([_descend(start, steps, brief.budget) for start in starts])


def _descend(start: Floats, steps: Floats, budget: int) -> Search:
    """SciPy runs on a thread of its own, and waits there for each loss."""
    from scipy.optimize import minimize

    simplex = np.vstack([start, start + np.diag(np.where(start > 0.5, -steps, steps))])
    yield simplex  # All at once, ahead of SciPy. The loop remembers their scores.

    asked: SimpleQueue[Floats | Exception | None] = SimpleQueue()
    told: SimpleQueue[float | None] = SimpleQueue()

    def loss_at(point: Floats) -> float:
        asked.put(point)
        if (loss := told.get()) is None:
            raise GeneratorExit
        return loss

    def run() -> None:
        try:
            with suppress(GeneratorExit):
                minimize(
                    loss_at,
                    start,
                    method="Nelder-Mead",
                    options={
                        "initial_simplex": simplex,
                        "adaptive": len(start) > 2,
                        "xatol": _LAST_STEP,
                        "fatol": np.inf,
                        "maxfev": 10 * budget,  # Repeats cost nothing, but must end.
                    },
                )
            asked.put(None)
        except Exception as error:
            asked.put(error)

    thread = Thread(target=run, name="nelder-mead", daemon=True)
    thread.start()
    try:
        while (point := asked.get()) is not None:
            if isinstance(point, Exception):
                raise point
            losses = yield _reflected(point)[None]
            told.put(min(losses[0], _WORST))
    finally:
        told.put(None)
        thread.join()


def _reflected(point: Floats) -> Floats:
    """The walls are mirrors. Clipping would flatten the simplex against one, for good."""
    folded = point % 2
    return np.where(folded > 1, 2 - folded, folded)
