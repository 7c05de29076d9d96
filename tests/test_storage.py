import datetime as dt
import io
import json
import os
import pickle
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

import formbook as fb
from formbook import storage
from formbook.catalogue import MODELS
from tests.fixtures.make_saved_models import simulated_games

GAMES = simulated_games()
PAST_FILES = sorted(Path(__file__).parent.glob("fixtures/format_*/*.fbk"))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.fbk"


@pytest.fixture
def saved(path):
    fb.save(fb.Massey(ridge=1).fit(GAMES), path)
    return path


def reloaded(model, path):
    fb.save(model, path)
    return fb.load(path)


def rewrite(path, change, document="model.json"):
    """Edit a document, and perhaps the other entries, leaving a sound archive."""
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    parsed = json.loads(entries[document])
    change(parsed, entries)
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in (entries | {document: json.dumps(parsed)}).items():
            archive.writestr(name, contents)


def assert_same_fit(model, other):
    assert model.ratings().equals(other.ratings())
    assert model.predict_proba(GAMES).tobytes() == other.predict_proba(GAMES).tobytes()


@pytest.mark.parametrize("model_class", MODELS.values())
class TestEveryModel:
    def test_gives_the_same_bits(self, model_class, path):
        model = model_class().fit(GAMES)
        loaded = reloaded(model, path)
        assert type(loaded) is model_class
        assert loaded.convergence_ == model.convergence_
        assert loaded.history().equals(model.history())
        assert_same_fit(loaded, model)

    def test_updates_as_if_it_had_never_been_saved(self, model_class, path):
        assert GAMES.time[41] == GAMES.time[42]
        model = model_class().fit(GAMES[:42])
        assert_same_fit(reloaded(model, path).update(GAMES[42:]), model.update(GAMES[42:]))

    def test_saves_unfitted(self, model_class, path):
        loaded = reloaded(model_class(), path)
        assert loaded.settings() == model_class().settings()
        with pytest.raises(fb.NotFittedError):
            loaded.ratings()


@pytest.mark.parametrize("file", PAST_FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_files_of_past_releases_give_their_answers(file):
    model, answers = fb.load(file), json.loads(file.with_suffix(".json").read_text())
    games = model.learned.games
    assert dict(zip(model.competitors_, model.skill_, strict=True)) == answers["skill"]
    np.testing.assert_allclose(model.predict_proba(games[-3:]), answers["last_forecasts"], 1e-9)
    assert "Étoile" in model.ratings()["competitor"]
    assert model.update(games[-1]).ratings()["games"].sum() == 2 * 81


def test_a_past_file_reads_new_games_as_its_first_were_read():
    model = fb.load(Path(__file__).parent / "fixtures/format_1/reading/named_columns.fbk")
    row = {"host": "old name", "guest": "T1", "verdict": "level", "on": "01/02/2024"}
    new = model.update(pd.DataFrame([row])).learned.games[-1]
    assert (new.a[0], new.b[0], new.result[0], new.home[0]) == ("t0", "t1", 0.5, 1)
    assert new.time[0] == np.datetime64("2024-02-01")


def test_the_current_format_has_past_files():
    assert f"format_{storage.FORMAT}" in {file.parent.name for file in PAST_FILES}


def test_every_part_of_the_games_is_kept(path):
    games = reloaded(fb.Massey().fit(GAMES), path).learned.games
    for name in ("a", "b", *GAMES.contents.columns):
        np.testing.assert_array_equal(getattr(games, name), getattr(GAMES, name), strict=True)
    np.testing.assert_array_equal(games.covariates["rest"], GAMES.covariates["rest"])
    np.testing.assert_array_equal(games.extra["round"], GAMES.extra["round"])
    assert games.names == {"t0": "Étoile", "t1": "=1+1"}


@pytest.mark.parametrize("labels", [(7, 2**62), ("007", "7"), ("$", "a\0\n")])
def test_labels_keep_their_type_and_spelling(labels, path):
    model = fb.BradleyTerry().fit(fb.Games(labels[:1], labels[1:], [1], names={labels[0]: "$"}))
    loaded = reloaded(model, path)
    assert loaded.competitors_.tolist() == list(labels)
    assert loaded.ratings().equals(model.ratings())


def test_extra_columns_keep_mixed_values(path):
    values = [1, 1.0, True, None, "1", float("inf"), dt.date(2020, 1, 2), dt.datetime(2020, 1, 2)]
    games = fb.Games(["A"] * 8, ["B"] * 8, [1, 0] * 4, extra={"$": values})
    kept = reloaded(fb.BradleyTerry().fit(games), path).learned.games.extra["$"].tolist()
    assert [(type(value), value) for value in kept] == [(type(value), value) for value in values]


def test_fixtures_are_read_and_tables_returned_as_before(path, monkeypatch):
    frame = pd.DataFrame({"x": ["A", "B", "A"], "y": ["B", "C", "C"], "z": [1, 0.5, 0]})
    model = fb.BradleyTerry().fit(fb.read(frame, a="x", b="y", result="z"))
    loaded = reloaded(model, path)
    np.testing.assert_array_equal(loaded.predict(frame), model.predict(frame))
    pd.testing.assert_frame_equal(loaded.ratings(), model.ratings())

    monkeypatch.setattr(storage, "find_spec", lambda name: None)
    assert fb.load(path).origin.library == "polars"


def test_settings_changed_since_the_fit_stay_apart_from_it(path):
    model = fb.BradleyTerry(half_life=dt.timedelta(weeks=20)).fit(GAMES).set_params(scale=2)
    loaded = reloaded(model, path)
    assert (loaded.half_life, loaded.scale, loaded.learned.settings["scale"]) == (140, 2, 1)
    assert_same_fit(loaded, model)


def test_the_same_model_gives_the_same_bytes(saved, tmp_path):
    fb.save(fb.Massey(ridge=1).fit(GAMES), tmp_path / "again.fbk")
    assert (tmp_path / "again.fbk").read_bytes() == saved.read_bytes()


def test_a_setting_that_the_file_lacks_gets_its_default(saved):
    def forget(model, _):
        del model["settings"]["scale"], model["learned"]["settings"]["scale"]

    rewrite(saved, forget)
    assert fb.load(saved).scale == 1
    assert_same_fit(fb.load(saved), fb.Massey(ridge=1).fit(GAMES))


@dataclass(kw_only=True, eq=False, repr=False)
class Mean(fb.Model):
    """Holds other models, in its settings and in what it learns."""

    name: ClassVar[str] = "mean"
    members: tuple = ()

    def settings(self):
        return {"members": self.members}

    def _learn(self, games, n_threads):
        fitted = [member.clone().fit(games) for member in self.members]
        return replace(fitted[0].learned, settings=self.settings(), shared={"members": fitted})

    def _forecast(self, fixtures):
        each = [member._forecast(fixtures) for member in self.learned.shared["members"]]
        return np.mean([forecasts for forecasts, _ in each], axis=0), each[0][1]


def test_a_model_may_hold_models_and_their_games_are_stored_once(path, monkeypatch):
    monkeypatch.setitem(MODELS, "mean", Mean)
    model = Mean(members=(fb.Massey(ridge=2), fb.Ferreira())).fit(GAMES)
    loaded = reloaded(model, path)
    assert repr(loaded.members) == "(Massey(ridge=2), Ferreira())"
    assert_same_fit(loaded, model)
    assert path.read_bytes().count(GAMES.covariates["rest"].tobytes()) == 1


def test_a_foreign_object_is_refused_with_a_pointer_to_pickle(saved, monkeypatch):
    class Learner: ...

    class MyMassey(fb.Massey): ...

    monkeypatch.setitem(MODELS, "mean", Mean)
    before = saved.read_bytes()
    with pytest.raises(fb.InputError, match=r"a Learner cannot be saved.*use pickle"):
        fb.save(Mean(members=(Learner(),)), saved)
    with pytest.raises(fb.InputError, match="a MyMassey cannot be saved"):
        fb.save(MyMassey(), saved)
    assert saved.read_bytes() == before


@pytest.mark.parametrize(
    ("document", "change", "uses"),
    [
        ("format.json", lambda header, _: header.update(format=2), "format 2"),
        ("model.json", lambda model, _: model.update(name="next"), "the model 'next'"),
        ("model.json", lambda model, _: model["settings"].update(spin=1), "'spin' in a Massey"),
        ("model.json", lambda model, _: model["learned"].update(x=1), "'x' in a Learned"),
        ("model.json", lambda model, _: model["learned"].update({"$": "y"}), "the part 'y'"),
    ],
)
def test_a_newer_file_asks_for_a_newer_release(saved, document, change, uses):
    rewrite(saved, change, document)
    with pytest.raises(fb.InputError, match=f"model.fbk needs a newer formbook.*uses {uses}"):
        fb.load(saved)


@pytest.mark.parametrize("contents", [b"", b"a,b\n1,2\n", pickle.dumps(fb.Massey())])
def test_other_files_are_refused(path, contents):
    path.write_bytes(contents)
    with pytest.raises(fb.InputError, match="damaged, or is not a saved model"):
        fb.load(path)


def test_a_missing_file_is_named(path):
    with pytest.raises(fb.InputError, match=r"cannot read .*model\.fbk: No such file"):
        fb.load(path)


def test_a_cut_or_flipped_file_never_gives_another_answer(saved):
    whole, model = saved.read_bytes(), fb.load(saved)
    rng, refusals = np.random.default_rng(0), 0
    for place in rng.choice(len(whole), 150, replace=False):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << rng.integers(8)
        for damaged in (whole[:place], flipped):
            saved.write_bytes(damaged)
            try:
                assert_same_fit(fb.load(saved), model)
            except fb.InputError:
                refusals += 1
    assert refusals > 250


@pytest.mark.parametrize(
    ("place", "change", "problem"),
    [
        ("by_competitor.skill", lambda x: x[:-1], "'skill' is not a number for each of its 8"),
        ("by_competitor.skill", lambda x: x.astype(str), "'skill' is not a number"),
        ("by_competitor.skill", lambda x: x * np.nan, "not one finite number"),
        ("by_competitor.skill", lambda x: np.c_[x, x], "not one finite number"),
        ("by_competitor.skill", lambda x: x.astype(object), "an array holds pickled objects"),
        ("shared.slope", lambda x: x[:0], ""),
        ("shared.slope", lambda x: x * np.nan, "forecasts are not numbers"),
        ("games.a", lambda x: x[:-1], "sides of different lengths"),
        ("games.a", lambda x: x + 8, "not places in a list of 8"),
        ("games.b", lambda x: x - 8, "not places in a list of 8"),
        ("games.columns.result", lambda x: x + 2, "is outside 0 to 1"),
        ("games.columns.time", lambda x: x[1:], "time has 79 values"),
        ("games.columns.context.codes", lambda x: x + 3, "not places in a list of 3"),
    ],
)
def test_arrays_that_do_not_fit_together_are_refused(saved, place, change, problem):
    def change_array(model, entries):
        part = model["learned"]
        for key in place.split("."):
            part = part[key]
        changed = io.BytesIO()
        np.save(changed, change(np.load(io.BytesIO(entries[part["entry"]]))))
        entries[part["entry"]] = changed.getvalue()

    rewrite(saved, change_array)
    with pytest.raises(fb.InputError, match=f"is damaged.*{problem}"):
        fb.load(saved)


@pytest.mark.parametrize(
    "change",
    [
        lambda learned: learned["shared"].clear(),
        lambda learned: learned["by_competitor"].pop("games"),
        lambda learned: learned["labels"]["values"].update(values=["t0"] * 8),
        lambda learned: learned["labels"]["values"].update(values=list("abcdefgh")),
        lambda learned: learned["settings"].update(ridge=-1),
        lambda learned: learned.update(games=None),
    ],
)
def test_parts_that_do_not_fit_together_are_refused(saved, change):
    rewrite(saved, lambda model, _: change(model["learned"]))
    with pytest.raises(fb.InputError, match="is damaged"):
        fb.load(saved)


def test_an_interrupted_save_leaves_the_earlier_file_and_nothing_else(saved, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fb.save(fb.Ferreira(), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_save_writes_through_a_link_and_keeps_permissions(saved):
    saved.chmod(0o600)
    link = saved.with_name("latest.fbk")
    link.symlink_to(saved)
    fb.save(fb.Ferreira(), link)
    assert link.is_symlink()
    assert type(fb.load(saved)) is fb.Ferreira
    assert saved.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("name", "problem"), [(".", "is a folder"), ("no/x", "does not exist")])
def test_a_path_that_cannot_be_written_is_refused(tmp_path, name, problem):
    with pytest.raises(fb.InputError, match=f"cannot write .*{problem}"):
        fb.save(fb.Massey(), tmp_path / name)
