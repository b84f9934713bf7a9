"""`kinact evaluate`."""

import json as json_module
import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kinact.daemon.cli.commands.train import (
    DataArgument,
    EachCycleOption,
    JobsOption,
    KeepOption,
    MirrorOption,
    NoMirrorOption,
    PoseOption,
    WholeRunOption,
)
from kinact.daemon.cli.options import ForceOption, ModelOption, ReadOption
from kinact.daemon.cli.settings import ConfigOption, SensitivityOption, load_settings
from kinact.drivers.errors import KinactError

if TYPE_CHECKING:
    from kinact.daemon.config import Config
    from kinact.drivers.formats.labelled import Labelled
    from kinact.models.recognition.model import Model
    from kinact.models.training.dataset import Choices
    from kinact.models.training.trainer import Progress

log = logging.getLogger(__name__)

#: With more people than this, they are left out in this many groups.
MAX_FOLDS = 5
#: The confusions that are printed, unless JSON is asked for.
MAX_CONFUSIONS = 15


def evaluate(
    data: DataArgument,
    model: ModelOption = None,
    by_person: Annotated[
        bool,
        typer.Option(
            "--by-person", help="Instead of using a model, train without each person and test on them."
        ),
    ] = False,
    person_pattern: Annotated[
        str | None,
        typer.Option(
            metavar="REGEX", help="Finds the person in a file's name. Default: s01, p7, person-ana."
        ),
    ] = None,
    recipe: Annotated[
        str | None, typer.Option(metavar="R", help="With --by-person: default, 3dmtg or egti.")
    ] = None,
    pose: PoseOption = None,
    mirror: MirrorOption = None,
    no_mirror: NoMirrorOption = None,
    keep: KeepOption = None,
    each_cycle: EachCycleOption = None,
    whole_run: WholeRunOption = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an HTML report with charts.")
    ] = None,
    json: Annotated[
        bool,
        typer.Option("--json", help="Print the figures, the confusion matrix and each prediction as JSON."),
    ] = False,
    sensitivity: SensitivityOption = None,
    config: ConfigOption = None,
    jobs: JobsOption = None,
    read: ReadOption = None,
    force: ForceOption = False,
) -> None:
    """Measure a model: accuracy on clips; event F1, delay and false events on uncut recordings."""
    from kinact.daemon.cli.loading import map_items, recipe_inputs
    from kinact.daemon.cli.progress import progress_bars
    from kinact.drivers.files import check_output
    from kinact.drivers.formats.inputs import input_files
    from kinact.models.evaluation.results import Results, in_words, judge
    from kinact.models.recognition.store import STARTER, load_model
    from kinact.models.training.dataset import Choices
    from kinact.models.training.survey import find_labelled

    if by_person and model:
        raise KinactError("--by-person trains its own models. Leave out --model, or --by-person.")
    for name, value in {
        "--recipe": recipe,
        "--pose": pose,
        "--mirror": mirror,
        "--no-mirror": no_mirror,
        "--keep": keep,
        "--each-cycle": each_cycle,
        "--whole-run": whole_run,
    }.items():
        if value and not by_person:
            raise KinactError(
                f"{name} says how to train, and only --by-person trains. Add --by-person, or give {name} to "
                "`kinact train` and evaluate that model with --model."
            )
    recipe = recipe or "default"
    choices = Choices(
        pose or (), mirror or (), no_mirror or (), each_cycle or (), whole_run or (), keep or ()
    )
    settings = load_settings(config, model=model, sensitivity=sensitivity, read=read)
    if report:
        check_output(report, force, input_files(*data, config, settings.model or STARTER))
    given = None if by_person else load_model(settings.model)
    inputs = given.inputs if given else recipe_inputs(recipe)
    items = find_labelled(data, settings.read, person_pattern, inputs)
    results, people = Results(), defaultdict[str, Results](Results)
    with progress_bars() as progress:
        trials = [(given, items)] if given else _folds(items, recipe, choices, settings, jobs, progress)
        for trained, tested in trials:
            work = partial(
                judge, model=trained, read=settings.read, options=settings.engine_options, sweep=bool(report)
            )
            for outcome in map_items(work, _known(tested, trained), jobs):
                results.add(outcome)
                if by_person:
                    people[str(outcome.item.person)].add(outcome)
                progress("Evaluating", 1 / len(items))

    figures = results.summary()
    if json:
        each = {"people": {person: own.summary() for person, own in people.items()}} if by_person else {}
        details = {"confusion_matrix": results.confusion_matrix(), "predictions": results.predictions}
        print(json_module.dumps(figures | each | details))
    else:
        print(*in_words(figures), sep="\n")
        for person, own in sorted(people.items(), key=lambda item: item[0].zfill(20)):
            print(f"person {person}: {in_words(own.summary())[0]}")
        if figures["confusions"]:
            print("confusions (true -> given; background is no action, or no event):")
        for confusion in figures["confusions"][:MAX_CONFUSIONS]:
            print("{count:6}  {true} -> {given}".format(**confusion))
    if report:
        from kinact.daemon.cli.report import write_report

        used = (
            f"The {recipe} recipe, on people it has not seen,"
            if by_person
            else settings.model or "The starter model"
        )
        write_report(report, results, people, f"{used} on {len(items)} recordings.")
        log.info("Wrote %s.", report)


def _known(items: list[Labelled], model: Model) -> list[Labelled]:
    """Actions that the model was never taught count as background: it should keep quiet through them."""
    from kinact.drivers.formats.labels import BACKGROUND
    from kinact.models.training.survey import respelled

    items = [respelled(item, model.labels) for item in items]
    present = {label for item in items for label in item.labels}
    unknown = present.difference(model.labels, [BACKGROUND])
    if unknown and present.isdisjoint(model.labels):
        raise KinactError(
            f"The model knows none of the data's labels ({', '.join(sorted(unknown))}). "
            f"It has {', '.join(model.labels)}. Name the right one with --model."
        )
    if unknown:
        log.warning(
            "The model has no label %s; those actions count as background.", ", ".join(sorted(unknown))
        )
    return [
        replace(
            item,
            label=BACKGROUND if item.label in unknown else item.label,
            spans=tuple(span for span in item.spans if span.label not in unknown),
        )
        for item in items
    ]


def _folds(
    items: list[Labelled],
    recipe: str,
    choices: Choices,
    settings: Config,
    jobs: int | None,
    progress: Progress,
) -> Iterator[tuple[Model, list[Labelled]]]:
    """For each group of people, a model trained on all the others, and that group's recordings."""
    from kinact.daemon.cli.loading import load_examples, recipe_inputs
    from kinact.models.training.fit import train

    if nameless := next((item for item in items if item.person is None), None):
        raise KinactError(
            f"The name of {nameless.path} does not say who performs. Put s01, p7 or person-ana in each "
            "file's name, or give --person-pattern."
        )
    copies: set[Labelled] = set()
    examples = load_examples(items, recipe_inputs(recipe), settings.read, jobs, progress, copies.add)
    items = [item for item in items if item not in copies]
    people = sorted({str(item.person) for item in items})
    if len(people) < 2:
        raise KinactError(f"--by-person needs two people or more, but every recording is by {people[0]}.")
    folds = min(len(people), MAX_FOLDS)
    for fold in range(folds):
        out = people[fold::folds]
        taught = [example for example in examples if example.person not in out]
        model = train(taught, recipe, choices, progress=lambda stage, share: progress(stage, share / folds))
        yield model, [item for item in items if item.person in out]
