"""Sections as one HTML page. It is built as a tree, so that no text can become markup."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, tostring

from formbook import __version__
from formbook.cli.layout import lay_out
from formbook.errors import InputError, MissingExtraError, warn
from formbook.plots.canvas import WIDE
from formbook.report.pictures import picture
from formbook.spreadsheet import visible

if TYPE_CHECKING:
    import polars as pl

_NO_REQUESTS = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


@dataclass(frozen=True)
class Section:
    """A heading and a paragraph, with whichever of the rest it has."""

    title: str
    text: str
    table: "pl.DataFrame | None" = None
    full_table: "pl.DataFrame | None" = None
    """It is folded away."""
    plot: Callable[..., object] | None = None
    """It takes ``ax=``, and may raise ``InputError`` if there is nothing to draw."""
    size: tuple[float, float] = WIDE


def as_html(title: str, summary: str, sections: Iterable[Section]) -> str:
    """A page that needs no other file. Without matplotlib it has a note in place of pictures."""
    head = _tag(
        "head",
        Element("meta", charset="utf-8"),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        Element("meta", {"http-equiv": "Content-Security-Policy", "content": _NO_REQUESTS}),
        Element("link", rel="icon", href="data:,"),
        _text("title", title),
        style := Element("style"),
    )
    style.text = files("formbook.report").joinpath("style.css").read_text("utf-8")
    body = _tag(
        "body",
        _tag("header", _text("h1", title), _text("p", summary)),
        _tag("main", *_sections(sections)),
        _text("footer", f"Made by formbook {__version__}."),
    )
    page = tostring(_tag("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!DOCTYPE html>\n{page}\n"


def _sections(sections: Iterable[Section]) -> Iterator[Element]:
    no_pictures = None
    for section in sections:
        parts = [] if section.table is None else [_table(section.table)]
        if (full := section.full_table) is not None:
            parts.append(_tag("details", _text("summary", f"All {len(full):,}"), _table(full)))
        if section.plot is not None:
            try:
                address = picture(section.plot, section.size)
            except MissingExtraError as error:
                no_pictures = f"The pictures are left out, because {error}"
                continue
            except InputError as error:
                warn(f"the report leaves out {section.title.lower()}: {error}")
                continue
            parts.append(Element("img", src=address, alt=f"A plot: {section.title}"))
        yield _tag("section", _text("h2", section.title), _text("p", section.text), *parts)
    if no_pictures:
        warn(no_pictures)
        yield _text("aside", no_pictures)


def _table(frame: "pl.DataFrame") -> Element:
    kinds = [{"class": "number"} if column.dtype.is_numeric() else {} for column in frame]

    def row(tag: str, cells: Sequence[str]) -> Element:
        pairs = zip(cells, kinds, strict=True)
        return _tag("tr", *(_text(tag, cell.strip(), **kind) for cell, kind in pairs))

    columns = [lay_out({column.name: column.to_list()})[2:] for column in frame]
    header = _tag("thead", row("th", [name.replace("_", " ") for name in frame.columns]))
    body = _tag("tbody", *(row("td", cells) for cells in zip(*columns, strict=True)))
    return _tag("div", _tag("table", header, body))


def _tag(tag: str, *children: Element, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.extend(children)
    return element


def _text(tag: str, text: str, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.text = visible(text)
    return element
