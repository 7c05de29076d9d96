"""What commands show of a model that is made of others."""

from contextlib import suppress

from formbook.cli.messages import note
from formbook.ensemble.base import Ensemble
from formbook.ensemble.mixed import Mixed
from formbook.errors import InputError
from formbook.games import as_moment
from formbook.models import Model


def rated_by(model: Model) -> Model:
    """The single model whose ratings stand for this one's."""
    return rated_by(model.rated_by_) if isinstance(model, Ensemble) else model


def without_hindsight(model: Model, at: object) -> Model:
    """A blend as it would have been chosen at that time. Later games must not tune its members."""
    games = model.learned.games
    if at is None or not isinstance(model, Ensemble):
        return model
    played = games.clock <= as_moment("at", at, games)
    return model.clone().fit(games[played]) if played.any() and not played.all() else model


def note_backtest(model: Model) -> None:
    """Give a blend's backtest in a line, if there are games enough for one."""
    if isinstance(model, Mixed):
        with suppress(InputError):
            summary = model.report().summary
            note(f"Its blend of {', '.join(m.name for m in model.members_)} had {summary}.")
