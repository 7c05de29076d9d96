import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import formbook as fb
from formbook.validation.metrics import METRICS
from tests.leagues import changed, football


def plain_score(games, chances, margin, metric):
    y, p = games.result, chances[:, 0] + chances[:, 1] / 2
    happened = np.column_stack([y == 1, y == 0.5, y == 0])
    groups = np.unique(
        [np.append(games.a, games.b), np.tile(games.time, 2)], axis=1, return_inverse=True
    )[1]
    return {
        "log_loss": -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)),
        "log_loss_3way": -np.mean(np.log(chances[happened])),
        "brier": np.mean((p - y) ** 2),
        "rps": np.mean(np.sum(np.cumsum(chances - happened, axis=1) ** 2, axis=1)) / 2,
        "rmse": np.sqrt(np.mean((p - y) ** 2)),
        "mae": np.mean(np.abs(p - y)),
        "accuracy": np.mean(((p > 0.5) == y)[y != 0.5]),
        "margin_rmse": np.sqrt(np.mean((margin - games.margin) ** 2)),
        "margin_mae": np.mean(np.abs(margin - games.margin)),
        "period_rmse": np.sqrt(np.mean(np.bincount(groups, np.append(y - p, p - y)) ** 2)),
    }[metric]


@given(st.integers(0, 1000), st.sampled_from(METRICS))
def test_each_metric_matches_its_formula(seed, metric):
    rng, games = np.random.default_rng(seed), football(games=50, periods=4, seed=seed)
    chances, margin = rng.dirichlet([1, 1, 1], 50), rng.normal(size=50)
    weighted = changed(games, weight=rng.random(50))
    found = fb.score(weighted, margin if metric.startswith("margin") else chances, metric)
    assert found == pytest.approx(plain_score(games, chances, margin, metric), rel=1e-10)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("walk", [False, True])
def test_evaluate_and_sweep_score_what_predict_gives(metric, walk):
    games, model = football(), fb.Massey(ridge=1)
    fold = fb.rolling_folds(games, 1, 1, walk=walk)[0]
    model.fit(fold.train)
    expected = plain_score(
        fold.test, model.predict_proba(fold.test), model.predict_margin(fold.test), metric
    )
    assert fb.evaluate(model, fold, metric).score == pytest.approx(expected, abs=1e-9)
    assert fb.sweep(model, {"ridge": [1, 2, 3]}, fold, metric)["score"][0] == pytest.approx(
        expected, abs=1e-5
    )


def test_kaggles_period_rmse_example():
    games = fb.Games(
        [1, 1, 2, 1, 2, 1],
        [2, 3, 1, 2, 1, 2],
        [1, 1, 0, 0.5, 0.5, 1],
        time=[101, 101, 102, 103, 104, 105],
    )
    forecasts = [0.18, 0.35, 0.48, 0.29, 0.23, 0.27]
    assert fb.score(games, forecasts, "period_rmse") == pytest.approx(0.6753046, abs=1e-7)
    dates = ["2020-01-01", "2020-01-31", "2020-02-01", "2020-03-09", "2020-04-09", "2021-01-09"]
    assert fb.score(changed(games, time=dates), forecasts, "period_rmse") == pytest.approx(
        0.6753046, abs=1e-7
    )


def test_edges():
    games = fb.Games(list("AAA"), list("BBB"), [1, 0.5, None])
    assert fb.score(games[:1], [0]) == pytest.approx(-np.log(1e-15))
    assert fb.score(games, [0.5, 0.9, np.nan], "accuracy") == 0.5


@pytest.mark.parametrize(
    ("forecasts", "metric", "message"),
    [
        ([0.5], "brier", "must have the shape"),
        ([0.5, 1.2], "brier", "row 1, column 'forecast': 1.2"),
        ([np.nan, 0.5], "brier", "row 0"),
        ([[0.5, 0.5, 0.5]] * 2, "rps", "add up to 1"),
        ([0.5, 0.5], "rps", "predict_proba"),
        ([0.5, 0.5], "margin_mae", "needs games with margins"),
        ([0.5, 0.5], "auc", "unknown metric"),
    ],
)
def test_bad_forecasts_are_refused(forecasts, metric, message):
    with pytest.raises(fb.InputError, match=message):
        fb.score(fb.Games(list("AA"), list("BB"), [1, 0.5]), forecasts, metric)
