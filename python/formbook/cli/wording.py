"""Rewrites a message for Python users, such as "pass dayfirst=True", for the command line."""

import re

import typer

from formbook.registry import MODELS

_QUOTED = r"""'[^']*'|"[^"]*\""""
# Quoted values and calls are matched only to be left alone: they hold the user's own words.
_KEYWORD = re.compile(
    rf"(?<!\w)(?:{_QUOTED}|\w+\([^()]*\))"
    rf"|(?<![^\s(])(?P<name>\w+)=(?P<value>{_QUOTED}|\{{[^{{}}]*\}}|-?\w+(?:\.\d+)?)?"
)
_PHRASES = {
    "or kfold": "or --kfold",
    "use BradleyTerry, or Colley": "use --model bradley-terry, or colley",
    "use bootstrap": "use --bootstrap 1000",
}


def for_command_line(message: str, context: typer.Context) -> str:
    """Name the command's options where the message names Python's keywords."""
    # An option's Python name is that of the keyword it is passed as.
    options = {option.name: option for option in context.command.params}
    settings = {name for model in MODELS.values() for name in model.parameters()}

    def reword(keyword: re.Match[str]) -> str:
        name, value = keyword["name"], keyword["value"]
        if name not in options:
            return f"--set {keyword[0]}" if name in settings and value else keyword[0]
        flag, opposite = options[name].opts[0], options[name].secondary_opts
        if value == "False":
            return opposite[0] if opposite else f"{flag} none"
        if value and value.endswith("...}"):
            value = options[name].metavar
        elif value and value.startswith("{"):
            value = re.sub(r"""[{}'"]|(?<=,) """, "", value).replace(": ", "=")
        return flag if value in (None, "True") else f"{flag} {value}"

    for phrase, reworded in _PHRASES.items():
        message = message.replace(phrase, reworded)
    return _KEYWORD.sub(reword, message)
