from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest

import formbook as fb
from formbook.models.learned import Convergence, Learned
from formbook.models.parameters import NOT_NEGATIVE, Search, parameter


@pytest.fixture(scope="session")
def folds():
    return fb.rolling_folds(fb.simulate_league(40, 1500, seed=1), 3, 10)


@pytest.fixture(scope="session")
def grid():
    """Enough candidates for several runs."""
    return {"half_life": np.geomspace(5, 500, 25), "ridge": np.geomspace(0.1, 10, 40)}


@pytest.fixture(scope="session")
def plain_model():
    """A model with no kernel."""

    @dataclass(kw_only=True, eq=False, repr=False)
    class HomeShare(fb.Model):
        name: ClassVar[str] = "home-share"
        draws: float = parameter(
            5000.0, "Imaginary draws.", allowed=NOT_NEGATIVE, search=Search(1, 1e5, "log")
        )

        def _learn(self, games, n_threads):
            share = (games.result.sum() + self.draws / 2) / (len(games) + self.draws)
            shared, labels = {"share": np.array([share])}, games.contents.sides.labels
            return Learned(self.settings(), labels, {}, shared, Convergence(0, 0, 0), games)

        def _forecast(self, fixtures):
            share = self.learned.shared["share"][0]
            return np.tile([share, 0, 1 - share, 0], (len(fixtures), 1)), self.learned.labels

    return HomeShare()


@pytest.fixture
def ctrl_c_after():
    """Makes a progress callback that interrupts once so many candidates are done."""

    def make(count):
        def progress(done, _most):
            if done >= count:
                raise KeyboardInterrupt

        return progress

    return make
