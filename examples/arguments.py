"""The command line that the examples share."""

import argparse
import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Arguments:
    """Where the contest's files are, where to write, and whether to cut the work down."""

    data: Path
    output: Path
    quick: bool


def parse(description: str, folder: str, output: str) -> Arguments:
    """Read the arguments. The data is in ``$FORMBOOK_DATA/folder`` unless a folder is given."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    usual = Path(root, folder) if (root := os.environ.get("FORMBOOK_DATA")) else None
    parser.add_argument("data", nargs="?", type=Path, default=usual, help="the contest's folder")
    parser.add_argument("-o", "--output", type=Path, default=output, help="default: %(default)s")
    parser.add_argument("--quick", action="store_true", help="a reduced run of a few seconds")
    given = parser.parse_args()
    if given.data is None or not given.data.is_dir():
        parser.error(
            f"give the folder of the contest's files, or put it at $FORMBOOK_DATA/{folder}"
        )
    if given.output.is_dir() or not given.output.parent.is_dir():
        parser.error(f"the output must be a file in a folder that exists, not {given.output}")
    return Arguments(**vars(given))
