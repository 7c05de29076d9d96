"""Functions, metrics of one's own, learners, and models that have no kernel."""

import threading

import numpy as np
import pytest

import formbook as fb


def own_brier(games, chances):
    return np.mean((chances[:, 0] + chances[:, 1] / 2 - games.result) ** 2)


def test_a_function_starts_from_its_defaults_and_gets_fixed_values():
    def height(x=1.5, *, y, top):
        return top - (x - 1) ** 2 - (y - 3) ** 2

    best = fb.tune(height, space={"x": (0, 2), "y": (0, 8)}, fixed={"top": 7}, maximize=True)
    assert best.trials.row(0) == (1.5, 4, 5.75)
    assert best.params == pytest.approx({"x": 1, "y": 3}, abs=1e-3)
    assert (best.metric, best.model()) == ("height", pytest.approx(7))


def test_a_function_gets_the_grids_own_values():
    values, seen = [1, 1.0, True, "1", (1, 2), {"a": 1}, None], []
    table = fb.sweep(lambda x: seen.append(x) or 0, {"x": values * 2})
    assert list(map(repr, seen)) == list(map(repr, values))
    assert table["x"].to_list() == ["1", "1.0", "True", "1", "(1, 2)", "{'a': 1}", None] * 2


def test_a_function_runs_on_the_callers_thread_unless_told_otherwise():
    grid, pair = {"x": range(6)}, threading.Barrier(2, timeout=30)
    on_main = fb.sweep(lambda x: threading.current_thread() is threading.main_thread(), grid)
    assert on_main["score"].to_list() == [1] * 6

    def in_pairs(x):
        if x < 2:
            pair.wait()
        return x

    assert fb.sweep(in_pairs, grid, n_threads=2)["score"].to_list() == list(range(6))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "say what to search"),
        ({"space": {"z": (0, 1)}}, "as a keyword argument"),
        ({"space": {"x": (0, 1)}, "fixed": {"z": 1}}, "cannot be called"),
        ({"space": {"x": (0, np.inf)}}, r"must be \(low, high\)"),
        ({"space": {"x": (0, 1), "score": (0, 1)}}, "cannot be called score"),
        ({"space": {"x": (0, 1)}, "metric": "brier"}, "returns its own score"),
    ],
)
def test_a_function_with_bad_arguments_is_refused(options, message):
    with pytest.raises(fb.InputError, match=message):
        fb.tune(lambda x, score=0: x, **options)


@pytest.mark.parametrize("walk", [False, True])
@pytest.mark.parametrize("model", [fb.BradleyTerry(), fb.Kalman()])
def test_an_own_metric_sees_each_game_beside_its_forecast(model, walk):
    games = fb.simulate_league(20, 400, n_periods=20, seed=3)
    shuffled = games[np.random.default_rng(0).permutation(len(games))]
    folds = fb.rolling_folds(shuffled, 2, 3, walk=walk)
    grid = {"home_advantage": [0.5, 0, 0.2, 0.3]}
    own, named = (fb.sweep(model, grid, folds, m)["score"].to_list() for m in (own_brier, "brier"))
    assert own == pytest.approx(named, abs=1e-6)
    evaluation = fb.evaluate(model, folds, own_brier)
    assert evaluation.scores == pytest.approx(fb.evaluate(model, folds, "brier").scores)
    assert evaluation.metric == "own_brier"


def test_an_own_metric_can_be_maximised(folds):
    def gain(games, chances):
        assert np.abs(chances.sum(axis=1) - 1).max() < 1e-12
        return -fb.score(games, chances)

    best = fb.tune(fb.Elo(), folds, gain, maximize=True)
    assert -best.score == pytest.approx(fb.tune(fb.Elo(), folds).score, abs=1e-4)


def test_a_model_without_a_kernel_is_swept_and_tuned(folds, plain_model):
    table = fb.sweep(plain_model, {"draws": [0, 500]}, folds, "brier")
    expected = [fb.evaluate(plain_model.clone(draws=n), folds, "brier").score for n in (0, 500)]
    assert table["score"].to_list() == expected
    best = fb.tune(plain_model, folds, "brier")
    assert best.score == fb.evaluate(best.model, folds, "brier").score < min(expected) + 1e-5


@pytest.fixture(scope="module")
def table():
    pytest.importorskip("sklearn")
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150, 12))
    return x, np.argmax(x[:, :3] + rng.gumbel(size=(150, 3)), axis=1)


@pytest.fixture
def logistic():
    return pytest.importorskip("sklearn.linear_model").LogisticRegression()


@pytest.mark.parametrize(
    ("metric", "scoring", "sign"),
    [
        ("log_loss", "neg_log_loss", -1),
        ("mae", "neg_mean_absolute_error", -1),
        ("accuracy", "accuracy", 1),
        ("roc_auc_ovr", "roc_auc_ovr", 1),
        (lambda y, chances: np.mean(chances.argmax(axis=1) == y), "accuracy", 1),
    ],
)
def test_a_learners_scores_are_those_of_scikit_learn(table, logistic, metric, scoring, sign):
    from sklearn.model_selection import GridSearchCV

    grid = {"C": [0.01, 1]}
    expected = GridSearchCV(logistic, grid, scoring=scoring, cv=3, refit=False).fit(*table)
    scores = fb.sweep(logistic, grid, 3, metric, data=table, n_threads=2)["score"]
    assert scores.to_numpy() == pytest.approx(sign * expected.cv_results_["mean_test_score"])


@pytest.mark.parametrize(("metric", "pick"), [("log_loss", min), ("f1_macro", max)])
def test_a_learner_is_tuned_in_its_metrics_direction(table, logistic, metric, pick):
    rows = np.arange(150)
    best = fb.tune(
        logistic,
        ((rows % 2 == k, rows % 2 != k) for k in range(2)),
        metric,
        data=table,
        space={"C": (1e-4, 100, "log")},
        fixed={"fit_intercept": False},
        method="nelder_mead",
        budget=8,
    )
    assert best.trials["C"][0] == logistic.C == 1
    assert best.score == pick(best.trials["score"])
    assert (best.model.C, best.model.fit_intercept) == (best.params["C"], False)
    assert not hasattr(best.model, "coef_")
    assert not hasattr(logistic, "coef_")


def test_lightgbm_is_tuned_over_whole_numbers_on_a_frame(table):
    lightgbm, pd = pytest.importorskip("lightgbm"), pytest.importorskip("pandas")
    learner = lightgbm.LGBMClassifier(n_estimators=15, learning_rate=0.9, n_jobs=1, verbose=-1)
    space = {"learning_rate": (0.01, 1, "log"), "min_child_samples": (2, 30, "int")}
    data = pd.DataFrame(table[0]).add_prefix("x"), pd.Series(table[1])
    best = fb.tune(learner, 2, data=data, space=space, method="nelder_mead", budget=10)
    assert best.score < best.trials["score"][0] - 0.1
    assert type(best.model.min_child_samples) is int
    assert isinstance(best.trials, pd.DataFrame)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": None}, r"needs data=\(X, y\)"),
        ({"folds": None}, r"needs data=\(X, y\)"),
        ({"data": (np.ones((5, 1)), np.ones(4))}, "cannot be split"),
        ({"folds": [([0, 1], [999])]}, "cannot be split"),
        ({"folds": "five"}, "cannot be split"),
        ({"folds": iter([])}, "no folds"),
        ({"folds": fb.kfold(fb.simulate_league(4, 9), 2)}, "need a formbook model"),
        ({"metric": "rps"}, "unknown metric"),
        ({"space": {"c": (1, 2)}}, "unknown LogisticRegression setting 'c'"),
    ],
)
def test_a_learner_with_bad_arguments_is_refused(table, logistic, options, message):
    with pytest.raises(fb.InputError, match=message):
        fb.tune(logistic, **{"folds": 2, "data": table, "space": {"C": (1, 2)}} | options)
