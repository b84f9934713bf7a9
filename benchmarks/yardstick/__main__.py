"""Measures kinact and its peers, and prints Markdown tables. Sections of one run share trained models."""

import argparse
import logging
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.yardstick import clips, few, following, keeping, quiet, robust, starter, streams
from benchmarks.yardstick.methods import Kinact, Method
from benchmarks.yardstick.starters import FOLDS
from tools.starter_data import SOURCES

#: The sections that compare methods, and those that measure kinact alone.
COMPARISONS = {
    "streams": lambda methods, options: streams.report(methods),
    "robust": lambda methods, options: robust.report(methods),
    "clips": lambda methods, options: clips.report(methods, options.splits),
    "few": lambda methods, options: few.report(methods, options.people, options.examples),
}
OWN = {
    "starter": lambda kinact, options: starter.report(kinact, options.leave_out),
    "quiet": lambda kinact, options: quiet.report(kinact),
    "following": lambda kinact, options: following.report(kinact),
    "keeping": lambda kinact, options: keeping.report(kinact),
}
SECTIONS = COMPARISONS | OWN
METHODS = ("kinact", "minirocket", "multirocket", "dtw")
#: Less than the shipped model's, as five are trained.
STARTER_EFFORT = 5.0


def peer(name: str, effort: float) -> Method:
    from benchmarks.yardstick.peers import PEERS

    return PEERS[name](effort)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.yardstick", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; by default all")
    add("--methods", type=lambda text: text.split(","), default=METHODS, help=f"default: {','.join(METHODS)}")
    add("--effort", type=float, default=1.0, help="scales training; 0.1 is a quick check (default: 1)")
    add(
        "--starter-effort",
        type=float,
        help=f"for kinact's starter models (default: {STARTER_EFFORT:g} x effort)",
    )
    add(
        "--models",
        type=Path,
        metavar="FOLDER",
        help="keep kinact's models here, and use those that are there",
    )
    add("--splits", type=int, default=10, help="clips: the number of random splits (default: 10)")
    add("--people", type=int, default=4, help="few: the number of people who teach (default: 4)")
    add(
        "--examples",
        type=int,
        nargs="+",
        choices=few.COUNTS,
        default=few.COUNTS,
        help="few: for each gesture",
    )
    add(
        "--leave-out",
        nargs="+",
        default=FOLDS,
        metavar="SET[+SET]",
        help="starter: one model each",
    )
    options = parser.parse_args()
    left_out = [name for fold in options.leave_out for name in fold.split("+")]
    for given, known in ((options.sections, SECTIONS), (options.methods, METHODS), (left_out, SOURCES)):
        if unknown := set(given).difference(known):
            parser.error(f"{min(unknown)!r} is none of {', '.join(known)}")
    if set(options.methods) != {"kinact"} and not find_spec("aeon"):
        parser.error("the peers need benchmarks/requirements-peers.txt; or give --methods kinact")
    return options


def main() -> None:
    options = parse()
    logging.disable(logging.WARNING)  # Advice on the examples is meant for whoever recorded them.
    with TemporaryDirectory() as scratch:
        (folder := options.models or Path(scratch)).mkdir(exist_ok=True)
        kinact = Kinact(options.effort, options.starter_effort or STARTER_EFFORT * options.effort, folder)
        methods = [kinact if name == "kinact" else peer(name, options.effort) for name in options.methods]
        for section in options.sections or SECTIONS:
            SECTIONS[section](kinact if section in OWN else methods, options)


if __name__ == "__main__":
    main()
