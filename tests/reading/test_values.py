import datetime as dt

import numpy as np
import pytest

import formbook as fb


def dated(*dates):
    return " / ".join(["date,a,b,result", *(f'"{date}",P,Q,1' for date in dates)])


@pytest.mark.parametrize(
    "spelt",
    [
        "2024-03-15",
        "2024/3/15",
        "2024.03.15",
        "20240315",
        "45366",
        "15/03/2024",
        "15.3.24",
        "3/15/2024",
        "15 March 2024",
        "15-Mar-24",
        "Fri, Mar 15, 2024",
        "March 15th, 2024",
        "2024-03-15T00:00:00.000Z",
        "2024-03-15 01:30+01:30",
        "14/03/2024 7:00 PM -0500",
        "3/15/2024 12:00:00 AM",
        "Fri, 15 Mar 2024 00:00:00 GMT",
    ],
)
def test_spellings_of_a_date(read, spelt):
    assert read(dated(spelt)).time.tolist() == [dt.datetime(2024, 3, 15)]


def test_unknown_parts_of_a_date_are_the_first(read):
    assert read(dated("1858.??.??", "1858.06.??")).time.tolist() == [
        dt.datetime(1858, 1, 1),
        dt.datetime(1858, 6, 1),
    ]


def test_a_date_in_three_columns(read):
    assert read("year,month,day,a,b,result / 2024,Feb,29,P,Q,1").time == np.datetime64("2024-02-29")


def test_the_whole_column_settles_day_and_month(read):
    assert read(dated("01/02/2024", "13/02/2024")).time[0] == np.datetime64("2024-02-01")
    assert read(dated("01/02/2024", "02/13/2024")).time[0] == np.datetime64("2024-01-02")
    assert read(dated("01/02/2024"), dayfirst=True).time[0] == np.datetime64("2024-02-01")


def test_one_file_settles_day_and_month_for_another(tmp_path):
    for name, date in {"1.csv": "01/02/2024", "2.csv": "13/02/2024"}.items():
        (tmp_path / name).write_text(f"date,a,b,result\n{date},P,Q,1\n")
    assert fb.read(tmp_path / "*.csv").time[0] == np.datetime64("2024-02-01")


@pytest.mark.parametrize(
    ("dates", "options", "message"),
    [
        (["01/01/2024", "01/02/2024"], {}, "line 3.*'01/02/2024'.*dayfirst=True"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], {}, "line 4.*another order"),
        (["01/15/2024"], {"dayfirst": True}, "not a date with the day first"),
        (["2024-02-28", "2024-02-30"], {}, "line 3.*'2024-02-30' is not a date"),
        (["20240228", "20240301", "20241301"], {}, "line 4.*real date"),
        (["2024-02-28", ""], {}, "line 3.*time=False"),
        (["2024-02-28 10:00 IST"], {}, "is not a date"),
    ],
)
def test_doubtful_dates_are_refused(read, dates, options, message):
    with pytest.raises(fb.InputError, match=message):
        read(dated(*dates), **options)


def test_a_fixture_without_a_date_comes_last(read):
    games = read("date,a,b,result / TBD,P,Q, / 2024-05-01,P,Q,1 / 2024-01-01,P,Q,1")
    assert games.time[0] == np.datetime64("2024-05-01")


@pytest.mark.parametrize(
    ("text", "margins"),
    [
        ("a;b;margin / P;Q;1,5 / P;Q;−2", [1.5, -2]),
        ("a;b;margin / P;Q;1,250", [1.25]),
        ("a;b;margin / P;Q;1.250 / P;Q;0,5", [1250, 0.5]),
        ("a;b;margin / P;Q;1.250 / P;Q;0.5", [1.25, 0.5]),
        ('a,b,margin / P,Q,"1,250.5" / P,Q,1 250 / P,Q,1e3', [1250.5, 1250, 1000]),
    ],
)
def test_a_column_settles_its_decimal_mark(read, text, margins):
    assert read(text).margin.tolist() == margins


def test_a_doubtful_decimal_mark_is_asked_for(read):
    text = 'a,b,margin / P,Q,"1,250"'
    with pytest.raises(fb.InputError, match="decimal="):
        read(text)
    assert [read(text, decimal=mark).margin[0] for mark in ".,"] == [1250, 1.25]
