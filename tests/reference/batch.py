"""Slow, plain twins of the batch kernels. Each returns skills in the order of the sorted labels."""

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.linalg import spsolve
from scipy.special import expit, logit

WEAK_PRIOR = 0.01


def numbered(games):
    labels, codes = np.unique(np.concatenate([games.a, games.b]), return_inverse=True)
    return *np.split(codes, 2), len(labels)


def fading(games, half_life=None, decay="exponential", decay_power=2, season_weight=1):
    age = (games.clock.max() - games.clock) / (half_life or np.inf)
    weight = {
        "exponential": 0.5**age,
        "power": (1 + age * (2 ** (1 / decay_power) - 1)) ** -decay_power,
        "normal": 0.5 ** (age**2),
        "linear": np.maximum(1 - age / 2, 0),
    }[decay]
    if games.season is not None:
        weight = weight * season_weight ** (games.season.max() - games.season)
    return np.maximum(weight, 1e-12)


def differences(a, b, size):
    rows = np.arange(len(a))
    return sparse.csr_array(
        (np.repeat([1.0, -1.0], len(a)), (np.tile(rows, 2), np.append(a, b))), (len(a), size)
    )


def design(games):
    """Columns for the ratings, home and each covariate; and the prior on each of the last."""
    a, b, size = numbered(games)
    dense = np.column_stack([games.home, *games.covariates.values()]).astype(float)
    squares = np.average(dense**2, weights=games.weight, axis=0)
    return sparse.hstack([differences(a, b, size), dense], "csr"), WEAK_PRIOR * np.append(
        1, squares[1:]
    )


def logistic_newton(rows, result, weight, penalty, prior):
    x = np.zeros(rows.shape[1])
    for _ in range(200):
        p = expit(rows @ x)
        hessian = rows.T @ sparse.diags_array(weight * p * (1 - p)) @ rows + penalty
        step = spsolve(hessian.tocsc(), rows.T @ (weight * (result - p)) - penalty @ x + prior)
        x += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-11:
            return x, hessian
    raise AssertionError("the twin did not converge")


def bradley_terry(games, ridge=0.1, pull=0, activity=0, **recency):
    """The skills, followed by the home term and the coefficients."""
    (a, b, size), (rows, weak) = numbered(games), design(games)
    weight = games.weight * fading(games, **recency)
    total = np.bincount(a, weight, size) + np.bincount(b, weight, size)
    gaps = differences(a, b, rows.shape[1])
    springs = gaps.T @ sparse.diags_array(pull * weight * (1 / total[a] + 1 / total[b])) @ gaps
    penalty = sparse.diags_array(np.append(np.full(size, ridge), weak)) + springs
    prior = np.append(ridge * activity * np.log1p(total), 0 * weak)
    return logistic_newton(rows, games.result, weight, penalty, prior)[0]


def least_squares(games, margin, ridge, **recency):
    """The skills, followed by the home term and the coefficients."""
    rows, weak = design(games)
    root = np.sqrt(games.weight * fading(games, **recency))
    penalty = np.append(np.full(rows.shape[1] - len(weak), ridge), weak * (ridge > 0))
    matrix = np.vstack([root[:, None] * rows.toarray(), np.diag(np.sqrt(penalty))])
    return np.linalg.lstsq(matrix, np.append(root * margin, 0 * penalty))[0]


def ferreira(games, k_score=4, k_opp=2, m_opp=0.5, decay="power", **recency):
    a, b, size = numbered(games)
    weight = np.tile(games.weight * fading(games, decay=decay, **recency), 2)
    player, opponent = np.append(a, b), np.append(b, a)
    total = np.bincount(player, weight)
    points = np.bincount(player, weight * np.append(games.result, 1 - games.result))
    rating = np.zeros(size)
    for _ in range(200_000):
        opposition = np.bincount(player, weight * expit(rating[opponent])) + k_opp * m_opp
        new = logit((points + k_score / 2) / (total + k_score)) + logit(
            opposition / (total + k_opp)
        )
        if np.abs(new - rating).max() < 1e-11:
            return new
        rating = (rating + new) / 2  # Two competitors would pass their rounding to and fro.
    raise AssertionError("the twin did not converge")


def whole_history(games, drift, ridge):
    """Each (competitor, time) in sorted order, with its rating and its deviation."""
    a, b, _ = numbered(games)
    visits = np.column_stack([np.append(a, b), np.tile(games.clock, 2)])
    moments, code = np.unique(visits, axis=0, return_inverse=True)
    size, later = len(moments), np.flatnonzero(np.diff(moments[:, 0]) == 0) + 1
    rows = sparse.hstack([differences(*np.split(code, 2), size), games.home[:, None] * 1.0], "csr")
    steps = differences(later, later - 1, size + 1)
    springs = sparse.diags_array(1 / (drift * (moments[later, 1] - moments[later - 1, 1])))
    first = ridge * ~np.isin(np.arange(size), later)
    penalty = steps.T @ springs @ steps + sparse.diags_array(np.append(first, WEAK_PRIOR))
    x, hessian = logistic_newton(rows, games.result, games.weight, penalty, 0)
    own = hessian.toarray()[:-1, :-1] * (moments[:, [0]] == moments[:, 0])
    return moments, x[:-1], np.sqrt(np.linalg.inv(own).diagonal())


def dixon_coles(games, ridge, **recency):
    """Attacks, defences, the level, the home term and rho, by a general optimiser."""
    a, b, size = numbered(games)
    weight, x, y = games.weight * fading(games, **recency), games.score_a, games.score_b

    def loss(unknowns):
        attack, defence, (level, home, rho) = np.split(unknowns, [size, 2 * size])
        rate_a = np.exp(level + attack[a] - defence[b] + home * (games.home > 0))
        rate_b = np.exp(level + attack[b] - defence[a] + home * (games.home < 0))
        cells = [(x == 0) & (y == 0), (x == 0) & (y == 1), (x == 1) & (y == 0), (x == 1) & (y == 1)]
        tau = 1 + rho * np.select(cells, [-rate_a * rate_b, rate_a, rate_b, -1], 0)
        fit = x * np.log(rate_a) - rate_a + y * np.log(rate_b) - rate_b + np.log(np.abs(tau))
        weak = (WEAK_PRIOR * (level**2 + home**2) + 4 * rho**2) * (ridge > 0)
        return (ridge * (attack @ attack + defence @ defence) + weak) / 2 - weight @ fit

    found = optimize.minimize(loss, np.zeros(2 * size + 3), jac="3-point", tol=1e-8).x
    attack, defence, (level, home, rho) = np.split(found, [size, 2 * size])
    level += attack.mean() - defence.mean()
    return attack - attack.mean(), defence - defence.mean(), level, home, rho
