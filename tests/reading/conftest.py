import io

import pytest

import formbook as fb


@pytest.fixture(scope="session")
def read():
    """Read a small table, written with " / " between its lines."""

    def read_text(text, **options):
        return fb.read(io.StringIO(text.replace(" / ", "\n")), **options)

    return read_text


@pytest.fixture(scope="session")
def rows():
    """Each game as a tuple of plain values, with None for a missing result."""

    def rows_of(games, fields="a b result"):
        columns = [getattr(games, field).tolist() for field in fields.split()]
        return [tuple(v if v == v else None for v in row) for row in zip(*columns, strict=True)]

    return rows_of
