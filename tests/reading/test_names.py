import pandas as pd
import pytest

import formbook as fb
from formbook.spreadsheet import escape


def test_names_are_trimmed_and_normalised(read):
    games = read("winner,loser /  Jose\u0301  Li\xa0,Bo / Bo\u200b,Jos\xe9 Li")
    assert games.a.tolist() == games.b.tolist()[::-1] == ["Jos\xe9 Li", "Bo"]


def test_spellings_in_another_case_are_merged_into_the_commonest(read):
    text = "winner,loser / ann,Bo / Ann,Bo / Cy,Ann"
    with pytest.warns(fb.FormbookWarning, match="Ann = ann.*merge_case=False"):
        assert read(text).a.tolist() == ["Ann", "Ann", "Cy"]
    assert read(text, merge_case=False).a.tolist() == ["ann", "Ann", "Cy"]


def test_case_matters_in_ids(read):
    assert read("winner_id,loser_id / xK3,Xk3").b.tolist() == ["Xk3"]


@pytest.mark.parametrize(
    ("pair", "labels"),
    [
        ("NA,null", ["NA", "null"]),
        ("007,7", ["007", "7"]),
        ("73,-4", [73, -4]),
        ("73.0,4", [73, 4]),
        ("1.1,1.10", ["1.1", "1.10"]),
        ("99999999999999999999,1", ["99999999999999999999", "1"]),
    ],
)
def test_only_plain_whole_numbers_become_numbers(read, pair, labels):
    games = read(f"winner,loser / {pair}")
    assert [games.a.item(), games.b.item()] == labels


def test_guarded_names_read_back(read):
    games = read(f"winner,loser / {escape('=1+1')},'t Hart")
    assert (games.a.item(), games.b.item()) == ("=1+1", "'t Hart")


def test_aliases_from_a_mapping_a_frame_or_a_file(read, tmp_path):
    renamed = {"Zaire": "Congo DR", "Congo DR": "DR Congo"}
    frame = pd.DataFrame({"current": renamed.values(), "former": renamed.keys()})
    frame.to_csv(tmp_path / "former.csv", index=False)
    for aliases in (renamed, frame, tmp_path / "former.csv"):
        games = read("a,b,winner / ZAIRE,Mali,Zaire / DR Congo,Mali,Mali", aliases=aliases)
        assert (games.a.tolist(), games.result.tolist()) == (["DR Congo"] * 2, [1, 0])


def test_aliases_may_join_ids(read):
    assert read("winner,loser / 1,2 / 3,2", aliases={3: 1}).a.tolist() == [1, 1]


def test_aliases_in_a_circle_are_refused(read):
    with pytest.raises(fb.InputError, match="circle"):
        read("winner,loser / P,Q", aliases={"P": "R", "R": "P"})


def test_a_very_long_name_is_refused_briefly(read):
    with pytest.raises(fb.InputError, match=r"line 2.*1,000 characters") as error:
        read(f"winner,loser / {'x' * 200_000},Q")
    assert len(str(error.value)) < 200
