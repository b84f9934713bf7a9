"""What the built-in labels lose when somebody teaches gestures beside them with `--keep`."""

from functools import partial

from benchmarks import datasets
from benchmarks.tables import heading, row
from benchmarks.yardstick.methods import Kinact
from benchmarks.yardstick.quiet import false_events
from benchmarks.yardstick.starter import label_mean, named, verdicts_of
from benchmarks.yardstick.starters import is_even, without_even_people
from benchmarks.yardstick.trials import Trial, percent
from kinact.models.training import fit
from kinact.models.training.dataset import Choices
from kinact.models.training.examples import Example
from tools.everyday_data import EVERYDAY, ordinary_life
from tools.starter_data import SOURCES, relabelled

#: UTD-MHAD's gestures that each even subject teaches. The tennis serve, a17, resembles a throw.
TAUGHT = {2: ("a06", "a08", "a16"), 4: ("a09", "a12", "a26"), 6: ("a11", "a17", "a19")}


def report(method: Kinact) -> None:
    starter = without_even_people(method)
    gestures = [example for name in SOURCES for example in relabelled(name) if is_even(example)]
    life = [example for name in EVERYDAY for example in ordinary_life(name) if is_even(example)]
    heading(
        "Taught beside built in", "Taught", "Built-in named once", "False events an hour", "Taught named once"
    )
    row("nothing", label_mean(verdicts_of((starter, e) for e in gestures)), false_events(starter, life), "")
    for person, labels in TAUGHT.items():
        own = [e for e in datasets.utd_mhad() if int(e.person) == person and e.spans[0].label in labels]
        first: list[Example] = [example for example in own if datasets.numbers(example.name)[2] <= 2]
        train = partial(fit.train, first, choices=Choices(keep=["*"]), starter=lambda: starter.model)
        both = method.trained(f"utd-mhad-{person}", train)
        again = [
            right for e in own if datasets.numbers(e.name)[2] > 2 for _, right in named(both, Trial.of(e))
        ]
        built_in = label_mean(verdicts_of((both, example) for example in gestures))
        row(", ".join(labels), built_in, false_events(both, life), percent(again))
