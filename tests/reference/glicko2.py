"""Glicko-2 in the symbols of Glickman's paper, with a fixed home term and no draw rate."""

import math
from collections import defaultdict

from scipy.optimize import brentq
from scipy.special import expit

from tests.reference.online import ELO_POINT, split


def g(variance):
    return 1 / math.sqrt(1 + 3 * variance / math.pi**2)


class Glicko2:
    def __init__(self, initial_deviation, volatility, tau, period, home_advantage):
        self.tau, self.period, self.home = tau, period, home_advantage * ELO_POINT
        self.mu = defaultdict(float)
        self.phi2 = defaultdict(lambda: (initial_deviation * ELO_POINT) ** 2)
        self.sigma2 = defaultdict(lambda: volatility**2)
        self.widest = (max(initial_deviation, 350) * ELO_POINT) ** 2

    def begin(self, season, idle, paces):
        self.periods = {n: idle[n] / self.period for n in idle} if self.period else paces

    def widened(self, name, periods):
        phi2 = self.phi2[name]
        return min(phi2 + periods * self.sigma2[name], max(self.widest, phi2))

    def forecast(self, game):
        doubt = sum(self.widened(name, self.periods.get(name, 0)) for name in (game.a, game.b))
        lead = self.mu[game.a] - self.mu[game.b] + self.home * game.home
        return split(expit(g(doubt) * lead), 0)

    def learn(self, period):
        for name, periods in self.periods.items():
            self.phi2[name] = self.widened(name, max(periods - 1, 0))
        information, surprise = defaultdict(float), defaultdict(float)
        for game in period:
            for own, other, y, home in (
                (game.a, game.b, game.result, game.home),
                (game.b, game.a, 1 - game.result, -game.home),
            ):
                weight = g(self.phi2[other])
                expected = expit(weight * (self.mu[own] - self.mu[other] + self.home * home))
                information[own] += game.weight * weight**2 * expected * (1 - expected)
                surprise[own] += game.weight * weight * (y - expected)
        for name in information:
            v, length = 1 / information[name], min(self.periods.get(name, 1), 1)
            growth = self.growth(self.phi2[name], length * self.sigma2[name], v, v * surprise[name])
            self.sigma2[name] = growth / length
            self.phi2[name] = 1 / (1 / (self.phi2[name] + growth) + 1 / v)
            self.mu[name] += self.phi2[name] * surprise[name]

    def growth(self, phi2, sigma2, v, delta):
        a = math.log(sigma2)

        def f(x):
            total = phi2 + v + math.exp(x)
            return math.exp(x) * (delta**2 - total) / (2 * total**2) - (x - a) / self.tau**2

        return math.exp(brentq(f, a - 2, a + 2, xtol=1e-14))
