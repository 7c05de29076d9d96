import numpy as np
import pytest

import formbook as fb


@pytest.fixture(scope="session")
def league():
    """Games with every kind of column, a few of them at each time."""
    games = fb.simulate_league(20, 600, n_periods=60, home_advantage=0, mismatch=1, seed=3)
    rng = np.random.default_rng(1)
    base = rng.integers(0, 30, len(games))
    return fb.Games(
        games.a,
        games.b,
        score_a=base + games.margin.clip(min=0),
        score_b=base - games.margin.clip(max=0),
        time=games.time,
        season=(games.time - 1) // 20,
        home=rng.integers(0, 2, len(games)),
        context=rng.choice(["clay", "grass"], len(games)),
        covariates={"travel": rng.normal(size=len(games))},
    )


@pytest.fixture(scope="session")
def coin_flips():
    """The winner is listed first, and nothing else can be learned."""
    rng = np.random.default_rng(2)
    a = rng.integers(0, 30, 3000)
    b = (a + rng.integers(1, 30, 3000)) % 30
    return fb.Games(a, b, margin=rng.integers(1, 20, 3000), time=np.arange(3000) // 30)
