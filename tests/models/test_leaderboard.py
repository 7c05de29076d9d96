"""Standard errors, coefficients, anchors and scales."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import formbook as fb
from formbook.models import covariance
from tests.leagues import changed, football, written
from tests.reference import batch as twin

pytestmark = pytest.mark.filterwarnings("ignore:the competitors form")


def baseball():
    """The American League East in 1987, from Agresti. A row is the home team: wins, losses."""
    teams = ["Mil", "Det", "Tor", "NY", "Bos", "Cle", "Bal"]
    records = [
        "00 43 42 43 61 42 60",
        "33 00 42 43 60 61 43",
        "25 43 00 24 43 42 60",
        "33 51 25 00 43 42 61",
        "51 25 33 42 00 52 60",
        "25 33 34 43 42 00 24",
        "25 15 16 24 16 34 00",
    ]
    rows = [
        (host, guest, result)
        for host, record in zip(teams, records, strict=True)
        for guest, (wins, losses) in zip(teams, record.split(), strict=True)
        for result in [1] * int(wins) + [0] * int(losses)
    ]
    return fb.Games(*zip(*rows, strict=True), home=1)


def test_the_published_baseball_estimates():
    model = fb.BradleyTerry(ridge=0).fit(baseball())
    table = model.ratings(interval=0.95, anchor="Bal")
    assert table["competitor"].to_list() == ["Mil", "Det", "Tor", "NY", "Bos", "Cle", "Bal"]
    assert_allclose(table["rating"], [1.6196, 1.4754, 1.3271, 1.2813, 1.1438, 0.7047, 0], atol=6e-5)
    assert_allclose(
        table["std_error"], [0.3474, 0.3446, 0.3403, 0.3404, 0.3378, 0.3350, 0], atol=6e-5
    )
    assert_allclose(table["upper"] - table["rating"], 1.959964 * table["std_error"], atol=1e-6)
    assert model.coefficients().row(0)[:3] == pytest.approx(
        ("home_advantage", 0.3023, 0.1309), abs=6e-5
    )
    gap = model.difference("Cle", "Bal")
    assert (gap.estimate, gap.std_error, gap.chance_better) == pytest.approx(
        (0.7047, 0.3350, 0.9823), abs=1e-4
    )


@pytest.mark.parametrize("errors", ["model", "sandwich"])
def test_massey_gives_the_textbook_errors(errors):
    games = football()
    rows = twin.design(games)[0].toarray()
    bread = np.linalg.pinv(rows.T @ rows)
    residual = games.margin - rows @ bread @ rows.T @ games.margin
    variance = residual**2 if errors == "sandwich" else residual @ residual / (len(games) - 13)
    expected = np.sqrt((bread @ (rows.T * variance) @ rows @ bread).diagonal())
    model = fb.Massey().fit(games)
    table = model.ratings(interval=0.9, errors=errors).sort("competitor")
    assert_allclose(
        [*table["std_error"], *model.coefficients(errors=errors)["std_error"]], expected, rtol=1e-6
    )


@pytest.mark.parametrize("errors", ["model", "sandwich"])
@pytest.mark.parametrize("model", [fb.BradleyTerry(), fb.Massey()], ids=repr)
def test_intervals_cover_the_truth(model, errors):
    rng, schedule, covered = np.random.default_rng(0), football(teams=30, games=1500), []
    for _ in range(60):
        truth = rng.normal(0, 0.6, 30)
        truth -= truth.mean()
        lead = truth[schedule.a] - truth[schedule.b] + 0.3 * schedule.home
        result, margin = rng.random(len(lead)) < expit(lead), rng.normal(lead, 2)
        games = fb.Games(schedule.a, schedule.b, result, margin=margin, home=schedule.home)
        table = model.fit(games).ratings(interval=0.95, errors=errors).sort("competitor")
        covered.append((table["lower"].to_numpy() < truth) & (truth < table["upper"].to_numpy()))
    assert 0.93 < np.mean(covered) < 0.97


@pytest.mark.parametrize("errors", ["model", "sandwich"])
@pytest.mark.parametrize(("mismatch", "typical", "worst"), [(0.2, 0.03, 0.2), (0.005, 0.07, 0.3)])
def test_the_approximation_for_many_competitors(errors, mismatch, typical, worst, monkeypatch):
    league = fb.simulate_league(600, 9000, mismatch=mismatch)

    def std_errors():
        return (
            fb.BradleyTerry()
            .fit(league)
            .ratings(interval=0.95, errors=errors)["std_error"]
            .to_numpy()
        )

    exact = std_errors()
    monkeypatch.setattr(covariance, "MOST_EXACT", 100)
    error = np.abs(std_errors() / exact - 1)
    assert 0 < error.mean() < typical
    assert error.max() < worst


def test_the_approximation_sees_a_small_clique_that_rarely_plays_outside(monkeypatch):
    league, within = fb.simulate_league(1500, 30_000), np.arange(20_000)
    games = fb.Games(
        np.hstack([league.a, 2000 + within % 3, 2000]),
        np.hstack([league.b, 2000 + (within + 1) % 3, league.a[0]]),
        np.hstack([league.result, within % 2, 0.5]),
    )
    exact = fb.BradleyTerry(ridge=1).fit(games).ratings(interval=0.95)["std_error"]
    monkeypatch.setattr(covariance, "MOST_EXACT", 100)
    drawn = fb.BradleyTerry(ridge=1).fit(games).ratings(interval=0.95)["std_error"]
    assert_allclose(drawn, exact, rtol=0.2)


@pytest.mark.parametrize("link", [1, 0.01])
def test_the_approximation_without_a_ridge_across_a_weak_link(link, monkeypatch):
    one, other = (fb.simulate_league(100, 2000, seed=seed, inequality=0.3) for seed in (0, 1))
    games = fb.Games(
        np.hstack([one.a, other.a + 100, 0]),
        np.hstack([one.b, other.b + 100, 100]),
        margin=np.hstack([one.margin, other.margin, 1]),
        weight=np.append(np.ones(4000), link),
    )

    def std_errors(threads):
        monkeypatch.setenv("OMP_NUM_THREADS", str(threads))
        return fb.Massey().fit(games).ratings(interval=0.95, anchor=0)["std_error"].to_numpy()

    exact = std_errors(1)
    monkeypatch.setattr(covariance, "MOST_EXACT", 100)
    assert_allclose(std_errors(1), exact, rtol=0.25)
    assert (std_errors(1) == std_errors(3)).all()


@pytest.mark.parametrize("errors", ["model", "sandwich"])
def test_an_unbeaten_newcomer_is_wide_and_barely_moves_the_rest(errors):
    league = baseball()
    before = fb.BradleyTerry().fit(league).ratings(anchor="Bal")
    model = fb.BradleyTerry().fit(fb.concat([league, written("New>Bal, New>Cle, New>Bos")]))
    table = model.ratings(interval=0.95, errors=errors)
    assert table["competitor"][0] == "New"
    assert 4 * table["std_error"][1:].max() < table["std_error"][0] < 3
    assert_allclose(model.ratings(anchor="Bal")["rating"][1:], before["rating"], atol=0.03)


def test_a_gap_between_groups_is_unknown_without_a_ridge():
    model = fb.Massey().fit(written("A>B, A>B, B>A, C>D, D>C", margin=[1, 2, 3, 4, 5]))
    assert model.difference("A", "C").std_error == np.inf
    assert model.difference("A", "C").chance_better == 0.5
    assert 0 < model.difference("A", "B").std_error < 5


def test_faded_competitors_do_not_widen_the_rest():
    games = changed(football(), covariates=None)
    retired = fb.Games([50], [0], margin=[3], time=-5000, season=0)
    errors = [
        fb.Massey(half_life=30).fit(g).ratings(interval=0.95).sort("competitor")["std_error"][:12]
        for g in (games, fb.concat([games, retired]))
    ]
    assert_allclose(*errors, rtol=0.01)


@pytest.mark.parametrize("model", [fb.BradleyTerry(), fb.Glicko2(), fb.WholeHistory()], ids=repr)
def test_an_anchor_shifts_the_table_and_nothing_else(model):
    model.fit(fb.concat([baseball(), written("New>Bal, Mil>New")]))
    plain, pinned = (
        model.ratings(elo=True),
        model.ratings(elo=True, anchor=("New", 1000), interval=0.95),
    )
    assert pinned.filter(competitor="New").select("rating", "lower", "upper").row(0) == (1000,) * 3
    assert_allclose(np.diff(pinned["rating"]), np.diff(plain["rating"]))
    assert_allclose(plain["rating"], 1500 + np.sort(model.skill_)[::-1] * 400 / np.log(10))
    assert model.ratings(anchor={"New": 5}).equals(model.ratings(anchor=("New", 5)))
    assert model.ratings(min_games=3).equals(model.ratings().filter(plain["competitor"] != "New"))


def test_an_anchor_is_found_by_id_or_by_name():
    names = {1: "Ajax", 2: "Rovers", 3: "Rovers"}
    model = fb.BradleyTerry().fit(fb.Games([1, 2], [2, 3], 1, names=names))
    assert model.ratings(anchor="Ajax").equals(model.ratings(anchor=1))
    with pytest.raises(fb.InputError, match="give an id: 2, 3"):
        model.ratings(anchor="Rovers")


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (fb.BradleyTerry(), {"interval": 95}, "between 0 and 1"),
        (fb.BradleyTerry(), {"errors": "sandwich"}, "needs interval"),
        (fb.BradleyTerry(), {"interval": 0.9, "errors": "robust"}, "choose from model, sandwich"),
        (fb.BradleyTerry(), {"anchor": "nobody"}, "not one of the competitors"),
        (fb.BradleyTerry(), {"anchor": (0, "high")}, "anchor must be"),
        (fb.BradleyTerry(), {"at": "2020-01-01"}, "must be a number"),
        (fb.BradleyTerry(), {"at": -1}, "the first game is at 0"),
        (fb.Massey(), {"elo": True}, "for log-odds"),
        (fb.Elo(), {"interval": 0.9}, "use bootstrap"),
    ],
)
def test_an_option_works_or_is_refused(model, options, message):
    with pytest.raises(fb.InputError, match=message):
        model.fit(football()).ratings(**options)
