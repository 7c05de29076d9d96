"""Draw the README's picture: FORMBOOK_DATA=folder python docs/images/make.py.

The games are men's football internationals from github.com/martj42/international_results (CC0).
"""

import os
from pathlib import Path

import polars as pl

import formbook as fb
from formbook import plots

TEAMS = ["Spain", "Brazil", "Germany", "Japan", "Hungary"]

games = fb.read(Path(os.environ["FORMBOOK_DATA"]) / "football" / "results.csv")
history = fb.Kalman().fit(games).history()
# Only gaps between ratings mean anything, and the whole scale drifts over a century.
year, rating = pl.col("time").dt.year(), pl.col("rating")
lead = rating - rating.top_k(30).mean().over(year)
yearly = history.filter(year >= 1950, pl.struct("competitor", year).is_last_distinct())
ax = plots.history(yearly.with_columns(lead), TEAMS, bands=False)
ax.set_title("Men's international football, rated by Kalman", loc="left")
ax.set_ylabel("log-odds above the year's top 30")
ax.margins(x=0.01)
ax.figure.set_size_inches(9, 3.8)
ax.figure.savefig(Path(__file__).with_name("history.png"), dpi=100)
