import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

import formbook as fb
from tests.leagues import RECENCY, changed, football, leagues, skills, written
from tests.reference import batch as twin

pytestmark = pytest.mark.filterwarnings("ignore:the competitors form")

SETTINGS = {"ridge": st.floats(0.02, 10), "activity": st.floats(-0.5, 1)} | RECENCY


def unknowns(model):
    return [
        *model.skill_[np.argsort(model.competitors_)],
        model.home_advantage_,
        *model.coefficients_.values(),
    ]


@given(leagues(), st.fixed_dictionaries(SETTINGS))
def test_it_matches_its_twin(games, settings):
    model = fb.BradleyTerry(**settings).fit(games)
    assert_allclose(unknowns(model), twin.bradley_terry(games, **settings), atol=1e-7)


@given(leagues(), st.floats(0.01, 2), st.floats(40, 400))
def test_the_pull_matches_its_twin(games, pull, half_life):
    model = fb.BradleyTerry(pull=pull, half_life=half_life).fit(games)
    assert_allclose(
        unknowns(model), twin.bradley_terry(games, pull=pull, half_life=half_life), atol=1e-7
    )


@pytest.mark.parametrize(("teams", "size"), [(400, 210_000), (30, 300_000)], ids=["tiles", "cells"])
@pytest.mark.parametrize("covariates", [None, {"rest": 0.5}], ids=["merged", "apart"])
def test_large_fits_match_the_twin(teams, size, covariates):
    games = football(teams, size)
    games = changed(games, covariates=covariates and dict(games.covariates))
    settings = {"half_life": 20, "pull": 0.3, "activity": 0.2}
    model = fb.BradleyTerry(**settings).fit(games, n_threads=2)
    assert_allclose(unknowns(model), twin.bradley_terry(games, **settings), atol=1e-5)


def test_weakly_joined_clusters_are_solved_to_the_tolerance():
    league = fb.simulate_league(60, 12_000, home_advantage=0, seed=4)
    cluster = np.arange(len(league)) % 10
    a, b = league.a + 60 * cluster, league.b + 60 * cluster
    b[:9] += 60
    games = fb.Games(a, b, league.result)
    assert_allclose(
        unknowns(fb.BradleyTerry(ridge=0.01).fit(games)), twin.bradley_terry(games, 0.01), atol=1e-5
    )


def test_the_forecast_is_the_sigmoid():
    games = football()
    model = fb.BradleyTerry(scale=0.8).fit(games)
    rest = model.coefficients_["rest"] * games.covariates["rest"]
    lead = 0.8 * (model.skill_[games.a] - model.skill_[games.b])
    assert_allclose(model.predict(games), expit(lead + model.home_advantage_ * games.home + rest))


def test_draws_follow_davidsons_rule_and_their_share():
    games = football(games=2000)
    model = fb.BradleyTerry().fit(games)
    win, draw, loss = model.predict_proba(games).T
    assert_allclose(draw, model.draw_ * np.sqrt(win * loss))
    assert draw.mean() == pytest.approx((games.result == 0.5).mean(), rel=1e-3)
    assert not model.fit(games[games.result != 0.5]).predict_proba(games)[:, 1].any()


def test_the_unbeaten_are_finite_by_default_and_named_without_a_ridge():
    games = written("A>B, B>C, C>B")
    assert 1 < skills(fb.BradleyTerry().fit(games))["A"] < 3
    with pytest.raises(fb.InputError, match="'A' never dropped a point"):
        fb.BradleyTerry(ridge=0).fit(games)
    with pytest.raises(fb.InputError, match="'A' never dropped a point"):
        fb.evaluate(fb.BradleyTerry(ridge=0), fb.Fold(games, games))


@given(leagues(covariates=False), st.none() | st.floats(4, 50))
def test_no_ridge_fails_exactly_where_there_is_no_solution(games, half_life):
    games, (a, b, size) = changed(games, home=None, time=games.clock % 30), twin.numbered(games)
    taker, giver = (
        np.append(a[games.result > 0], b[games.result < 1]),
        np.append(b[games.result > 0], a[games.result < 1]),
    )
    took = coo_array((np.ones(len(taker)), (taker, giver)), (size, size))
    model = fb.BradleyTerry(ridge=0, half_life=half_life)
    if connected_components(took, connection="strong")[0] > connected_components(took)[0]:
        with pytest.raises(fb.InputError, match="never dropped a point"):
            model.fit(games)
    else:
        surprise = (
            games.weight
            * twin.fading(games, half_life)
            * (games.result - model.fit(games).predict(games))
        )
        assert_allclose(np.bincount(a, surprise, size), np.bincount(b, surprise, size), atol=1e-7)


@pytest.mark.parametrize("model", [fb.BradleyTerry(), fb.Massey()], ids=repr)
def test_a_separate_pair_changes_nothing_else(model):
    alone = skills(model.fit(written("A>B, B>C", margin=3)))
    assert alone["B"] == pytest.approx(0, abs=1e-9)
    assert alone["A"] == pytest.approx(-alone["C"])
    joined = skills(model.fit(written("A>B, B>C, X>Y", margin=3)))
    assert joined["A"] - joined["B"] == pytest.approx(alone["A"] - alone["B"])


@pytest.mark.filterwarnings("error")
def test_groups_are_labelled_with_one_warning():
    with pytest.warns(fb.FormbookWarning, match="2 groups that never met") as warned:
        table = fb.BradleyTerry().fit(written("A>B, A>B, B>A, C>D, D>C")).ratings()
    group = dict(zip(table["competitor"], table["group"], strict=True))
    assert len(warned) == 1
    assert group["A"] == group["B"] != group["C"] == group["D"]


def test_draws_give_equal_ratings_and_count_once():
    table = fb.BradleyTerry().fit(written("A=B, B=C")).ratings().sort("competitor")
    assert table["rating"].to_list() == [0, 0, 0]
    assert table["games"].to_list() == [1, 2, 1]


def test_the_home_term_is_finite_and_zero_on_neutral_ground():
    assert 1 < fb.BradleyTerry().fit(written("A>B, B>A", home=1)).home_advantage_ < 6
    assert fb.BradleyTerry().fit(written("A>B, B>A", home=0)).home_advantage_ == 0
    assert fb.BradleyTerry(home_advantage=0.4).fit(football()).home_advantage_ == 0.4


def test_the_pull_survives_weights_that_underflow():
    games = written("A>B @0, B>C @0, C>D @5000, D>E @5000")
    fitted = skills(fb.BradleyTerry(half_life=1, pull=100).fit(games))
    assert fitted["A"] == pytest.approx(fitted["B"], abs=0.01)
    assert fitted["C"] > fitted["E"]


def test_covariates_do_not_depend_on_their_unit():
    games = football()
    scaled = changed(games, covariates={"rest": 1e6 * games.covariates["rest"], "none": 0})
    expected = {"rest": fb.BradleyTerry().fit(games).coefficients_["rest"] / 1e6, "none": 0}
    assert fb.BradleyTerry().fit(scaled).coefficients_ == pytest.approx(expected, rel=1e-7, abs=0)
    with pytest.raises(fb.InputError, match="lack the covariate 'none'"):
        fb.BradleyTerry().fit(scaled).predict(games)


def test_it_agrees_with_evalica_on_crowd_votes(data):
    import polars as pl

    golden = pl.read_csv(data / "arena/llmfao-golden.csv").filter(algorithm="bradley_terry")
    fitted = skills(fb.BradleyTerry(ridge=0).fit(fb.read(data / "arena/crowd-comparisons.csv")))
    gaps = np.log(golden["score"].to_numpy()) - [fitted[name] for name in golden["item"]]
    assert len(gaps) == 59
    assert np.ptp(gaps) < 1e-4
