"""Tunes every model on earlier games and scores it on later ones.

``python -m bench.forecasts [name ...]``. The table goes to standard output, and the tuned settings
to standard error.
"""

import argparse
import sys
import time
import warnings
from collections.abc import Iterator, Sequence

import numpy as np

import formbook as fb
from bench import protocols
from bench.harness import machine, print_table
from bench.protocols import PROTOCOLS, Protocol
from formbook.catalogue import MODELS
from formbook.models.compiled import CompiledModel

BLANK = "-"


def tuned(model: CompiledModel, protocol: Protocol) -> str:
    folds = protocol.online_tuning if model.online else protocol.batch_tuning
    try:
        model.check_games(folds[0].train)
    except fb.InputError:  # It needs a column that these games lack.
        return BLANK
    if not any(parameter.search for parameter in model.parameters().values()):
        return f"{protocol.score(model):.4f}"
    start = time.perf_counter()
    best = fb.tune(model, folds, protocol.metric).model
    print(f"{time.perf_counter() - start:.1f} s: {best!r}", file=sys.stderr)
    return f"{protocol.score(best):.4f}"


def automatic(protocol: Protocol) -> tuple[str, str]:
    """The score of Auto, which chooses once on the games before the test period; and its time."""
    auto, first = fb.Auto(protocol.metric), protocol.test[0]
    start = time.perf_counter()
    if first.walk:
        score = fb.evaluate(auto, fb.Fold(first.train, first.test, walk=True), auto.metric).score
    else:
        auto.fit(first.train)
        forecasts = [auto.refitted(fold.train).predict_proba(fold.test) for fold in protocol.test]
        tests = fb.concat(fold.test for fold in protocol.test)
        score = fb.score(tests, np.concatenate(forecasts), auto.metric)
    return f"{score:.4f}", f"{time.perf_counter() - start:.1f}"


def published(protocol: Protocol) -> str:
    if protocol.published is None:
        return BLANK
    return f"{fb.score(protocol.test[0].test, protocol.published, protocol.metric):.4f}"


def rows(chosen: Sequence[Protocol], models: Sequence[str], peers: bool) -> Iterator[list[str]]:
    yield ["test games", *(f"{sum(len(fold.test) for fold in p.test):,}" for p in chosen)]
    yield ["FiveThirtyEight's Elo", *map(published, chosen)]
    if peers:
        from bench.peers import smoothers

        for name, peer in smoothers.PEERS.items():
            scores = (smoothers.tuned_score(peer, protocol) for protocol in chosen)
            yield [name, *(BLANK if score is None else f"{score:.4f}" for score in scores)]
    for model in (MODELS[name]() for name in models if name != "auto"):
        yield [f"`{type(model).__name__}`", *(tuned(model, protocol) for protocol in chosen)]
    if "kalman" in models:
        yield ["`Kalman`, untuned", *(f"{p.score(fb.Kalman()):.4f}" for p in chosen)]
    if "auto" in models:
        scores, seconds = zip(*map(automatic, chosen), strict=True)
        yield ["`Auto`", *scores]
        yield ["`Auto`'s seconds", *seconds]


def main() -> None:
    models = [name for name, model in MODELS.items() if issubclass(model, CompiledModel)]
    models.append("auto")
    parser = argparse.ArgumentParser(description=__doc__)
    known = [*PROTOCOLS, *models]
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}; by default, all")
    parser.add_argument("--peers", action="store_true", help="add kickscore and whr; they are slow")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"unknown names: {', '.join(unknown)}")
    warnings.simplefilter("ignore", fb.FormbookWarning)

    def asked_for(names: Sequence[str]) -> Sequence[str]:
        return [name for name in names if name in arguments.names] or names

    chosen = {name: PROTOCOLS[name]() for name in asked_for(list(PROTOCOLS))}
    header = ["model", *(f"{name}, `{protocol.metric}`" for name, protocol in chosen.items())]
    print(machine(), end="\n\n")
    print_table(header, rows(list(chosen.values()), asked_for(models), arguments.peers))
    print(
        f"\nIn a walk, batch models refit every {protocols.DAYS_BETWEEN_REFITS} days. They are"
        f" tuned on the last {protocols.YEARS_OF_BATCH_TUNING} years of the tuning period,"
        f" refitting every {protocols.DAYS_BETWEEN_REFITS_IN_TUNING} days."
    )


if __name__ == "__main__":
    main()
