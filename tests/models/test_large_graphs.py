"""Graphs too large for the cache, whose Hessians are kept in single precision, and hard weights."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.linalg import cg
from scipy.special import expit

import formbook as fb
from tests.leagues import changed
from tests.models.test_bradley_terry import unknowns
from tests.reference import batch as twin

pytestmark = pytest.mark.filterwarnings("ignore:the competitors form")


@pytest.fixture(scope="module")
def large():
    return fb.simulate_league(36_000, 260_000, inequality=0.5)


def distance_to_minimum(model, games, outcome, mean_and_variance, ridge, weight):
    """The longest side of an exact Newton step."""
    (rows, weak), x = twin.design(games), unknowns(model)
    penalty = np.append(np.full(len(model.skill_), ridge), weak)
    mean, variance = mean_and_variance(rows @ x)
    hessian = rows.T @ sparse.diags_array(weight * variance) @ rows + sparse.diags_array(penalty)
    descent = rows.T @ (weight * (outcome - mean)) - penalty * x
    step, failed = cg(hessian, descent, rtol=1e-4, M=sparse.diags_array(1 / hessian.diagonal()))
    assert not failed
    return np.abs(step).max()


@pytest.mark.parametrize(("tolerance", "half_life"), [(1e-5, None), (1e-10, 20)])
def test_bradley_terry_reaches_its_tolerance(large, tolerance, half_life):
    model = fb.BradleyTerry(tolerance=tolerance, half_life=half_life).fit(large, n_threads=2)
    weight = twin.fading(large, half_life)

    def logistic(d):
        return expit(d), expit(d) * expit(-d)

    assert distance_to_minimum(model, large, large.result, logistic, 0.1, weight) < tolerance
    assert model.clone().fit(large, n_threads=1).skill_.tobytes() == model.skill_.tobytes()


@pytest.mark.parametrize("tolerance", [1e-5, 1e-10])
def test_massey_reaches_its_tolerance(large, tolerance):
    model = fb.Massey(ridge=1, tolerance=tolerance).fit(large)
    weight = np.ones(len(large))
    assert distance_to_minimum(model, large, large.margin, lambda d: (d, 1), 1, weight) < tolerance


@pytest.mark.parametrize(("weight", "points"), [(1e60, 1), (1e-60, 1), (1, 1e-50), (1, 1e50)])
def test_numbers_beyond_single_precision_change_nothing(large, weight, points):
    plain = changed(large, home=None)
    scaled = changed(plain, weight=weight, margin=points * large.margin)
    expected = fb.Massey().fit(plain).skill_
    assert_allclose(fb.Massey().fit(scaled).skill_ / points, expected, atol=1e-3)


def least_squares_without_subtraction(a, b, margin, weight, size):
    """Eliminating one competitor leaves weighted margins between its opponents (star to mesh)."""
    between, leads = np.zeros((2, size, size))
    np.add.at(between, (a, b), weight)
    np.add.at(leads, (a, b), weight * margin)
    between, leads = between + between.T, leads - leads.T
    for i in range(size - 1, 0, -1):
        share = between[i, :i] / between[i, :i].sum()
        between[:i, :i] += np.outer(share, between[i, :i])
        leads[:i, :i] += np.outer(share, leads[i, :i]) - np.outer(leads[i, :i], share)
    skill = np.zeros(size)
    for i in range(1, size):
        skill[i] = (leads[i, :i].sum() + between[i, :i] @ skill[:i]) / between[i, :i].sum()
    return skill - skill.mean()


@pytest.mark.parametrize(("half_life", "within"), [(4, 1e-3), (40, 1e-5)])
def test_a_short_half_life_needs_no_ridge(half_life, within):
    rng, size, count = np.random.default_rng(0), 400, 4000
    a = rng.integers(size, size=count)
    b = (a + rng.integers(1, size, size=count)) % size
    games = fb.Games(a, b, margin=rng.integers(-9, 10, size=count), time=np.arange(count))
    model = fb.Massey(half_life=half_life).fit(games)
    weight = twin.fading(games, half_life)
    expected = least_squares_without_subtraction(a, b, games.margin, weight, size)
    assert_allclose(model.skill_, expected, atol=within)
    assert model.convergence_.passes < 500
