"""The page that ``formbook report`` writes. It shows tables as the other commands do."""

from formbook.report.page import as_html
from formbook.report.sections import Subject, sections_on

__all__ = ["Subject", "as_html", "sections_on"]
