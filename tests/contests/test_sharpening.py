import numpy as np
import pytest

import formbook as fb
from formbook.contests import simulate_sharpening

TOURNAMENT = np.linspace(0.5, 0.97, 63)


def test_the_odds_are_raised_to_the_power():
    sharpened = fb.sharpen([0, 0.25, 0.5, 0.75, 1, np.nan], 2)
    np.testing.assert_allclose(sharpened, [0, 0.1, 0.5, 0.9, 1, np.nan])
    np.testing.assert_allclose(fb.sharpen(TOURNAMENT, 1), TOURNAMENT)
    assert fb.sharpen(0.9, 0.5) == pytest.approx(0.75)


def test_rows_of_chances_stay_rows_of_chances():
    sharpened = fb.sharpen([[0.5, 0.25, 0.25], [np.nan] * 3], 2)
    np.testing.assert_allclose(sharpened, [[2 / 3, 1 / 6, 1 / 6], [np.nan] * 3])
    assert fb.sharpen([[0.4, 0.3, 0.3]], 1e6).tolist() == [[1, 0, 0]]


@pytest.mark.parametrize(
    ("forecasts", "power"), [([1.2], 2), ([0.6], 0), ([0.6], np.nan), (["high"], 2), ([[0, 0]], 2)]
)
def test_bad_input(forecasts, power):
    with pytest.raises(fb.InputError):
        fb.sharpen(forecasts, power)


@pytest.mark.parametrize("metric", ["log_loss", "brier"])
def test_sharpening_trades_the_expected_score_for_a_top_place(metric):
    table = simulate_sharpening(TOURNAMENT, [1, 1.5], metric=metric, fields=100)
    plain, bold = table.to_dicts()
    assert bold["expected_score"] > plain["expected_score"]
    assert bold["mean_place"] > plain["mean_place"]
    assert bold["top_chance"] > plain["top_chance"] + 5 * bold["top_chance_error"]


def test_over_many_games_it_only_hurts():
    table = simulate_sharpening(np.tile(TOURNAMENT, 40), [1, 1.5], rivals=9, top=3, fields=20)
    assert table["top_chance"][1] < 0.02 < table["top_chance"][0]


def test_a_plain_entry_is_as_good_as_its_rivals():
    table = simulate_sharpening(TOURNAMENT, [1], rivals=19, top=5, spread=0.01)
    entropy = -TOURNAMENT * np.log(TOURNAMENT) - (1 - TOURNAMENT) * np.log(1 - TOURNAMENT)
    assert table["expected_score"][0] == pytest.approx(entropy.mean(), abs=1e-4)
    assert table["top_chance"][0] == pytest.approx(5 / 20, abs=0.02)
    assert table["mean_place"][0] == pytest.approx(10.5, abs=0.3)
