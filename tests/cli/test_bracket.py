import pytest

import formbook as fb

DRAW = "bracket seeds.csv slots.csv -f json"


@pytest.fixture(autouse=True)
def files(folder):
    texts = {
        "seeds": "Season,Seed,TeamID\n2023,W01,1\n2024,W01,1\n2024,W02a,2\n2024,W02b,3",
        "slots": "Slot,StrongSeed,WeakSeed\nR1,W01,W02\nW02,W02a,W02b",
        "names": "TeamID,TeamName\n1,Duke\n2,Miami\n3,UNC",
        "entry": "ID,Pred\n2024_1_2,0.8\n2024_1_3,0.6\n2024_2_3,0.25",
        "results": "Season,DayNum,WTeamID,WScore,LTeamID,LScore,WLoc\n"
        "2024,1,1,70,2,60,N\n2024,2,1,70,3,65,N\n2024,3,2,62,3,60,N\n2024,134,3,90,2,50,N",
    }
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text)


def test_from_a_submission(run):
    outcome = run(f"{DRAW} --submission entry.csv --names names.csv")
    assert outcome.column("team") == ["Duke", "UNC", "Miami"]
    assert outcome.column("final") == [1, 0.75, 0.25]
    assert outcome.column("champion") == pytest.approx([0.65, 0.3, 0.05])


def test_a_model_learns_only_the_games_before_the_tournament(run):
    outcome = run(f"{DRAW} --games results.csv -m elo --save model.fbk")
    model = fb.Elo().fit(fb.read("results.csv")[:3])
    expected = fb.contests.read_bracket("seeds.csv", "slots.csv").chances(model)
    assert outcome.column("champion") == pytest.approx(expected["champion"].to_list())
    assert run(f"{DRAW} --load model.fbk").out == outcome.out


def test_any_knockout_of_named_teams(run, folder, league):
    (folder / "seeds.csv").write_text("Seed,Team\nW01,T1\nW02a,T2\nW02b,T3")
    assert sum(run(f"{DRAW} --games league.csv -m massey").column("final")) == pytest.approx(2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--games"),
        ("--submission entry.csv -m elo", "brings its own chances"),
        ("--submission entry.csv --year 2020", "no seeds for 2020"),
        ("--submission entry.csv -o entry.csv", "would replace"),
    ],
)
def test_bad_input(refused, options, message):
    assert message in refused(f"bracket seeds.csv slots.csv {options}")
