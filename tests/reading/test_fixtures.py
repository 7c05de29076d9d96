import io
import json

import numpy as np
import pandas as pd
import pytest

import formbook as fb
from formbook.games import Origin
from formbook.sources import as_games

OPTIONS = {"a": "us", "b": "them", "result": "how", "time": "when", "home": "at"}
TRAINING = "when,us,them,how,at,id / 13/01/2024,Ann,Bo,ja,H,1 / 14/01/2024,Bo,Cy,nein,A,2"


def like(games, text):
    """Read fixtures, with the origin as a saved model has it."""
    origin = games.contents.origin
    saved = Origin(origin.library, json.loads(json.dumps(origin.options, allow_nan=False)))
    return as_games(io.StringIO(text.replace(" / ", "\n")), saved)


@pytest.fixture
def training(read):
    coding, aliases = {"ja": 1, "nein": np.float32(0)}, {"Robert": "Bo"}
    return read(TRAINING, **OPTIONS, extra=["id"], coding=coding, aliases=aliases)


def test_columns_date_order_aliases_and_spellings_carry_over(training, rows):
    fixtures = like(training, "when,us,them,at / 01/02/2024,ANN,Robert,A")
    assert rows(fixtures, "a b result home") == [("Ann", "Bo", None, -1)]
    assert fixtures.time[0] == np.datetime64("2024-02-01")


def test_fixtures_may_have_another_layout(training, rows):
    assert rows(like(training, "Away,Home / cy,Bo"), "a b home") == [("Bo", "Cy", 1)]


@pytest.mark.parametrize(("text", "column"), [("us,them / Ann,Bo", "at"), ("p,q / Ann,Bo", "us")])
def test_a_column_that_forecasts_need_is_asked_for(training, text, column):
    with pytest.raises(fb.InputError, match=f"no column '{column}'"):
        like(training, text)


def test_fixtures_by_name_find_the_ids(read, rows):
    training = read("winner_id,winner_name,loser_id,loser_name / 1,Ann,2,Bo")
    assert rows(like(training, "player1,player2 / Bo,Ann"), "a b") == [(2, 1)]


def test_games_read_on_their_own_get_the_training_spellings(read, training):
    model = fb.BradleyTerry().fit(training)
    assert model.predict(read("a,b / ann,CY")) == model.predict(fb.Games(["Ann"], ["Cy"]))


def test_labels_that_were_not_read_keep_their_case():
    model = fb.BradleyTerry().fit(fb.Games(["ann"], ["Ann"], [1]))
    assert model.predict(pd.DataFrame({"a": ["ann"], "b": ["Ann"]})) > 0.5


def test_new_results_are_screened(training):
    log = io.StringIO("team,opponent,result\nann,Bo,W\nBo,ann,L")
    with pytest.warns(fb.FormbookWarning, match="listed twice"):
        assert as_games(log, training.contents.origin, every_row=False).a.tolist() == ["Ann"]


def test_forecasts_line_up_with_every_row(training):
    assert len(like(training, "team,opponent,result / Ann,Bo,W / Bo,Ann,L")) == 2
    with pytest.raises(fb.InputError, match="line 3: a competitor plays itself"):
        like(training, "a,b / Ann,Bo / Bo,Bo")
    with pytest.raises(fb.InputError, match="row 0"):
        as_games(pd.DataFrame({"a": [None, "Ann"], "b": [None, "Bo"]}), training.contents.origin)


def test_joined_games_match_fixtures_to_the_names_of_every_part(read):
    parts = [
        fb.Games(["Al"], ["Ann"], [1]),
        read("winner,loser / Ann,Bo", aliases={"Anne": "Ann"}),
        read("winner,loser / Cy,Bo / Cy,Di", aliases={"Cyril": "Cy", "Al": "Di"}),
    ]
    model = fb.BradleyTerry().fit(fb.concat(parts))
    expected = model.predict(fb.Games(["Cy", "Al"], ["Di", "Ann"]))
    fixtures = {"a": ["Cyril", "al"], "b": ["di", "Anne"]}
    np.testing.assert_array_equal(model.predict(fixtures), expected)


def test_joined_games_match_names_to_the_ids_of_every_part(read):
    header = "winner_id,winner_name,loser_id,loser_name"
    model = fb.Elo().fit(fb.concat([read(f"{header} / 1,P,2,Q"), read(f"{header} / 3,R,2,Q")]))
    assert model.predict({"a": ["R"], "b": ["Q"]}) == model.predict(fb.Games([3], [2]))


@pytest.mark.parametrize("kind", [fb.BradleyTerry, fb.Elo, fb.Kalman, fb.Auto])
def test_an_update_teaches_its_newcomers_spellings(read, kind):
    model = kind().fit(read("winner,loser / Ann,Bo / Bo,Ann"))
    model.update({"winner": ["Cy"], "loser": ["BO"]})
    assert model.predict({"a": ["CY"], "b": ["bo"]}) == model.predict(fb.Games(["Cy"], ["Bo"]))


def test_spellings_that_joined_games_keep_apart_stay_apart(read):
    games = fb.concat([read("winner,loser / Ann,Bo"), read("winner,loser / Bo,ANN")])
    model, fixtures = fb.BradleyTerry().fit(games), {"a": ["Ann", "ANN"], "b": ["bo", "bo"]}
    expected = model.predict(fb.Games(["Ann", "ANN"], ["Bo", "Bo"]))
    np.testing.assert_array_equal(model.predict(fixtures), expected)
