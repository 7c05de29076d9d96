"""The promises that every model keeps."""

import pickle
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import formbook as fb
from formbook import _core
from formbook.catalogue import MODELS
from formbook.models.batch import BatchModel
from formbook.models.compiled import CompiledModel
from tests.leagues import changed, football, skills, swapped

GAMES = football()
PAST, FUTURE = GAMES[GAMES.time < 30], GAMES[GAMES.time >= 30]
pytestmark = pytest.mark.filterwarnings("ignore:the competitors form")


def make(name):
    if name == "stack":
        from sklearn.linear_model import LogisticRegression

        return fb.Stack([fb.Elo()], LogisticRegression(tol=1e-12, solver="newton-cholesky"))
    return fb.Blend([fb.Elo(), fb.Massey()]) if name == "blend" else MODELS[name]()


def models_that_are(kind):
    return [name for name, model in MODELS.items() if issubclass(model, kind)]


@pytest.fixture(
    params=[
        name
        if name in models_that_are(CompiledModel)
        else pytest.param(name, marks=pytest.mark.ensemble)
        for name in [*MODELS, "stack"]
    ]
)
def model(request):
    return make(request.param)


@pytest.fixture(params=models_that_are(CompiledModel))
def compiled(request):
    return make(request.param)


@pytest.fixture(params=models_that_are(BatchModel))
def batch(request):
    return make(request.param)


def close(model):
    """A search may take another path after a change in the last digits."""
    return 1e-7 if isinstance(model, CompiledModel) else 2e-3


def some_settings(model, count):
    """Candidates that vary every setting with a default range of its own."""
    rng = np.random.default_rng(0)
    grid = {
        name: rng.uniform(search.low, search.low + (search.high - search.low) / 3, count)
        for name, parameter in model.parameters().items()
        if (search := parameter.search) and search.unit is None
    }
    if "half_life" in model.parameters():
        grid["half_life"] = rng.uniform(5, 50, count)
    return [dict(zip(grid, row, strict=True)) for row in zip(*grid.values(), strict=True)]


def test_it_finds_planted_skills(model):
    league = football(teams=10, games=2500, seed=3)
    mean_margin = np.bincount(league.a, league.margin) - np.bincount(league.b, league.margin)
    model.fit(league)
    assert np.corrcoef(model.skill_, mean_margin[model.competitors_])[0, 1] > 0.85


def test_forecasts_are_chances_that_agree(model):
    chances = model.fit(PAST).predict_proba(FUTURE)
    assert chances.shape == (len(FUTURE), 3)
    assert (chances > 0).all()
    assert_allclose(chances.sum(axis=1), 1)
    assert_allclose(model.predict(FUTURE), chances[:, 0] + chances[:, 1] / 2)
    assert fb.score(FUTURE, chances) < np.log(2)


def test_the_table_is_best_first_and_counts_games(model):
    table = model.fit(PAST).ratings()
    assert table["rating"].is_sorted(descending=True)
    assert table["competitor"][0] == model.competitors_[model.skill_.argmax()]
    assert table["games"].sum() == 2 * len(PAST)


def test_sides_are_symmetric(model):
    rows = np.random.default_rng(1).random(len(PAST)) < 0.5
    mirror = model.clone().fit(swapped(PAST, rows))
    assert skills(mirror) == pytest.approx(skills(model.fit(PAST)), abs=close(model))
    reversed_fixtures = swapped(FUTURE, np.ones(len(FUTURE), dtype=bool))
    assert_allclose(
        model.predict_proba(reversed_fixtures), model.predict_proba(FUTURE)[:, ::-1], atol=1e-9
    )


def test_later_results_change_no_earlier_forecast(model):
    later = GAMES.time >= 35
    rewritten = changed(
        GAMES,
        result=None,
        margin=None,
        score_a=np.where(later, 0, GAMES.score_a),
        score_b=np.where(later, 9, GAMES.score_b),
    )
    before, after = (fb.walk_forward(model, games, start=30) for games in (GAMES, rewritten))
    assert_array_equal(before[GAMES.time <= 35], after[GAMES.time <= 35])
    assert np.abs(before - after)[GAMES.time > 35].max() > 0.01


def test_a_walk_is_a_fit_to_the_earlier_games(compiled):
    now = GAMES.time == 36
    walked = fb.walk_forward(compiled, GAMES, start=36)[now]
    assert_allclose(
        walked, compiled.fit(GAMES[GAMES.time < 36]).predict_proba(GAMES[now]), atol=1e-7
    )


def test_a_walk_from_the_first_game_is_sound(model):
    early = GAMES[GAMES.time < 6]
    chances = fb.walk_forward(model, early)
    assert_allclose(chances.sum(axis=1), 1)
    first = (early.time == 0) & (early.home == 0)
    assert first.any()
    assert_allclose(chances[first, 0], chances[first, 2])


def test_names_do_not_matter(model):
    name = np.array([f"team {(7 * label) % 12}" for label in range(12)], dtype=object)
    renamed = model.clone().fit(changed(PAST, a=name[PAST.a], b=name[PAST.b]))
    expected = {name[label]: skill for label, skill in skills(model.fit(PAST)).items()}
    assert skills(renamed) == pytest.approx(expected, abs=close(model))


def test_row_order_does_not_matter_to_a_batch_model(batch):
    shuffled = batch.clone().fit(PAST[np.random.default_rng(2).permutation(len(PAST))])
    assert_allclose(
        shuffled.predict_proba(FUTURE), batch.fit(PAST).predict_proba(FUTURE), atol=1e-7
    )


def test_a_weight_of_two_is_the_game_twice(batch):
    weight = np.where(np.arange(len(PAST)) % 3 == 0, 2, 1)
    twice = batch.clone().fit(PAST[np.arange(len(PAST)).repeat(weight)])
    batch.fit(changed(PAST, weight=weight))
    assert_allclose(batch.predict_proba(FUTURE), twice.predict_proba(FUTURE), atol=1e-7)


def test_the_unit_of_time_does_not_matter(model):
    day = np.timedelta64(1, "D")
    clocks = [
        GAMES.time,
        1.6e9 + 86400 * GAMES.time,
        np.datetime64("2020-01-01") + GAMES.time * day,
    ]
    timed = [changed(GAMES, time=clock) for clock in clocks]
    days, *others = (model.fit(games[: len(PAST)]).predict(games[len(PAST) :]) for games in timed)
    assert_allclose(others, [days, days], atol=close(model))


def test_games_without_results_or_weight_are_not_fitted(model):
    unplayed = changed(FUTURE, result=None, margin=None, score_a=None, score_b=None)
    padded = model.clone().fit(fb.concat([PAST, changed(FUTURE, weight=0), unplayed]))
    assert skills(padded) == pytest.approx(skills(model.fit(PAST)), abs=close(model))


def test_an_update_is_one_fit_even_within_one_time(compiled):
    split = int(np.flatnonzero(np.diff(GAMES.time) == 0)[200]) + 1
    updated = compiled.clone().fit(GAMES[:split]).update(GAMES[split:])
    assert skills(updated) == pytest.approx(skills(compiled.fit(GAMES)), abs=1e-9)
    assert_allclose(updated.predict_proba(FUTURE), compiled.predict_proba(FUTURE), atol=1e-9)


def test_the_past_table_and_the_history_agree_with_fits(compiled):
    past = compiled.clone().fit(PAST).ratings()
    assert_allclose(compiled.fit(GAMES).ratings(at=29)["rating"], past["rating"])
    history = compiled.history()
    assert history["time"].is_sorted()
    latest = history.group_by("competitor").last().sort("competitor")
    assert_allclose(latest["rating"], compiled.ratings().sort("competitor")["rating"])


def test_a_stranger_gets_the_prior_and_is_counted(model):
    before = skills(model.fit(PAST))
    fixtures = changed(FUTURE[:2], a=[0, 98], b=[99, 99], home=0, covariates={"rest": 0})
    with pytest.warns(fb.FormbookWarning, match="2 competitor.* 98, 99"):
        expected = model.predict(fixtures)
    assert 0.05 < expected[0] < 0.95
    assert expected[1] == pytest.approx(0.5)
    assert model.unseen(fixtures).all()
    assert skills(model) == before


def test_one_game_gives_a_sound_answer(model):
    game = fb.Games(["A"], ["B"], score_a=[2], score_b=[0], home=0)
    assert 0.5 <= model.fit(game).predict(game)[0] < 1
    assert np.isfinite(model.skill_).all()
    assert skills(model)["A"] > skills(model)["B"]


def test_a_failed_fit_changes_nothing(model):
    with pytest.raises(fb.NotFittedError):
        model.predict(FUTURE)
    before = skills(model.fit(PAST))
    for nothing in (PAST[:0], changed(PAST, weight=0)):
        with pytest.raises(fb.InputError, match="nothing to fit"):
            model.fit(nothing)
    assert skills(model) == before


def test_it_follows_scikit_learns_habits(model):
    from sklearn.base import clone

    assert model.fit(PAST) is model
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(FUTURE), model.predict(FUTURE))
    assert not hasattr(clone(model), "skill_")
    assert_array_equal(clone(model).fit(PAST).skill_, model.skill_)
    with pytest.raises(fb.InputError, match="'k_factor'"):
        model.set_params(k_factor=1)


@pytest.mark.parametrize("instruction_set", _core.instruction_sets())
@pytest.mark.parametrize("walk", [False, True])
def test_lanes_agree_with_double_precision(compiled, walk, instruction_set, monkeypatch):
    folds, grid = fb.rolling_folds(GAMES, 2, 4, walk=walk), some_settings(compiled, 19)
    expected = [fb.evaluate(compiled.clone(**row), folds, "log_loss_3way").score for row in grid]
    monkeypatch.setenv("FORMBOOK_ISA", instruction_set)
    assert_allclose(
        fb.sweep(compiled, grid, folds, "log_loss_3way")["score"], expected, atol=1e-5, rtol=0
    )
    alone = fb.evaluate(compiled.clone(**grid[0]), folds, "log_loss_3way").score
    assert alone == pytest.approx(expected[0], abs=1e-9)


@pytest.fixture(scope="module")
def large():
    return football(teams=3000, games=220_000, periods=6)


def test_the_bits_are_the_same_at_any_thread_count(compiled, large):
    one, three = (compiled.clone().fit(large, n_threads=n) for n in (1, 3))
    assert_array_equal(one.predict_proba(large[:500]), three.predict_proba(large[:500]))
    folds, grid = fb.rolling_folds(football(40, 3000), 2), some_settings(compiled, 70)
    assert fb.sweep(compiled, grid, folds, n_threads=1).equals(
        fb.sweep(compiled, grid, folds, n_threads=3)
    )


@pytest.mark.skipif(sys.platform != "linux", reason="ru_maxrss is in other units elsewhere")
def test_memory_is_linear_in_a_ring():
    script = """
        import resource, numpy as np, formbook as fb
        from formbook.models.compiled import CompiledModel
        from formbook.catalogue import MODELS
        a, rng = np.arange(100_000), np.random.default_rng(0)
        goals = rng.poisson(1.5, (2, len(a)))
        ring = fb.Games(a, np.roll(a, 1), score_a=goals[0], score_b=goals[1])
        for model in MODELS.values():
            if issubclass(model, CompiledModel):
                assert np.isfinite(model().fit(ring).skill_).all()
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    kilobytes = int(subprocess.run(command, capture_output=True, check=True, timeout=600).stdout)
    assert kilobytes < 3_000_000  # One byte for each pair of competitors would be 10 GB.
