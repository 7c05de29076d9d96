import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import formbook as fb
from tests.ensemble.changes import reversed_from

MEMBERS = [fb.Elo(), fb.Massey(ridge=1)]


@pytest.fixture(scope="module")
def large():
    return fb.simulate_league(40, 6000, mismatch=1, seed=3)


@pytest.mark.parametrize("weights", [None, (3, 1), np.array([0.0, 2.0])])
def test_a_mean_or_a_ratio(league, weights):
    blend = fb.Blend(MEMBERS, weights)
    each = [member.clone().fit(league).predict_proba(league) for member in MEMBERS]
    assert_allclose(blend.fit(league).predict_proba(league), np.average(each, 0, weights))
    walks = [fb.walk_forward(member, league) for member in MEMBERS]
    assert_allclose(fb.walk_forward(blend, league), np.average(walks, 0, weights))


def test_margins_come_from_the_members_that_have_them(league):
    expected = fb.Massey(ridge=1).fit(league).predict_margin(league)
    assert_allclose(fb.Blend(MEMBERS, (1, 0)).fit(league).predict_margin(league), expected)
    with pytest.raises(fb.InputError, match="does not forecast margins"):
        fb.Blend("elo").fit(league).predict_margin(league)


def test_learned_weights_shun_an_erratic_member(large):
    blend = fb.Blend([fb.Elo(k=300), fb.Massey(ridge=1)], "learn").fit(large)
    assert blend.weights_[1] > 0.7
    assert blend.ratings().equals(fb.Massey(ridge=1).fit(large).ratings())


@pytest.mark.filterwarnings("ignore:the competitors form")
def test_weights_come_from_games_that_the_members_had_not_seen():
    games = fb.simulate_league(600, 3000, seed=0)
    members = [fb.BradleyTerry(ridge=0.001), fb.BradleyTerry(ridge=2)]
    assert fb.Blend(members, "learn").fit(games).weights_[1] > 0.8


def test_calibration_undoes_overconfidence(large):
    blend = fb.Blend([fb.Massey(ridge=1, scale=2)], "learn").fit(large)
    assert blend.scale_ == pytest.approx(0.5, abs=0.08)


def test_calibration_mends_draws_for_a_three_way_metric(large):
    blend = fb.Blend([fb.Massey(ridge=1, draw=0.4)], "learn", metric="log_loss_3way").fit(large)
    drawn = (large.result == 0.5).mean()
    assert blend.predict_proba(large)[:, 1].mean() == pytest.approx(drawn, abs=0.015)


def test_the_report(large):
    report = fb.Blend(MEMBERS, metric="brier").fit(large).report()
    assert report.members == ["Elo()", "Massey(ridge=1)"]
    correlation = report.correlation[0, 1]
    assert 0.9 < correlation < 1
    assert report.expected_gain == pytest.approx((1 - correlation) / 2)
    assert report.seen_gain == pytest.approx(1 - report.score / report.scores.mean())
    assert report.seen_gain == pytest.approx(report.expected_gain, rel=0.05)
    assert f"errors correlate {correlation:.3f}" in str(report)


def test_a_report_needs_enough_games(league):
    with pytest.raises(fb.InputError, match="at least 150 games"):
        fb.Blend().fit(league[:100]).report()


def test_the_horizon_sets_the_backtest(large):
    report = fb.Blend(MEMBERS, horizon=16).fit(large).report()
    assert report.how == "in 2 spans of time"
    assert report.games == 2 * 16 * 60


@pytest.mark.parametrize("start", [None, 25])
def test_a_walk_has_no_hindsight(league, start):
    blend = fb.Blend(MEMBERS, "learn")
    chances = fb.walk_forward(blend, league, start)
    other = fb.walk_forward(blend, reversed_from(league, 40), start)
    assert_array_equal(other[:400], chances[:400])


def test_an_update_keeps_the_weights(league):
    blend = fb.Blend(MEMBERS, "learn").fit(league[:400])
    weights = blend.weights_
    blend.update(league[400:])
    assert_array_equal(blend.weights_, weights)
    assert_array_equal(blend.members_[0].skill_, fb.Elo().fit(league).skill_)


def test_it_is_an_ordinary_model(league, tmp_path):
    blend = clone(fb.Blend([fb.Blend(MEMBERS), fb.Ferreira()], "learn")).fit(league)
    assert not hasattr(MEMBERS[0], "learned")
    fb.save(blend, tmp_path / "blend.fbk")
    for copy in (fb.load(tmp_path / "blend.fbk"), pickle.loads(pickle.dumps(blend))):
        assert repr(copy) == repr(blend)
        assert str(copy.report()) == str(blend.report())
        assert_array_equal(copy.predict_proba(league), blend.predict_proba(league))


def test_settings_can_be_text():
    assert repr(fb.Blend("elo, massey", "3,1")) == (
        "Blend(models=(Elo(), Massey()), weights=(3.0, 1.0))"
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weights": (1, -1)}, "no part below 0"),
        ({"weights": (0, 0)}, "weights must be"),
        ({"weights": "best"}, "weights must be"),
        ({"weights": (1, 2, 3)}, "3 weights for 2 models"),
        ({"metric": "auc"}, "unknown metric"),
        ({"metric": "margin_mae"}, "needs a model that forecasts margins"),
    ],
)
def test_bad_settings(league, settings, message):
    with pytest.raises(fb.InputError, match=message):
        fb.Blend(MEMBERS, **settings).fit(league)
