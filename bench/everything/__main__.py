"""Times every public operation, with its peak memory: ``python -m bench.everything``. Linux only.

An operation's name is its row and column in a table, such as "Kalman predict" or "read pandas".
"""

import argparse
import re
import tempfile
import warnings
from pathlib import Path

import formbook as fb
from bench.everything.measuring import Results
from bench.everything.operations import OPERATIONS
from bench.everything.printing import print_results
from bench.everything.workload import SIZES, STEPPING_STONE, Workload


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.everything", description=__doc__)
    parser.add_argument("sizes", nargs="*", help=f"any of {', '.join(SIZES)}; by default, all")
    parser.add_argument("--only", default="", metavar="REGEX", help="a filter on the names")
    parser.add_argument(
        "--limit",
        type=float,
        default=2.5,
        metavar="SECONDS",
        help="leave out what the smaller sizes project to take longer (default: %(default)s)",
    )
    parser.add_argument("--list", action="store_true", help="only print the names")
    given = parser.parse_args()
    if unknown := set(given.sizes) - set(SIZES):
        parser.error(f"unknown size {unknown.pop()!r}; choose from {', '.join(SIZES)}")
    operations = [each for each in OPERATIONS if re.search(given.only, each.name, re.IGNORECASE)]
    if not operations:
        parser.error(f"no operation matches {given.only!r}; --list shows them")
    if given.list:
        print(*(operation.name for operation in operations), sep="\n")
        return

    warnings.simplefilter("ignore", fb.FormbookWarning)
    sizes = [size for name, size in SIZES.items() if name in (given.sizes or SIZES)]
    results = Results(operations, given.limit)
    with tempfile.TemporaryDirectory() as folder:
        results.warm_up(Workload(SIZES["400"], Path(folder)))
    for size in sorted(sizes + [STEPPING_STONE] * (len(sizes) > 1)):
        with tempfile.TemporaryDirectory() as folder:
            results.measure(Workload(size, Path(folder)))
    print_results(results, [size.games for size in sizes])


if __name__ == "__main__":
    main()
