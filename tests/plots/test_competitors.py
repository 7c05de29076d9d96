import io
import sys

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest

import formbook as fb
from formbook import plots
from formbook.plots.canvas import shortened

AWKWARD = ["$\\frac$", "_reserves", "Спартак", "Very long " * 20 + "B"]


def texts(artists):
    return [artist.get_text() for artist in artists]


def bars(ax):
    return np.array(ax.collections[0].get_segments())[:, :, 0]


def test_ratings_are_the_best_with_their_intervals(games):
    model = fb.BradleyTerry().fit(games)
    best, ax = model.ratings(interval=0.95)[:5], plots.ratings(model, top=5)
    assert texts(ax.get_yticklabels()) == best["competitor"].cast(str).to_list()
    assert ax.yaxis_inverted()
    np.testing.assert_array_equal(ax.lines[0].get_xdata(), best["rating"])
    np.testing.assert_array_equal(bars(ax), best["lower", "upper"])


def test_a_model_without_intervals_gets_dots(games):
    assert not plots.ratings(fb.Elo().fit(games)).collections


@pytest.mark.parametrize("convert", ["clone", "to_pandas", "to_arrow"])
def test_tables_of_any_library_are_drawn_on_the_given_axes(games, convert):
    model, (_, (left, right)) = fb.Kalman().fit(games), plt.subplots(1, 2)
    history = model.history()
    assert plots.ratings(getattr(model.ratings(), convert)(), 7, ax=left) is left
    assert plots.history(getattr(history, convert)(), ["7", 3], ax=right) is right
    assert texts(left.get_yticklabels()) == ["7"]
    assert texts(right.get_legend().get_texts()) == ["7", "3"]
    expected = history.filter(competitor=3)["time", "rating"]
    np.testing.assert_array_equal(right.lines[1].get_xydata(), expected)
    assert len(plt.get_fignums()) == 1


def test_a_history_shows_those_who_end_highest_in_any_row_order(games):
    model = fb.Glicko2().fit(games)
    ax = plots.history(model.history().sample(fraction=1, shuffle=True, seed=0), top=3)
    assert texts(ax.get_legend().get_texts()) == list(map(str, model.ratings()["competitor"][:3]))
    assert len(ax.collections) == 3
    assert not plots.history(model, bands=False).collections


def test_a_network_draws_each_competitors_latest_games():
    games = fb.Games(list("AAABA"), list("BBCCD"), result=[1, 1, 1, 1, 1], time=[5, 4, 1, 3, 9])
    model = fb.BradleyTerry().fit(games)

    def edges(latest):
        lines, dots = plots.network(model, list("ABC"), latest=latest).collections
        assert (np.diff(dots.get_sizes()) < 0).all()
        name = dict(zip(map(tuple, dots.get_offsets().tolist()), "ABC", strict=True))
        pairs = ["".join(name[tuple(end)] for end in line) for line in lines.get_segments()]
        return dict(zip(pairs, np.divide(lines.get_linewidths(), 0.8), strict=True))

    assert edges(1) == {"AB": 1, "BC": 1}
    assert edges(5) == {"AB": 2, "AC": 1, "BC": 1}
    assert plots.network(model, ["B", "D"]).collections[0].get_segments() == []


@pytest.mark.parametrize("plot", [plots.ratings, plots.history, plots.network])
def test_names_stay_text_and_inside_the_figure(plot):
    games = fb.Games(AWKWARD, np.roll(AWKWARD, 1), result=[1, 0, 1, 0.5], time=[1, 2, 3, 4])
    figure, svg = plot(fb.Kalman().fit(games)).figure, io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg")
    assert all(f">{name}</text>" in svg.getvalue() for name in AWKWARD[:3])
    figure.draw_without_rendering()
    assert all(
        figure.bbox_inches.padded(0.01).contains(*c) for c in figure.get_tightbbox().corners()
    )


def test_long_names_keep_their_ends_and_wide_characters_count_twice():
    assert shortened("Borussia Mönchengladbach II", 13) == "Borussia…h II"
    assert shortened("北京国安足球俱乐部二队", 13) == "北京国安…二队"
    assert shortened("two\nlines") == "two\\nlines"


def test_namesakes_are_told_apart():
    games = fb.Games([1, 2], [2, 3], result=[1, 1], time=[1, 2], names={1: "Li", 2: "Li", 3: "Wu"})
    model = fb.BradleyTerry().fit(games)
    assert texts(plots.ratings(model).get_yticklabels()) == ["Li (1)", "Li (2)", "Wu"]
    assert texts(plots.history(model).get_legend().get_texts()) == ["Li (1)", "Li (2)", "Wu"]
    with pytest.raises(fb.InputError, match="several competitors are named 'Li'"):
        plots.history(model, "Li")


def test_thousands_of_competitors_give_a_few_marks():
    model = fb.Kalman().fit(fb.simulate_league(7000, 30_000))
    assert len(plots.ratings(model).get_yticklabels()) == 20
    assert len(plots.history(model).lines) == 6
    assert len(plots.network(model).texts) == 24


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda model: plots.ratings([1, 2]), "expected a table"),
        (lambda model: plots.ratings(model.ratings()[:0]), "no rows"),
        (lambda model: plots.ratings(model, top=0), "top must be"),
        (lambda model: plots.ratings(model, []), "competitors is empty"),
        (lambda model: plots.history(model.ratings()), "lacks 'time'"),
        (lambda model: plots.network(model, "nobody"), "'nobody' is not one of"),
        (lambda model: plots.network(model.clone()), "has not been fitted"),
    ],
)
def test_bad_input_is_refused_before_a_figure_opens(games, draw, message):
    with pytest.raises(fb.InputError, match=message):
        draw(fb.Elo().fit(games))
    assert not plt.get_fignums()


def test_a_missing_matplotlib_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match=r"formbook\[plot\]"):
        plots.ratings(pl.DataFrame({"competitor": ["A"], "rating": [1.0]}))
