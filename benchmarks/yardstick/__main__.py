"""Measures kinact and its peers, and prints Markdown tables. Sections of one run share trained models."""

import argparse
import logging
from importlib.util import find_spec

from benchmarks.yardstick import clips, few, quiet, robust, starter, streams
from benchmarks.yardstick.methods import Kinact, Method
from tools.starter_data import SOURCES
from tools.train_starter import EFFORT

SECTIONS = {
    "streams": lambda methods, options: streams.report(methods),
    "robust": lambda methods, options: robust.report(methods),
    "starter": lambda methods, options: starter.report(methods, options.leave_out),
    "quiet": lambda methods, options: quiet.report(methods, options.leave_out),
    "clips": lambda methods, options: clips.report(methods, options.splits),
    "few": lambda methods, options: few.report(methods, options.people, options.examples),
}
METHODS = ("kinact", "minirocket", "multirocket", "dtw")


def method_class(name: str) -> type[Method]:
    if name == "kinact":
        return Kinact
    from benchmarks.yardstick.peers import PEERS

    return PEERS[name]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.yardstick", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; by default all")
    add("--methods", type=lambda text: text.split(","), default=METHODS, help=f"default: {','.join(METHODS)}")
    add("--effort", type=float, default=1.0, help="scales training; 0.1 is a quick check (default: 1)")
    add("--starter-effort", type=float, help=f"for kinact's starter models (default: {EFFORT:g} x effort)")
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
        default=starter.FOLDS,
        metavar="SET[+SET]",
        help="starter, quiet: one model each",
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
    starter_effort = options.starter_effort or EFFORT * options.effort
    methods = [method_class(name)(options.effort, starter_effort) for name in options.methods]
    for section in options.sections or SECTIONS:
        SECTIONS[section](methods, options)


if __name__ == "__main__":
    main()
