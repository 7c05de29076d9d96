"""The Kalman model with a dense matrix for each competitor."""

import math
from collections import defaultdict, deque
from types import SimpleNamespace

import numpy as np
from scipy.special import expit

from tests.reference.online import Coefficients, DrawRate, Mean, split

PARTS = ("skill", "form", "streak")
CONTEXTS = ("clay", "grass", "hard")
PACES = (500, 200, 2)


def loading(game):
    return np.array([1, 1, 1, *(game.context == context for context in CONTEXTS)], dtype=float)


class Player:
    def __init__(self, prior, newcomer):
        self.mean, self.covariance = newcomer * np.eye(len(prior))[0], np.diag(prior)
        self.games = self.settled_games = self.fatigue = self.activity = self.age = 0
        self.home = self.drawishness = self.pliancy = self.seasons = 0
        self.fading = 1  # News that comes before its first game of a time fades with the rest.
        self.opponents = deque(maxlen=8)

    def career(self):
        counts = [self.fatigue, self.activity, self.settled_games / 5, self.age / 30]
        return np.log1p(counts) * [3, 0.5, 0.5, 1]


class Kalman:
    def __init__(self, **settings):
        self.set = SimpleNamespace(**settings)
        deviations = [settings[f"{part}_deviation"] for part in (*PARTS, *["context"] * 3)]
        self.prior = np.square(deviations)
        self.half_lives = [settings[f"{part}_half_life"] for part in PARTS]
        self.players = defaultdict(lambda: Player(self.prior, self.set.newcomer))
        self.effects = Coefficients(7)  # Four of careers, home, and two covariates.
        if self.set.home_advantage is not None:
            self.effects.value[4], self.effects.variance[4] = self.set.home_advantage, 0
        self.sharpness, self.draw_terms, self.draws = Coefficients(3), Coefficients(4), DrawRate()
        self.level, self.attenuation, self.margin_size = Mean(), Mean(0.8, 1), Mean()
        self.sizes, self.season = [Mean(), Mean()], None

    def begin(self, season, idle, paces):
        for player in self.players.values():
            player.seasons += season != self.season
        self.season = season
        for name in idle:
            player, gap = self.players[name], paces[name]
            halvings = [
                idle[name] / half_life if half_life else gap / default
                for half_life, default in zip(self.half_lives, PACES, strict=True)
            ]
            kept = 0.5 ** np.minimum([*halvings, 0, 0, 0], 30)
            kept[1] *= (1 - self.set.season_regression) ** player.seasons
            player.mean, player.fading = kept * player.mean, kept[0]
            player.mean[0] += self.set.maturing * min(gap, 20) * player.games / (player.games + 200)
            player.covariance = np.outer(kept, kept) * player.covariance
            player.covariance += np.diag((1 - kept**2) * self.prior)
            recent = player.games - player.settled_games
            player.fatigue = (player.fatigue + recent) * math.exp(-gap / 0.12)
            player.activity = (player.activity + recent) * math.exp(-gap / 25)
            player.settled_games, player.age, player.seasons = player.games, player.age + gap, 0

    def view(self, game):
        a, b, h = self.players[game.a], self.players[game.b], loading(game)
        scaled = [
            x / (s.value or math.inf) for x, s in zip(game.covariates, self.sizes, strict=True)
        ]
        x = np.array([*(a.career() - b.career()), game.home, *scaled])
        lead = h @ (a.mean - b.mean) + self.effects.value @ x + game.home * (a.home + b.home)
        doubt = h @ (a.covariance + b.covariance) @ h
        attenuation, level = 1 / math.sqrt(1 + math.pi * doubt / 8), h @ (a.mean + b.mean) / 2
        mismatch = min(abs(attenuation * lead), 3) - 1
        certainty = np.clip(8 * (attenuation - self.attenuation.value), -1, 1)
        sharpness = np.array([1, mismatch / 2, certainty])
        above = np.clip((level - self.level.value) / 2, -2, 2)
        draw_terms = np.array([0.5, mismatch, above, a.drawishness + b.drawishness])
        log_odds = attenuation * lead * np.exp(np.clip(self.sharpness.value @ sharpness, -3, 3))
        nu = min(self.draws.nu * np.exp(np.clip(self.draw_terms.value @ draw_terms, -3, 3)), 100)
        return SimpleNamespace(**locals())

    def forecast(self, game):
        view = self.view(game)
        return split(expit(view.log_odds), view.nu)

    def learn(self, period):
        for game in period:
            for x, size in zip(game.covariates, self.sizes, strict=True):
                if x:
                    size.add(abs(x), game.weight)
            view = self.view(game)
            draw_surprise = self.calibrate(game, view)
            slope, information = self.evidence(game, view)
            damping = 1 + information * (view.doubt + self.effects.variance @ view.x**2)
            slope, information = slope / damping, information / damping
            self.effects.observe(view.x, slope, information)
            lead = view.h @ (view.a.mean - view.b.mean)
            for player, sign in ((view.a, 1), (view.b, -1)):
                self.move(player, game, sign * slope, information, sign * lead)
            for player, opponent, sign in ((view.a, view.b, 1), (view.b, view.a, -1)):
                for other in (other for other in player.opponents if other is not opponent):
                    share = self.set.spillover / 8 * min(player.pliancy, other.pliancy)
                    other.mean[0] += share * sign * slope * other.fading
                player.opponents.append(opponent)
                if game.home:
                    step = self.set.home_deviation**2 * game.home * slope
                    player.home = player.home * 511 / 512 + step
                player.drawishness = np.clip(player.drawishness + 0.04 * draw_surprise, -1, 1)

    def calibrate(self, game, view):
        weight, p, draw_surprise = min(game.weight, 1), expit(view.log_odds), 0
        self.sharpness.learn(
            view.sharpness * view.log_odds, weight * (game.result - p), weight * p * (1 - p)
        )
        if view.nu:
            draw = split(p, view.nu)[1]
            draw_surprise = weight * ((game.result == 0.5) - draw)
            self.draw_terms.learn(view.draw_terms, draw_surprise, weight * draw * (1 - draw))
        self.draws.learn(p * (1 - p), SimpleNamespace(result=game.result, weight=weight))
        self.level.add(view.level, weight)
        self.attenuation.add(view.attenuation, weight)
        return draw_surprise

    def evidence(self, game, view):
        if math.isnan(game.margin):
            p = expit(view.attenuation * view.lead)
            brake = max(game.weight - 1, 0) * (game.result - p) ** 2 / 4
            return game.weight * (game.result - p), game.weight * p * (1 - p) + brake
        self.margin_size.add(abs(game.margin), game.weight)
        points = self.margin_size.value / 1.5 or 1
        cap = self.set.margin_cap or 4.5 * points
        reading = cap * math.tanh(game.margin / cap) / points
        reading += self.set.win_bonus * (game.result - expit(view.log_odds))
        return game.weight * (reading - view.lead) / 2.6, game.weight / 2.6

    def move(self, player, game, slope, information, lead):
        h, share = loading(game), min(game.weight, 1)
        gain, novelty = player.covariance @ h, share * 20 / (20 + player.games)
        pull = self.set.opponent_pull * novelty
        player.mean = player.mean + gain * (slope - pull * lead / (1 + 2 * pull * h @ gain))
        player.covariance = player.covariance - information * np.outer(gain, gain)
        player.mean[0] += self.set.growth * novelty
        player.covariance[1, 1] += share * self.set.game_deviation**2
        player.pliancy, player.games, player.fading = max(gain[0], 0), player.games + 1, 1
