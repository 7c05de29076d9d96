import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formbook.spreadsheet import escape, unescape, visible


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+44", "'+44"),
        ("-2+3", "'-2+3"),
        ("@SUM(A1)", "'@SUM(A1)"),
        (" =1", "' =1"),
        ("＝1", "'＝1"),
        ("'=1+1", "''=1+1"),
        ("\t=1", r"'\t=1"),
        ("a\x1b[31mb\n", r"'a\x1b[31mb\n"),
        ("é\u202e\\", r"'é\u202e\\"),
        (r"'\n", r"''\\n"),
    ],
)
def test_risky_names_become_text(name, cell):
    assert escape(name) == cell
    assert unescape(cell) == name


@pytest.mark.parametrize(
    "name", ["Ajax", "'s-Hertogenbosch", "O'Neil", "a=b", "[red]x", r"DOMAIN\new", "007", "'", ""]
)
def test_ordinary_names_are_left_alone(name):
    assert escape(name) == unescape(name) == name


@settings(max_examples=500)
@given(st.text("'\\=- nx1bu\n\x1b\u202eé", max_size=8) | st.text())
def test_every_name_reads_back_and_is_inert(name):
    cell = escape(name)
    assert unescape(cell) == name
    assert visible(cell) == cell
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))


def test_a_terminal_is_shown_controls_and_not_sent_them():
    assert visible("é\x1b]0;x\x07\r\x9b") == r"é\x1b]0;x\x07\r\x9b"
