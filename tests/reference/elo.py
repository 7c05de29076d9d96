"""Elo, in rating points."""

import math
from collections import defaultdict

from tests.reference.online import ELO_POINT, Coefficients, DrawRate, Mean, split


class Elo:
    def __init__(self, k, home_advantage, margin_cap, season_regression):
        self.k, self.cap, self.regression = k, margin_cap, season_regression
        self.home = Coefficients(fixed=home_advantage and home_advantage * ELO_POINT)
        self.rating, self.season = defaultdict(float), None
        self.draws, self.softened = DrawRate(), Mean()

    def begin(self, season, idle, paces):
        if season != self.season:
            for name in self.rating:
                self.rating[name] *= 1 - self.regression
        self.season = season

    def lead(self, game):
        home = game.home * self.home.value[0] / ELO_POINT
        return self.rating[game.a] - self.rating[game.b] + home

    def expected(self, game):
        return 1 / (1 + 10 ** (-self.lead(game) / 400))

    def forecast(self, game):
        return split(self.expected(game), self.draws.nu)

    def learn(self, period):
        for game in period:
            p = self.expected(game)
            step = self.k * game.weight * (game.result - p)
            if self.cap and abs(game.margin) > 0:
                size = math.tanh(abs(game.margin) / self.cap)
                self.softened.add(size, game.weight)
                winners_lead = max(math.copysign(1, game.margin) * self.lead(game), -1100)
                step *= size / self.softened.value * 2200 / (2200 + winners_lead)
            self.rating[game.a] += step
            self.rating[game.b] -= step
            self.home.learn(game.home, game.weight * (game.result - p), game.weight * p * (1 - p))
            self.draws.learn(p * (1 - p), game)
