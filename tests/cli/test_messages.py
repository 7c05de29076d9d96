from pathlib import Path

import pytest

from formbook.catalogue import MODELS
from formbook.cli.app import COMMANDS
from formbook.errors import InputError, warn


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rate", "give a file of results"),
        ("rate league.csv -m elk", "unknown model 'elk'; choose from"),
        ("rate league.csv --set ridge", "--set takes NAME=VALUE, not 'ridge'"),
        ("rate league.csv --set ridge=1 --set ridge=2", "--set names 'ridge' twice"),
        ("rate league.csv --set rigde=1", "unknown BradleyTerry setting 'rigde'"),
        ("rate league.csv --set ridge=lots", "ridge must be at least 0, not 'lots'"),
        ("rate league.csv --set ridge=nan", "ridge must be at least 0, not nan"),
        ("rate league.csv --at 1999-01-01", "there are no ratings at that time"),
        ("rate league.csv --at soon", "must be a date"),
        ("rate league.csv --threads 0", "--threads"),
        ("rate league.csv --coding W", "--coding takes TEXT=SCORE"),
        ("rate league.csv --params absent.json", "cannot read absent.json"),
        ("rate league.csv --params league.csv", "league.csv is not the JSON"),
        ("rate league.csv --params list.json", "must hold one JSON object"),
        ("rate league.csv --params massey.json -m ferreira", "for massey, not for ferreira"),
        ("rate --load league.csv", "league.csv is damaged, or is not a saved model"),
        ("rate --load model.fbk --set ridge=1", "--load brings its own settings"),
        ("rate --load model.fbk --dayfirst", "there is no file of results"),
        ("predict - --games -", "can be read only once"),
        ("evaluate league.csv --metric luck", "unknown metric 'luck'"),
        ("evaluate league.csv --every 7", "so it needs --walk"),
        ("evaluate league.csv --kfold --walk", "--kfold ignores time"),
        ("evaluate league.csv --kfold --folds 1", "need --folds 2 or more"),
        ("evaluate league.csv --folds 50", "use fewer folds, or --kfold"),
        ("evaluate league.csv --horizon 900", "leave no games to train on"),
        ("rate league.csv -m auto --set ridge=1", "unknown Auto setting 'ridge'"),
        ("rate league.csv -m blend --set weights=1,2,3", "3 weights for 2 models"),
        ("rate league.csv -m blend --set models=elo --covariate home_score", "takes no covariates"),
        ("rate league.csv --cluster date", "and --scheduler are for --bootstrap"),
        ("rate league.csv --errors sandwich", "so it needs --interval"),
        ("rate league.csv --bootstrap 9 --errors model", "without --bootstrap"),
        ("rate league.csv --interval 95", "between 0 and 1"),
        ("rate league.csv --anchor Nobody=3", "'Nobody' is not one of the competitors"),
        ("rate league.csv -m massey --elo", "the Elo scale is for log-odds"),
        ("compare league.csv -m elo,elk", "unknown model 'elk'"),
        ("compare league.csv -m elo --metric margin_rmse", "needs a model that forecasts margins"),
        ("compare league.csv -m elo --params elo", "both a model and a file"),
        ("sweep league.csv --grid ridge=1:5", "a range is LOW:HIGH:COUNT"),
        ("sweep league.csv --grid ridge=0:1:0.1", "a range is LOW:HIGH:COUNT"),
        ("sweep league.csv --grid ridge=0:1:3:log", "must lie above 0"),
        ("sweep league.csv --grid ridge=0:1:1e12", "must be from 2 to 100,000"),
        ("sweep league.csv --grid ridge=", "ridge must be at least 0, not ''"),
        ("tune league.csv --space ridge=5:1", "with LOW below HIGH"),
        ("tune league.csv --space ridge=1:5 --fix ridge", "both fixed and searched"),
        ("tune league.csv --fix spin", "unknown BradleyTerry setting 'spin'"),
    ],
)
def test_bad_input_is_named_and_exits_with_2(refused, league, line, message):
    Path("list.json").write_text("[]")
    Path("massey.json").write_text('{"model": "massey"}')
    assert message in refused(line)


@pytest.mark.parametrize(
    ("python", "command_line"),
    [
        ("pass dayfirst=True or dayfirst=False", "pass --dayfirst or --monthfirst"),
        ("name them with a= and score_b=.", "name them with --a and --score-b."),
        ("turn it off (merge_case=False)", "turn it off (--keep-case)"),
        ("use home=1, time=False or decimal=','", "use --home 1, --time none or --decimal ','"),
        ("try coding={'1': 1, 'X': 0.5}", "try --coding 1=1,X=0.5"),
        ("with ridge=0.5, a game's weight", "with --set ridge=0.5, a game's weight"),
        ("'x a=b' in by/season=2020.csv", "'x a=b' in by/season=2020.csv"),
        ("Massey(ridge=0, scale=2) failed", "Massey(ridge=0, scale=2) failed"),
        ("[red]x\x1b[2J\r", r"[red]x\x1b[2J\r"),
    ],
)
def test_messages_speak_of_options_and_stay_text(refused, monkeypatch, python, command_line):
    def complain(*_, **__):
        warn(python)
        raise InputError(python)

    monkeypatch.setattr("formbook.reading.read", complain)
    assert refused("rate any.csv") == f"warning: {command_line}\nerror: {command_line}\n"


def test_massey_without_margins_suggests_another_model(refused):
    Path("few.csv").write_text("x,y,z\nAnn,Bo,1\n")
    message = refused("rate few.csv --a x --b y --result z -m massey")
    assert "use --model bradley-terry, or colley" in message


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_every_command_has_help(run, command):
    assert "Usage" in run(f"{command} --help").out


@pytest.mark.parametrize("name", MODELS)
def test_settings_are_listed_from_their_declarations(run, name):
    assert name in run("models -f json").column("model")
    listed = run(f"models {name} -f json")
    declared = MODELS[name].parameters()
    assert listed.column("setting") == list(declared)
    for meaning, parameter in zip(listed.column("meaning"), declared.values(), strict=True):
        assert meaning.startswith(parameter.help)
