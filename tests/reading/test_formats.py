import bz2
import datetime as dt
import gzip
import io
import json
import lzma
import subprocess
import sys
import zipfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

import formbook as fb
from formbook.reading import limits
from formbook.reading.formats import streams

FIELDS = "a b result time"
GAMES = [("José", "NA", 1, dt.datetime(2024, 1, 15)), ("007", "José", 0.5, dt.datetime(2024, 2, 1))]
FRAME = pl.DataFrame(
    GAMES, {"white": str, "black": str, "result": float, "date": dt.datetime}, orient="row"
)
CSV = FRAME.write_csv().encode()
PGN = """% A note before the first game
[Event "Club \\"A\\""]
[Date "2024.01.15"]
[White "José"]
[Black "NA"]
[Result "1-0"]

1. e4 {as in
[Event "Another game"]
[%clk 0:03:00]} e5 1-0

[Result "1/2-1/2"] [Black "José"]
[White "007"]
[WhiteElo "2400"]
[Date "2024.02.??"]
1/2-1/2"""


def zipped(**members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def written(write, **options):
    write(file := io.BytesIO(), **options)
    return file.getvalue()


def workbook(file, **sheets):
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Notes").write(0, 0, "Kept by the club")
        for name, frame in sheets.items():
            frame.write_excel(book, name, position="B3")


FILES = {
    "csv": CSV,
    "tsv": FRAME.write_csv(separator="\t").encode(),
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV, 1),
    "xz": lzma.compress(CSV),
    "zip": zipped(**{"README.txt": "Games", "__MACOSX/._g.csv": b"\0", "g.csv": CSV}),
    "parquet": written(FRAME.write_parquet),
    "json": written(FRAME.write_json),
    "json lines": written(FRAME.write_ndjson),
    "json in an object": b'{"name": "Club", "games": ' + written(FRAME.write_json) + b"}",
    "json columns": json.dumps(FRAME.to_dict(as_series=False), default=str).encode(),
    "json from pandas": FRAME.to_pandas().to_json(date_format="iso").encode(),
    "json split": FRAME.to_pandas().to_json(orient="split", date_format="iso").encode(),
    "xlsx": written(workbook, Games=FRAME),
    "pgn": PGN.encode(),
    "pgn from Windows": PGN.replace("\n", "\r\n").encode("cp1252"),
    "pgn in UTF-16": gzip.compress(PGN.encode("utf-16")),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_games(kind, tmp_path, rows):
    (path := tmp_path / "games [1]").write_bytes(FILES[kind])
    assert rows(fb.read(path), FIELDS) == GAMES


@pytest.mark.parametrize("kind", ["gzip", "zip", "parquet", "json", "json lines", "xlsx"])
def test_a_file_that_is_cut_short_is_refused(kind):
    with pytest.raises(fb.InputError, match="the stream"):
        fb.read(io.BytesIO(FILES[kind][:-30]))


@pytest.mark.parametrize("kind", ["csv", "pgn", "pgn from Windows"])
def test_blocks_may_end_anywhere(kind, monkeypatch, rows):
    monkeypatch.setattr(streams, "HEAD_BYTES", 60)
    for size in range(1, 40):
        monkeypatch.setattr(streams, "_BLOCK_BYTES", size)
        assert rows(fb.read(io.BytesIO(FILES[kind])), FIELDS) == GAMES


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (PGN.replace('"1/2-1/2"', '"?!x1"').encode(), "line 12, column 'Result'"),
        (b'{"a": 1, "b": 2, "result": 1}\n\n{"a": 1, "b": 2, "result": 7}', "line 3"),
        (b'[{"a": 1, "b": 2, "result": 1}, {"a": 1, "result": 1}]', "record 2, column 'b'"),
        (written(workbook, Games=FRAME.with_columns(result=7)), r"\[Games\], row 4"),
        (b'a,b,result,note\nP,Q,1,"two\nlines"\nP,Q,7,\n', "line 4"),
        (b'a,b,result,note\nP,Q,1,"open\nP,Q,0,\nP,Q,0,"again\n', "line 2: a quotation mark"),
        (b'a,b,result,note\nP,Q,1,\nP,Q,0,"open\n', "line 3: a quotation mark"),
        (b"", "nothing in it"),
        (b"\x89PNG\r\n\x1a\n\0\0\n", "binary data"),
    ],
)
def test_errors_name_the_place(content, place):
    with pytest.raises(fb.InputError, match=place):
        fb.read(io.BytesIO(content))


def test_nested_json(rows):
    game = {"home": {"name": "P", "score": 1}, "away": {"name": "Q", "score": 3}, "tags": []}
    assert rows(fb.read(io.StringIO(json.dumps([game]))), "a b margin") == [("P", "Q", -2)]


def test_several_sheets_of_games_have_to_be_chosen():
    content = written(workbook, Old=FRAME, New=FRAME[:1])
    with pytest.raises(fb.InputError, match=r"'Old', 'New'.*sheet="):
        fb.read(io.BytesIO(content))
    assert len(fb.read(io.BytesIO(content), sheet="New")) == 1
    assert len(fb.read(io.BytesIO(content), sheet=["Old", "New"])) == 3


def test_several_files_may_differ_in_layout(tmp_path, rows):
    (tmp_path / "1.csv").write_text("winner,loser\nP,7\n")
    (tmp_path / "2.csv").write_text("b;a;result\n8;7;0,5\n")
    for source in (str(tmp_path / "*.csv"), sorted(tmp_path.iterdir())):
        assert rows(fb.read(source)) == [("P", "7", 1), ("7", "8", 0.5)]
    (tmp_path / "3.csv").write_bytes(CSV)
    with pytest.raises(fb.InputError, match=r"3\.csv does not go with those before it"):
        fb.read(tmp_path / "*.csv")


@pytest.mark.parametrize("name", ["none.csv", "*.csv", ""])
def test_a_missing_file_is_named(tmp_path, name):
    with pytest.raises(fb.InputError, match=tmp_path.name):
        fb.read(tmp_path / name)


def test_standard_input():
    code = "import formbook; print(*formbook.read('-').result)"
    run = subprocess.run([sys.executable, "-c", code], input=FILES["gzip"], capture_output=True)
    assert run.stdout.split() == [b"1.0", b"0.5"]


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(games=content)])
def test_a_file_that_swells_is_refused(pack, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    with pytest.raises(fb.InputError, match="unpacks to more than"):
        fb.read(io.BytesIO(pack(CSV + b"\n" * 1_000_000)))


@pytest.mark.parametrize("limit", ["ROWS", "COMPETITORS", "COLUMNS"])
def test_limits(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(fb.InputError, match=f"more than 1 {limit.lower()}"):
        fb.read(io.BytesIO(CSV))


PANDAS = FRAME.to_pandas()
TABLES = [
    (FRAME, pl.DataFrame),
    (FRAME.lazy().cast({"white": pl.Categorical, "date": pl.Date}), pl.DataFrame),
    (FRAME.to_dicts(), pl.DataFrame),
    (FRAME.to_dict(as_series=False), pl.DataFrame),
    (FRAME.to_arrow(), pa.Table),
    (PANDAS, pd.DataFrame),
    (PANDAS.astype(object), pd.DataFrame),
    (PANDAS.astype({"white": "category", "result": "Float64"}), pd.DataFrame),
    (PANDAS.set_index("date").tz_localize("UTC").tz_convert("Asia/Tokyo"), pd.DataFrame),
    (FRAME.to_pandas(use_pyarrow_extension_array=True), pd.DataFrame),
]


@pytest.mark.parametrize(("table", "returned"), TABLES)
def test_a_frames_user_gets_that_library_back(table, returned, rows):
    assert rows(fb.read(table), FIELDS) == GAMES
    assert isinstance(fb.BradleyTerry().fit(table).ratings(), returned)


@pytest.mark.parametrize("size", [1, 3_000])
@pytest.mark.parametrize("library", [pd, pl])
def test_missing_values_in_frames(library, size, rows):
    columns = {"a": [1, 2], "b": [2.0, 3.0], "result": ["W", None], "surface": [None, "Clay"]}
    columns = {name: values * size for name, values in columns.items()}
    games = fb.read(library.DataFrame(columns))
    assert rows(games, "a b result context") == [(1, 2, 1, None), (2, 3, None, "Clay")] * size
    with pytest.raises(fb.InputError, match=r"^row 1, column 'a'"):
        fb.read(library.DataFrame(columns | {"a": [1, None] * size}))


@pytest.mark.parametrize("library", [pd, pl])
def test_durations_are_days(library):
    frame = library.DataFrame({"a": [1], "b": [2], "time": [dt.timedelta(hours=36)]})
    assert fb.read(frame).time.tolist() == [1.5]


@pytest.mark.parametrize("source", [None, b"a,b", pd.Series([1]), []])
def test_other_things_are_refused(source):
    with pytest.raises(fb.InputError):
        fb.read(source)


def test_pandas_needs_neither_pyarrow_nor_polars():
    code = """import sys
sys.modules["pyarrow"] = sys.modules["polars"] = None
import formbook, pandas
print(*formbook.read(pandas.DataFrame({"winner": ["P"], "loser": ["Q"]})).b)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "Q\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_child_reads_frames_and_csv_files(tmp_path):
    FRAME.sample(20_000, with_replacement=True, seed=0).write_csv(tmp_path / "games.csv")
    code = """import formbook, os, pandas, polars, signal
sources = ["games.csv", pandas.read_csv("games.csv", na_filter=False), polars.read_csv("games.csv")]
formbook.read(sources)
if os.fork() == 0:
    signal.alarm(20)
    print(*(len(formbook.BradleyTerry().fit(source).ratings()) for source in sources), flush=True)
    os._exit(0)
os.wait()"""
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert output == "3 3 3\n"


@pytest.mark.parametrize("above", ["// exported today", "```json"])
def test_a_line_above_json_is_blamed_for_it(tmp_path, above):
    (path := tmp_path / "games.json").write_text(above + '\n[{"winner": "A", "loser": "B"}]')
    with pytest.raises(fb.InputError, match="line 1: this is not valid JSON"):
        fb.read(path)
