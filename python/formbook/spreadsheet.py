r"""Keeps names as text in a spreadsheet and on a terminal, and reads them back.

A name that a spreadsheet would run, or that holds control characters, is written to CSV after an
apostrophe and with backslash escapes: ``=1+1`` as ``'=1+1``, and a bell as ``'\x07``. Every other
name, ``'s-Hertogenbosch`` included, is written as it is.
"""

import re

# The C0 and C1 controls, line separators, and the marks that reverse the direction of text.
_CONTROLS = r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069"
_FORMULA_SIGNS = r"=+\-@\uff1d\uff0b\uff0d\uff20"  # Some spreadsheets take the full-width ones too.

_CONTROL = re.compile(f"[{_CONTROLS}]")
# A name that merely looks escaped is escaped too, or it would not read back as itself.
_UNSAFE = re.compile(rf"^['\s]*[{_FORMULA_SIGNS}]|[{_CONTROLS}]|^'.*\\")
_ESCAPE = re.compile(r"\\(?:[\\tnr]|x[0-9a-f]{2}|u[0-9a-f]{4})")


def visible(text: str) -> str:
    """The text with its control characters spelt out, so that a terminal does not obey them."""
    return _CONTROL.sub(lambda control: control[0].encode("unicode_escape").decode(), text)


def escape(name: str) -> str:
    """The cell that stands for a name in a CSV file."""
    return "'" + visible(name.replace("\\", "\\\\")) if _UNSAFE.search(name) else name


def unescape(cell: str) -> str:
    """The name that a cell stands for. A cell that ``escape`` did not change is left alone."""
    if not cell.startswith("'"):
        return cell
    name = _ESCAPE.sub(lambda code: code[0].encode().decode("unicode_escape"), cell[1:])
    return name if escape(name) == cell else cell
