"""The kernels that turn values into codes and back, beside plain Python."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import formbook as fb
from formbook import _core
from formbook.arrays import factorise, take, used_codes


def numbered(items):
    code = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return [code[item] for item in items], list(code)


@pytest.fixture(scope="module")
def texts():
    """Of every length up to 40, and differing in one byte at every place."""
    alike = [
        "x" * at + c + "x" * (n - at) for n in range(40) for at in range(n + 1) for c in "xé\0"
    ]
    pool = [None, "", *alike, *map(str, range(20_000))]
    return [pool[i] for i in np.random.default_rng(0).integers(len(pool), size=60_000)] + pool


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("layout", ["string", "large_string", "string_view", "polars"])
def test_texts_are_numbered_in_order_of_appearance(texts, layout, threads):
    if layout == "polars":
        column = pl.concat([pl.Series(texts[:99]), pl.Series(texts[99:])])
    else:
        column = pa.chunked_array([texts[:99], [], texts[99:]], getattr(pa, layout)())
    lexicon = _core.Lexicon()
    codes = [lexicon.encode(part, threads) for part in (column[3:50_001], column[50_001:])]
    expected = numbered([text or "" for text in texts[3:]])
    assert (np.concatenate(codes).tolist(), lexicon.texts()) == expected


def test_a_lexicon_refuses_what_is_not_text():
    with pytest.raises(ValueError, match="must hold strings"):
        _core.Lexicon().encode(pl.Series([1]), 1)


@pytest.mark.parametrize("dtype", ["i1", "i4", "i8", "f8", "U5", object])
def test_values_are_numbered_in_order_of_appearance(dtype):
    values = np.random.default_rng(0).integers(9000, size=40_000).astype(dtype)[::2]
    codes, distinct = factorise(values)
    assert (codes.tolist(), distinct.tolist()) == numbered(values.tolist())


@pytest.mark.parametrize("code_type", ["u1", "u2", "i4", "i8"])
@pytest.mark.parametrize("dtype", [bool, "i2", "i4", "f8", "M8[us]", object])
def test_take_is_indexing(dtype, code_type):
    values = np.arange(400).astype(dtype)[::2]
    codes = np.random.default_rng(0).integers(200, size=9000).astype(code_type)[::2]
    np.testing.assert_array_equal(take(values, codes), values[codes], strict=True)
    with pytest.raises(IndexError):
        take(values[:199], codes)


def test_used_codes_are_in_order_of_appearance():
    columns = [np.array([3, 1, 3], np.int32), np.array([1, 0], np.uint8)]
    assert used_codes(columns, 5).tolist() == [3, 1, 0]
    with pytest.raises(IndexError):
        used_codes(columns, 3)


@pytest.mark.parametrize("series", [pl.Series, pd.Series])
def test_series_of_names_make_the_games_that_lists_do(series):
    a, b = ["Cy", " 7", "Ann"], ["Ann", "Cy", "7"]
    sides, expected = (fb.Games(*both).contents.sides for both in (map(series, (a, b)), (a, b)))
    assert sides.labels.values.tolist() == expected.labels.values.tolist()
    np.testing.assert_array_equal([sides.a, sides.b], [expected.a, expected.b])
    for name, problem in [(None, "is not a name"), ("", "is not a name"), (" 7", "both sides")]:
        with pytest.raises(fb.InputError, match=f"row 1, column 'b'.*{problem}"):
            fb.Games(series(a), series(["Ann", name, "7"]))
