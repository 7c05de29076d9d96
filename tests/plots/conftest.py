import matplotlib.pyplot as plt
import pytest

import formbook as fb


@pytest.fixture(autouse=True)
def figures():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def games():
    return fb.simulate_league(12, 600, n_periods=40, inequality=0.2, mismatch=0.5, seed=3)
