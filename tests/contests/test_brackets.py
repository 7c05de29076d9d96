from collections import Counter
from itertools import product

import numpy as np
import polars as pl
import pytest

import formbook as fb
from formbook.contests import Bracket, before_tournament, read_bracket, read_submission


def every_way_to_play(entry):
    """The chance of winning each game of the five-team draw, by listing all 16 outcomes."""
    won = Counter()
    for upsets in product((False, True), repeat=4):
        chance, winners = 1, []
        for game, upset in enumerate(upsets):
            sides = [(1104, 1105), (1101, *winners[:1]), (1102, 1103), winners[1:3]][game]
            winner, loser = sides[::-1] if upset else sides
            chance *= entry.predict(fb.Games([winner], [loser], season=2024))[0]
            winners.append(winner)
        for column, winner in zip(["last_4", "final", "final", "champion"], winners, strict=True):
            won[column, str(winner)] += chance
    return won


def test_the_chances_are_exact(sample, seeds, slots):
    entry = read_submission(sample).with_forecasts(np.random.default_rng(0).random(40))
    table = read_bracket(seeds, slots).chances(entry)
    assert table.columns == ["seed", "team", "last_4", "final", "champion"]
    assert table["champion"].is_sorted(descending=True)
    expected = every_way_to_play(entry) + Counter(("last_4", str(t)) for t in (1101, 1102, 1103))
    for row, column in product(table.to_dicts(), table.columns[2:]):
        assert row[column] == pytest.approx(expected[column, row["team"]], abs=1e-14)


@pytest.mark.parametrize("model", [fb.Massey(), fb.Glicko2(), fb.Kalman()], ids=repr)
def test_a_model_agrees_with_its_submission(model, sample, seeds, slots, results):
    men, bracket = results.filter(pl.col("WTeamID") < 3000), read_bracket(seeds, slots, 2024)
    entry = read_submission(sample).fill(model, results)
    np.testing.assert_allclose(
        bracket.chances(model.clone().fit(men))["champion"], bracket.chances(entry)["champion"]
    )


def test_teams_are_shown_by_name(save, sample, seeds, slots):
    names = save("teams.csv", "Team_Id,Team_Name\n1101,Abilene Chr\n")
    table = read_bracket(seeds, slots, names=names).chances(read_submission(sample))
    assert table.rows()[:2] == [
        ("W01", "Abilene Chr", "1101", 1, 0.5, 0.25),
        ("W02", "1102", "1102", 1, 0.5, 0.25),
    ]


def test_a_model_that_saw_the_tournament_is_refused(seeds, slots, games):
    with pytest.raises(fb.InputError, match=r"before_tournament\(games, 2024\)"):
        read_bracket(seeds, slots).chances(fb.Elo().fit(games))


def test_a_model_that_missed_the_season_is_reported(seeds, slots, games):
    with pytest.warns(fb.FormbookWarning, match="no games in 2024; their latest are from 2023"):
        read_bracket(seeds, slots).chances(fb.Elo().fit(before_tournament(games, 2023)))


def test_a_typed_draw_of_names_is_on_neutral_ground(save):
    played = {"home": ["Ajax", "PSV", "AZ", "Ajax"], "away": ["PSV", "AZ", "Ajax", "AZ"]}
    model = fb.BradleyTerry().fit(fb.read(played | {"result": [1, 1, 0.5, 1]}))
    seeds = save("seeds.csv", "seed, team\n1, ajax\n2, PSV\n")
    slots = save("slots.csv", "Slot\tStrong seed\tWeak seed\nFinal\t1\t2\n")
    table = read_bracket(seeds, slots).chances(model)
    assert table.columns == ["seed", "team", "champion"]
    assert table["champion"][0] == pytest.approx(model.predict(fb.Games(["Ajax"], ["PSV"]))[0])


@pytest.mark.parametrize(
    ("slots", "message"),
    [
        ({"F": ("1", "2")}, "no slot leads from '3' to the final"),
        ({"S": ("1", "2"), "F": ("S", "4")}, "'4', which is neither a seed nor a slot"),
        ({"S": ("1", "2"), "F": ("S", "1")}, "send '1' to more than one place"),
        ({"S": ("1", "F"), "F": ("S", "2")}, "one final, not to none"),
        ({"S": ("S", "3"), "F": ("1", "2")}, "no slot leads from '3', 'S'"),
        ({"3": ("1", "2")}, "'3' is both a seed and a slot"),
    ],
)
def test_a_broken_draw_is_refused(slots, message):
    with pytest.raises(fb.InputError, match=message):
        Bracket({"1": "A", "2": "B", "3": "C"}, slots)


def test_wrong_files_are_refused(seeds, slots):
    women = pl.read_csv(seeds).with_columns(pl.col("TeamID") + 2000)
    for arguments, message in [
        ((seeds, slots, 2020), "no seeds for 2020"),
        (([seeds, women], slots), "'W01' belongs to both 1101 and 3101"),
        (([seeds, seeds], slots), "line 2, column 'TeamID': '1101' has a seed"),
        ((seeds, [slots, slots]), "line 2, column 'Slot': 'R1W1' is listed twice"),
        ((slots, seeds), "seeds need a column 'Seed'"),
    ]:
        with pytest.raises(fb.InputError, match=message):
            read_bracket(*arguments)


def test_the_2017_bracket(data):
    folder = data / "ncaa_men"
    games = before_tournament(folder / "MRegularSeasonCompactResults.csv", 2017)
    bracket = read_bracket(folder / "MNCAATourneySeeds.csv", folder / "MNCAATourneySlots.csv", 2017)
    table = bracket.chances(fb.Massey(season_weight=0.16).fit(games))
    assert len(table) == 68
    assert table.drop("seed", "team").sum().row(0) == pytest.approx([64, 32, 16, 8, 4, 2, 1])
    assert table["seed"][0].endswith("01")
