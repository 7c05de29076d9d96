"""TrueSkill in rating points, on SciPy's truncated normal, with a fixed home term."""

import math
from collections import defaultdict

from scipy.special import ndtr, ndtri
from scipy.stats import truncnorm

from tests.reference.online import split


def v_and_w(low, high):
    mean, variance = truncnorm.stats(low, high, moments="mv")
    return mean, 1 - variance


class TrueSkill:
    def __init__(self, initial_deviation, beta, tau, draw_probability, home_advantage):
        self.beta, self.tau, self.home = beta, tau, home_advantage
        self.margin = ndtri((1 + draw_probability) / 2) * math.sqrt(2) * beta
        self.mu = defaultdict(float)
        self.sigma2 = defaultdict(lambda: initial_deviation**2)

    def begin(self, season, idle, paces):
        pass

    def gap(self, game):
        doubt = self.sigma2[game.a] + self.sigma2[game.b] + 2 * self.tau**2
        lead = self.mu[game.a] - self.mu[game.b] + self.home * game.home
        return lead, doubt, math.sqrt(doubt + 2 * self.beta**2)

    def forecast(self, game):
        lead, _, c = self.gap(game)
        return split((ndtr((lead - self.margin) / c) + ndtr((lead + self.margin) / c)) / 2, 0)

    def learn(self, period):
        for game in period:
            lead, doubt, c = self.gap(game)
            low, high = (-self.margin - lead) / c, (self.margin - lead) / c
            won = v_and_w(high, math.inf) if game.result > 0.5 else v_and_w(-math.inf, low)
            share = abs(2 * game.result - 1)
            v, w = (
                share * x + (1 - share) * y for x, y in zip(won, v_and_w(low, high), strict=True)
            )
            # Divide the posterior of the skill gap by its prior, and weigh what is left.
            mean, variance = doubt * v / c, doubt * (1 - doubt * w / c**2)
            precision = 1 / doubt + game.weight * (1 / variance - 1 / doubt)
            shift = game.weight * mean / variance / precision
            for name, sign in ((game.a, 1), (game.b, -1)):
                own = self.sigma2[name] + self.tau**2
                self.mu[name] += sign * shift * own / doubt
                self.sigma2[name] = own - (own / doubt) ** 2 * (doubt - 1 / precision)
