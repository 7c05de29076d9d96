import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import beta

import formbook as fb
from tests.leagues import changed, football, written


def widths(table):
    table = table.sort("competitor")
    return (table["upper"] - table["lower"]).to_numpy()


@pytest.mark.parametrize("covariates", [True, False], ids=["apart", "merged"])
@pytest.mark.parametrize(
    "model", [fb.BradleyTerry(), fb.Massey(half_life=40), fb.Colley()], ids=repr
)
def test_it_agrees_with_the_sandwich(model, covariates):
    games = football(teams=5, games=1500)
    games = games if covariates else changed(games, covariates=None)
    table, sandwich = (
        fb.bootstrap(model, games, 2000),
        model.fit(games).ratings(interval=0.95, errors="sandwich"),
    )
    assert table["rating"].equals(sandwich["rating"])
    assert_allclose(widths(table), widths(sandwich), rtol=0.1)
    assert_allclose(
        (table["lower"] + table["upper"]) / 2, table["rating"], atol=0.1 * widths(table).max()
    )


@pytest.mark.parametrize(
    "model", [fb.BradleyTerry(), fb.Massey(), fb.Ferreira(), fb.Elo(), fb.WholeHistory()], ids=repr
)
def test_a_competitor_with_one_game_is_wide_and_finite(model):
    games = written(", ".join(["A>B", "A>B", "B>A", "A>B", "B>A"] * 10 + ["C>A"]), margin=1)
    games = changed(games, margin=np.where(np.arange(51) % 2, 3, 1))
    table = fb.bootstrap(model, games, 400, anchor="A")
    assert table["rating"].equals(model.fit(games).ratings(anchor="A")["rating"])
    a, b, c = widths(table)
    assert a == 0
    assert 0.5 * b < c < 100 * b
    assert table.filter(competitor="C").select("rank_lower", "rank_upper").row(0) in [
        (1, 2),
        (1, 3),
    ]


def test_a_single_win_is_as_wide_as_the_model_says():
    games = written(", ".join(["A>B", "B>A"] * 25 + ["C>A"]))
    expected = widths(fb.BradleyTerry().fit(games).ratings(interval=0.95))[2]
    assert widths(fb.bootstrap(fb.BradleyTerry(), games))[2] == pytest.approx(expected, rel=0.35)


@pytest.mark.parametrize(("wins", "losses"), [(1, 1), (1, 2), (3, 8), (70, 30), (600_000, 400_000)])
@pytest.mark.parametrize("interval", [0.5, 0.98])
def test_a_share_of_wins_has_its_beta_distribution(wins, losses, interval):
    games = fb.Games(
        np.zeros(wins + losses, int), np.ones(wins + losses, int), np.arange(wins + losses) < wins
    )
    table = fb.bootstrap(fb.BradleyTerry(ridge=0), games, 20_000, interval=interval, anchor=1)
    ends = table.filter(competitor=0).select("lower", "upper").row(0)
    tail = (1 - interval) / 2
    error = np.sqrt(tail * (1 - tail) / 20_000)
    assert_allclose(beta.cdf(expit(ends), wins, losses), [tail, 1 - tail], atol=4 * error, rtol=0)


def test_rank_ends_hold_for_more_ratings_than_fit_in_cache():
    a = np.arange(600)
    games = fb.Games(a.repeat(3), np.full(1800, 600), margin=a.repeat(3) + 1.0)
    table = fb.bootstrap(fb.Massey(), games, 300, anchor=600)
    assert table["rank_lower"].to_list() == table["rank_upper"].to_list() == list(range(1, 602))
    assert_allclose(table["lower"], np.arange(601)[::-1], atol=0.1)


def test_intervals_cover_the_truth():
    rng, schedule, covered = np.random.default_rng(0), football(teams=25, games=1500), []
    for seed in range(50):
        truth = rng.normal(0, 0.6, 25)
        truth -= truth.mean()
        won = rng.random(len(schedule)) < expit(truth[schedule.a] - truth[schedule.b])
        table = fb.bootstrap(
            fb.BradleyTerry(), fb.Games(schedule.a, schedule.b, won), 400, seed
        ).sort("competitor")
        covered.append((table["lower"].to_numpy() < truth) & (truth < table["upper"].to_numpy()))
    assert 0.93 < np.mean(covered) < 0.97


@pytest.mark.parametrize("model", [fb.Massey(), fb.Poisson()], ids=repr)
def test_copies_within_a_cluster_add_no_confidence(model):
    games = changed(football(teams=5, games=200), covariates=None)
    prompt = np.arange(len(games)).repeat(9)
    copied = changed(games[prompt], extra={"prompt": prompt})
    alone = widths(fb.bootstrap(model, games, 300))
    assert_allclose(widths(fb.bootstrap(model, copied, 300, cluster="prompt")), alone, rtol=0.3)
    assert_allclose(widths(fb.bootstrap(model, copied, 300)), alone / 3, rtol=0.3)


@pytest.mark.parametrize("model", [fb.BradleyTerry(), fb.Elo()], ids=repr)
def test_the_seed_decides_and_the_threads_do_not(model):
    games = football(games=2000)
    one = fb.bootstrap(model, games, 100, seed=5, n_threads=1)
    assert one.equals(fb.bootstrap(model, games, 100, seed=5, n_threads=3))
    assert not one.equals(fb.bootstrap(model, games, 100, seed=6))


def test_ranks_count_only_those_listed():
    games = fb.concat(
        [changed(football(), covariates=None, time=None, season=None), written("New>0")]
    )
    table = fb.bootstrap(fb.BradleyTerry(), games, 200, min_games=2, elo=True)
    assert table["rank"].to_list() == list(range(1, 13))
    assert (table["rank_lower"].min(), table["rank_upper"].max()) == (1, 12)
    assert 1300 < table["rating"].mean() < 1600


def test_a_frames_cluster_column_is_read_and_blanks_stand_alone():
    import polars as pl

    games = football()
    frame = pl.DataFrame(
        {"a": games.a, "b": games.b, "result": games.result, "prompt": [None] * 398 + ["x"] * 2}
    )
    by_prompt = fb.bootstrap(fb.BradleyTerry(), frame, cluster="prompt")
    assert_allclose(widths(by_prompt), widths(fb.bootstrap(fb.BradleyTerry(), frame)), rtol=0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 1}, "at least 2"),
        ({"cluster": "prompt"}, "unknown cluster"),
        ({"cluster": [7] * 400}, "two clusters"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(fb.InputError, match=message):
        fb.bootstrap(fb.BradleyTerry(), football(), **options)
