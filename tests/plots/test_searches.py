import numpy as np
import polars as pl
import pytest

import formbook as fb
from formbook import plots


def bowl(x=1.0, y=1.0, z=0.0):
    return (x - 2) ** 2 + (y - 3) ** 2 + z


def star(ax):
    return ax.lines[-1].get_xydata()[0].tolist()


def test_one_setting_is_a_curve_of_the_best_over_the_others():
    table = fb.sweep(bowl, {"x": [100, 1, 2, 10], "y": [3, 4]})
    ax = plots.landscape(table, "x")
    assert ax.lines[0].get_xydata().tolist() == [[1, 1], [2, 0], [10, 64], [100, 9604]]
    assert (ax.get_xscale(), star(ax)) == ("log", [2, 0])
    assert star(plots.landscape(table, "x", maximize=True)) == [100, 9605]


def test_a_grid_is_a_map_of_the_settings_that_vary():
    ax = plots.landscape(fb.sweep(bowl, {"z": [0], "x": [1, 2, 4], "y": [1, 3]}))
    assert ax.images[0].get_array().tolist() == [[5, 4, 8], [1, 0, 4]]
    assert (ax.get_xlabel(), ax.get_ylabel(), star(ax)) == ("x", "y", [1, 1])


@pytest.mark.parametrize("convert", ["clone", "to_pandas"])
def test_choices_none_and_failures_have_places(convert):
    table = pl.DataFrame(
        {
            "half_life": [10.0, None, 10.0, None],
            "$\\frac$": ["$\\frac$", "$\\frac$", None, None],
            "score": [3.0, 1, np.nan, 2],
            "failure": [None, None, "no", None],
        }
    )
    ax = plots.landscape(getattr(table, convert)())
    ax.figure.draw_without_rendering()
    assert [label.get_text() for label in ax.get_xticklabels()] == ["10", "None"]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["$\\frac$", "None"]
    assert ax.images[0].get_array().tolist() == [[3, 1], [None, 2]]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_tuning_knows_which_way_is_better(sign):
    def height(x=1.0, y=1.0):
        return sign * bowl(x, y)

    best = fb.tune(height, space={"x": (0, 5), "y": (0, 5)}, maximize=sign < 0, budget=60)
    so_far = plots.progress(best).lines[1].get_ydata()
    assert (so_far[0], so_far[-1]) == (sign * 5, best.score)
    assert (sign * np.diff(so_far) <= 0).all()
    ax = plots.landscape(best)
    assert len(ax.collections[0].get_offsets()) == len(best.trials)
    assert star(ax) == [best.params["x"], best.params["y"]]


@pytest.mark.parametrize(
    ("columns", "axes", "message"),
    [
        ({"k": [1, 2], "score": [np.nan, np.nan]}, {}, "no candidate has a score"),
        ({"k": [1, 1], "score": [1, 2]}, {}, "no setting has more than one value"),
        ({"k": [1, 2], "score": [1, 2]}, {"x": "j"}, "unknown setting 'j'; choose from k"),
        ({"k": [1, 2], "score": [1, 2]}, {"y": "k"}, "y needs x"),
        ({"k": [1, 2]}, {}, "lacks 'score'"),
    ],
)
def test_bad_tables_are_refused(columns, axes, message):
    with pytest.raises(fb.InputError, match=message):
        plots.landscape(pl.DataFrame(columns), **axes)
