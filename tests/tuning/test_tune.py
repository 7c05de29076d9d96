import threading

import numpy as np
import pytest

import formbook as fb

METHODS = ["climb", "nelder_mead", "optuna"]
RIDGE_ONLY = ["half_life", "scale", "pull", "activity"]


def bowl(x, y):
    """Its lowest point is 1, at (2, 0.01)."""
    across, along = x - 2, np.log10(y) + 2
    return 1 + across**2 + along**2 + across * along


BOWL = {"x": (-5, 5), "y": (1e-5, 1, "log")}


@pytest.mark.parametrize(
    ("method", "budget", "within"),
    [("climb", None, 1e-4), ("nelder_mead", None, 1e-4), ("optuna", 80, 0.2)],
)
def test_each_method_finds_a_planted_optimum(method, budget, within):
    best = fb.tune(bowl, space=BOWL, method=method, budget=budget)
    assert best.score == pytest.approx(1, abs=within)
    assert best.score == bowl(**best.params) == best.model() == best.trials["score"].min()


@pytest.mark.parametrize("method", ["climb", "nelder_mead"])
def test_an_optimum_on_a_bound_is_reached(method):
    best = fb.tune(bowl, space=BOWL | {"x": (3, 5)}, method=method)
    assert best.params == pytest.approx({"x": 3, "y": 10**-2.5}, rel=0.02)
    assert best.trials["x"].is_between(3, 5).all()


def test_a_climb_along_a_bound_stays_exactly_on_it():
    def valley(x, y, z):
        return 1 + (x + 1) ** 2 + (y - x - z) ** 2 + (z - 0.3) ** 4

    trials = fb.tune(valley, space=dict.fromkeys("xyz", (0, 1))).trials
    assert trials["x"].min() == 0
    assert not trials["x"].is_between(1e-300, 1e-9).any()


def test_a_planted_ridge_is_found():
    """Skills of variance 1/4 make 4 the right ridge."""
    rng = np.random.default_rng(0)
    skill, a = rng.normal(scale=0.5, size=1000), rng.integers(1000, size=20_000)
    b = (a + rng.integers(1, 1000, size=len(a))) % 1000
    games = fb.Games(a, b, 1.0 * (skill[a] - skill[b] > rng.logistic(size=len(a))))
    best = fb.tune(fb.BradleyTerry(), fb.kfold(games, 2), fixed=RIDGE_ONLY)
    assert best.params["ridge"] == pytest.approx(4, rel=0.25)


@pytest.mark.parametrize("method", METHODS)
def test_the_result_is_a_new_model_that_scores_as_reported(folds, method):
    model = fb.Ferreira(k_score=9)
    best = fb.tune(model, folds, "brier", method=method, budget=48)
    assert repr(model) == "Ferreira(k_score=9)"
    assert best.model.settings() == model.settings() | best.params
    assert best.score == fb.evaluate(best.model, folds, "brier").score
    start = best.trials.row(0, named=True)
    assert start["k_score"] == 9
    assert best.score < start["score"] == fb.evaluate(model, folds, "brier").score


def test_accuracy_is_maximised(folds):
    best = fb.tune(fb.Elo(k=1), folds, "accuracy", budget=40)
    assert best.score == best.trials["score"].max() > best.trials["score"][0]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("budget", [1, 2, 17])
def test_every_trial_is_returned_once_and_within_the_budget(method, budget):
    calls = []

    def counted(x, y):
        calls.append((x, y))
        return bowl(x, y)

    trials = fb.tune(counted, space=BOWL, method=method, budget=budget).trials
    assert trials.rows() == [(x, y, bowl(x, y)) for x, y in calls]
    assert budget - 2 <= len(set(calls)) == len(calls) <= budget
    assert "nelder-mead" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize("method", METHODS)
def test_the_seed_alone_decides_the_trials(folds, method):
    def trials(**options):
        return fb.tune(
            fb.BradleyTerry(), folds, fixed=RIDGE_ONLY, method=method, budget=64, **options
        ).trials

    assert trials(n_threads=1).equals(trials(n_threads=3))
    assert not trials().equals(trials(seed=1))


@pytest.mark.parametrize("method", ["climb", "nelder_mead"])
def test_restarts_leave_a_local_optimum(method):
    def two_valleys(x=-2.0):
        return min(2 + (x + 2) ** 2, 1 + (x - 8) ** 2)

    alone, restarted = (
        fb.tune(two_valleys, space={"x": (-10, 10)}, method=method, restarts=n) for n in (0, 3)
    )
    assert (alone.score, restarted.score) == pytest.approx((2, 1), abs=1e-3)


def test_bounds_replace_the_default_ones_and_hold_the_start(folds):
    best = fb.tune(fb.BradleyTerry(), folds, space={"ridge": (5, 9), "draw": (0.1, 1)}, budget=60)
    assert best.trials["ridge"].is_between(5, 9).all()
    assert best.trials["ridge"][0] == 5
    assert {"draw", "half_life"} < set(best.params)


def test_fixed_settings_are_left_out(folds):
    best = fb.tune(fb.Ferreira(k_opp=7), folds, fixed={"k_score": 3}, budget=9)
    assert ("k_score" in best.params, best.model.k_score) == (False, 3)
    best = fb.tune(fb.Ferreira(k_opp=7), folds, fixed="k_opp", budget=9)
    assert ("k_opp" in best.params, best.model.k_opp) == (False, 7)


def test_folds_may_come_from_different_data_sets(folds):
    mixed = [folds[0], *fb.rolling_folds(fb.simulate_league(9, 300, n_periods=3000, seed=2), 1)]
    best = fb.tune(fb.Ferreira(), mixed, budget=60)
    assert best.score == fb.evaluate(best.model, mixed).score < best.trials["score"][0]


@pytest.mark.parametrize("method", METHODS)
def test_choices_and_whole_numbers_are_searched(method):
    def cost(shape, depth, leaves):
        assert type(depth) is type(leaves) is int
        return 1 + (shape != "round") + abs(depth - 4) + abs(np.log(leaves / 8))

    space = {"shape": ["flat", None, "round"], "depth": range(1, 5), "leaves": (2, 16, "log_int")}
    best = fb.tune(cost, space=space, method=method, budget=150)
    assert best.params == {"shape": "round", "depth": 4, "leaves": 8}
    assert best.trials.is_unique().all()


@pytest.mark.parametrize("method", METHODS)
def test_a_space_of_choices_alone_is_tried_in_full(method):
    space = {"size": {8, 2, 32}, "wide": [False, True]}
    best = fb.tune(lambda size, wide: abs(size - 8) - wide, space=space, method=method, budget=40)
    assert (best.params, len(best.trials)) == ({"size": 8, "wide": True}, 6)


def test_the_shape_of_the_time_weight_is_searched(folds):
    shapes = ["linear", "power", "exponential"]
    best = fb.tune(fb.BradleyTerry(), folds, space={"decay": shapes}, fixed=["pull", "activity"])
    assert best.trials["decay"][0] == "exponential"
    assert set(best.trials["decay"]) == set(shapes)
    assert "decay_power" in best.params  # It matters for one of the shapes.
    assert best.score == fb.evaluate(best.model, folds).score


@pytest.mark.parametrize("method", METHODS)
def test_a_failure_is_recorded_and_never_wins(method):
    def partial_bowl(x=4.0):
        if x < 1:
            raise ValueError("too low")
        return -np.inf if x > 4.5 else (x - 2) ** 2

    with pytest.warns(fb.FormbookWarning, match="candidates failed"):
        best = fb.tune(partial_bowl, space={"x": (0, 5)}, method=method, budget=70)
    assert best.params["x"] == pytest.approx(2, abs=0.1)
    for x, score, failure in best.trials.rows():
        reason = "ValueError: too low" if x < 1 else "the score is -inf" if x > 4.5 else None
        assert (failure, np.isnan(score)) == (reason, reason is not None)


@pytest.mark.parametrize("method", METHODS)
def test_a_search_in_which_all_fail_says_why(method):
    with pytest.raises(fb.ConvergenceError, match="the score is None, not a number"):
        fb.tune(lambda x: None, space={"x": (0, 1)}, method=method, budget=12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "annealing"}, "unknown method"),
        ({"method": "optuna", "restarts": 2}, "no restarts"),
        ({"budget": 0}, "budget must be"),
        ({"restarts": -1}, "restarts must be"),
        ({"seed": 0.5}, "seed must be"),
        ({"folds": None}, "folds must be"),
        ({"metric": 3}, "a name or a function"),
        ({"maximize": True}, "not for log_loss"),
        ({"data": ([], [])}, "data is for a learner"),
        ({"model": fb.BradleyTerry}, "expected a model"),
        ({"fixed": ["rigde"]}, "unknown BradleyTerry setting"),
        ({"fixed": None}, "fixed must be"),
        ({"fixed": [*RIDGE_ONLY, "ridge"]}, "nothing to tune"),
        ({"fixed": ["ridge"], "space": {"ridge": (1, 2)}}, "both fixed and searched"),
        ({"space": [1, 2]}, "must be a dictionary"),
        ({"space": {"ridge": 3}}, r"must be \(low, high\)"),
        ({"space": {"ridge": (2, 1)}}, r"must be \(low, high\)"),
        ({"space": {"half_life": (None, 5)}}, r"must be \(low, high\)"),
        ({"space": {"ridge": (-1, 1)}}, "at least 0"),
        ({"space": {"ridge": range(-1, 3)}}, "at least 0"),
        ({"space": {"ridge": (0, 1, "log")}}, "on the log scale"),
        ({"space": {"ridge": (0.5, 3, "int")}}, "on the int scale"),
        ({"space": {"ridge": (1, 2, "cubic")}}, "unknown scale"),
        ({"space": {"decay": ["power", "cubic"]}}, "unknown decay"),
    ],
)
def test_bad_arguments_are_refused(folds, options, message):
    with pytest.raises(fb.InputError, match=message):
        fb.tune(**{"model": fb.BradleyTerry(), "folds": folds} | options)
