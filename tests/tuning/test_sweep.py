import itertools

import numpy as np
import pytest

import formbook as fb
from formbook.validation.evaluator import Evaluator


def settings_of(row):
    return {name: value for name, value in row.items() if name not in ("score", "failure")}


def test_rows_follow_the_grid_with_the_last_setting_fastest(folds):
    grid = {"ridge": [3.0, 0.1], "decay": ["power", "linear"], "half_life": [40.0, None, 10.0]}
    table = fb.sweep(fb.BradleyTerry(), grid, folds)
    assert table.columns == [*grid, "score"]
    assert table.drop("score").rows() == list(itertools.product(*grid.values()))


@pytest.mark.parametrize("metric", ["log_loss", "rps", "accuracy", "period_rmse"])
@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (fb.BradleyTerry(scale=0.9), {"half_life": [None, 20], "decay": ["normal", "power"]}),
        (fb.Massey(), {"ridge": [5, 0.1, 1], "scale": [1.2, 0.8]}),
        (fb.Elo(), {"k": [40, 10, 20, 5]}),
    ],
)
def test_scores_are_those_of_evaluate(folds, model, grid, metric):
    for row in fb.sweep(model, grid, folds, metric).to_dicts():
        expected = fb.evaluate(model.clone(**settings_of(row)), folds, metric).score
        assert row["score"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("model", [fb.BradleyTerry(), fb.Massey(), fb.Ferreira()], ids=repr)
def test_starts_between_unlike_settings_change_no_score(folds, model):
    strength = "k_opp" if isinstance(model, fb.Ferreira) else "ridge"
    grid = {
        "half_life": [None, 2, 3, 30, 1e6],
        "decay": ["exponential", "linear", "power"],
        strength: [0.05, 1, 1.0001, 20, 1e4],
    }
    table = fb.sweep(model, grid, folds)
    each = [fb.evaluate(model.clone(**row), folds).score for row in table.drop("score").to_dicts()]
    np.testing.assert_allclose(table["score"], each, rtol=0, atol=1e-5)


def test_a_list_tries_just_its_rows_and_keeps_repeats(folds):
    rows = [{"ridge": 2}, {"half_life": 30}, {"ridge": 2}]
    table = fb.sweep(fb.BradleyTerry(ridge=0.5), rows, folds)
    assert table.drop("score").rows() == [(2, None), (0.5, 30), (2, None)]
    assert table["score"][0] == table["score"][2] != table["score"][1]


def test_folds_may_come_from_different_data_sets(folds):
    other = fb.kfold(fb.simulate_league(9, 200, seed=2), 2)[0]
    grid = {"ridge": [0.1, 1, 10]}
    apart = [fb.sweep(fb.BradleyTerry(), grid, fold)["score"] for fold in (folds[0], other)]
    together = fb.sweep(fb.BradleyTerry(), grid, [folds[0], other])["score"]
    assert together.to_list() == ((apart[0] + apart[1]) / 2).to_list()


def test_any_thread_count_gives_the_same_bits(folds, grid):
    one, *others = (fb.sweep(fb.BradleyTerry(), grid, folds, n_threads=n) for n in (1, 2, 5))
    assert all(one.equals(other) for other in others)


def test_progress_rises_to_the_total(folds, grid):
    seen = []
    fb.sweep(
        fb.Elo(), {"k": range(1, 3000)}, folds, n_threads=1, progress=lambda *p: seen.append(p)
    )
    assert len(seen) > 1
    assert seen == sorted(seen)
    assert seen[-1] == (2999, 2999)


def test_a_candidate_without_a_fit_is_recorded_and_the_rest_go_on():
    games = fb.Games(["A", "B", "C"], ["B", "C", "B"], 1)
    with pytest.warns(fb.FormbookWarning, match="1 of 3 candidates failed"):
        table = fb.sweep(fb.BradleyTerry(), {"ridge": [1, 0, 2]}, fb.Fold(games, games))
    assert table["score"].is_nan().to_list() == [False, True, False]
    assert table["failure"].is_null().to_list() == [True, False, True]


def test_ctrl_c_gives_the_best_of_what_was_finished(folds, ctrl_c_after):
    grid = {"k": range(1, 3000)}
    whole = fb.sweep(fb.Elo(), grid, folds)
    with pytest.raises(KeyboardInterrupt, match="Best so far: k=") as caught:
        fb.sweep(fb.Elo(), grid, folds, n_threads=1, progress=ctrl_c_after(1))
    stopped = caught.value
    assert 0 < len(stopped.trials) < len(whole)
    assert stopped.trials.equals(whole[: len(stopped.trials)])
    assert stopped.params | {"score": stopped.score} == stopped.trials.sort("score").to_dicts()[0]


@pytest.mark.parametrize("method", ["sobol", "random"])
def test_samples_lie_in_their_ranges_and_follow_the_seed(folds, method):
    ranges = {"ridge": (0.1, 10), "decay": ["power", "linear"], "half_life": range(20, 23)}

    def draw(samples, seed):
        return fb.sweep(fb.BradleyTerry(), ranges, folds, samples=samples, method=method, seed=seed)

    table = draw(100, 0)
    assert table.columns == [*ranges, "score"]
    assert table["ridge"].is_between(0.1, 10).all()
    assert 0.6 < table["ridge"].median() < 1.6  # The setting's own scale is logarithmic.
    assert (set(table["decay"]), set(table["half_life"])) == ({"power", "linear"}, {20, 21, 22})
    assert table.equals(draw(100, 0))
    assert table["ridge"][:30].equals(draw(30, 0)["ridge"])
    assert not table.equals(draw(100, 1))
    row = table.row(7, named=True)
    expected = fb.evaluate(fb.BradleyTerry(**settings_of(row)), folds).score
    assert row["score"] == pytest.approx(expected, abs=1e-5)


def test_sobol_samples_put_one_point_in_each_cell():
    table = fb.sweep(lambda x, y: x + y, {"x": (0, 8), "y": (0, 8)}, samples=64)
    assert len({(int(x), int(y)) for x, y, _ in table.rows()}) == 64


def test_samples_need_no_ranges_for_a_model(folds):
    table = fb.sweep(fb.Ferreira(), None, folds, samples=20)
    assert table.columns == [*fb.tune(fb.Ferreira(), folds, budget=1).params, "score"]


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ({}, {}, "empty"),
        ([], {}, "empty"),
        ([{}], {}, "empty"),
        ({"ridge": []}, {}, "empty"),
        (None, {}, "dictionary of lists"),
        ([1, 2], {}, "dictionary of lists"),
        ({"rigde": [1]}, {}, "unknown BradleyTerry setting 'rigde'"),
        ({"ridge": [1, -1]}, {}, "ridge must be at least 0"),
        ({"decay": ["cubic"]}, {}, "unknown decay"),
        ({"ridge": range(5000), "pull": range(5000)}, {}, "25,000,000 candidates"),
        ({"ridge": [1]}, {"metric": "loss"}, "unknown metric"),
        ({"ridge": [1]}, {"metric": "margin_mae"}, "forecasts margins"),
        ({"ridge": [1]}, {"n_threads": 0}, "n_threads"),
        ({"ridge": [1]}, {"client": "localhost"}, "distributed.Client"),
        ({"ridge": [1]}, {"method": "sobol"}, "samples="),
        ({"ridge": (1, 2)}, {"samples": 4, "method": "halton"}, "unknown method"),
        ({"ridge": (1, 2)}, {"samples": 0}, "samples must be"),
        ({"ridge": [1, 2, 3]}, {"samples": 4}, "set of choices"),
        ([{"ridge": 1}], {"samples": 4}, "must be a dictionary"),
    ],
)
def test_bad_arguments_are_refused(folds, grid, options, message):
    with pytest.raises(fb.InputError, match=message):
        fb.sweep(fb.BradleyTerry(), grid, folds, **options)


@pytest.mark.parametrize("name", ["ridge", "scale"])
def test_runs_cover_the_candidates_and_are_bounded(folds, name):
    values = np.random.default_rng(0).random(5000)
    runs = Evaluator(fb.BradleyTerry(), folds, "log_loss", 1, 1).plan({name: values})
    assert np.concatenate(runs).tolist() == np.argsort(values).tolist()
    assert max(map(len, runs)) <= Evaluator.longest_run
