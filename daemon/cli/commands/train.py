"""`kinact train`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from kinact.daemon.cli.options import ForceOption, ReadOption, read_options

log = logging.getLogger(__name__)

DataArgument = Annotated[
    list[Path],
    typer.Argument(
        help="Folders of clips, DATA/<label>/<recording>; recordings with a <stem>.labels.csv; or a public "
        "data set's folder."
    ),
]
RecipeOption = Annotated[
    str,
    typer.Option("--recipe", metavar="R", help="default (the best we have), or the papers' 3dmtg or egti."),
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs", metavar="N", min=1, help="Processes to use. Default: one per core, if there is much to do."
    ),
]


def _labels(name: str, text: str) -> typer.models.OptionInfo:
    return typer.Option(name, metavar="LABEL", help=f"{text} Repeatable; '*' is every label.")


PoseOption = Annotated[list[str] | None, _labels("--pose", "Teach this as a held pose.")]
MirrorOption = Annotated[list[str] | None, _labels("--mirror", "Accept this from either side of the body.")]
NoMirrorOption = Annotated[list[str] | None, _labels("--no-mirror", "Never mirror this gesture's examples.")]
KeepOption = Annotated[list[str] | None, _labels("--keep", "Also know this label of the starter model's.")]
EachCycleOption = Annotated[
    list[str] | None, _labels("--each-cycle", "Count each cycle of this, as of a squat.")
]
WholeRunOption = Annotated[
    list[str] | None, _labels("--whole-run", "Take a run of cycles of this for one action, as of a wave.")
]


def train(
    data: DataArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The model to write.")],
    recipe: RecipeOption = "default",
    pose: PoseOption = None,
    mirror: MirrorOption = None,
    no_mirror: NoMirrorOption = None,
    keep: KeepOption = None,
    each_cycle: EachCycleOption = None,
    whole_run: WholeRunOption = None,
    effort: Annotated[
        float, typer.Option(metavar="X", min=0.1, max=5, help="Train this many times as long as usual.")
    ] = 1.0,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, help="The same data and seed give the same model.")
    ] = 0,
    jobs: JobsOption = None,
    read: ReadOption = None,
    force: ForceOption = False,
) -> None:
    """Learn gestures from examples."""
    from joblib import cpu_count

    from kinact.daemon.cli.loading import load_examples, recipe_inputs
    from kinact.daemon.cli.progress import progress_bars
    from kinact.drivers.files import check_output
    from kinact.drivers.formats.inputs import input_files
    from kinact.models.recognition.store import save_model
    from kinact.models.training import fit
    from kinact.models.training.dataset import Choices
    from kinact.models.training.survey import find_labelled

    inputs, options = recipe_inputs(recipe), read_options(read)
    check_output(output, force, input_files(*data))
    items = find_labelled(data, options, inputs=inputs)
    choices = Choices(
        pose or (), mirror or (), no_mirror or (), each_cycle or (), whole_run or (), keep or ()
    )
    with progress_bars() as progress:
        examples = load_examples(items, inputs, options, jobs, progress)
        model = fit.train(examples, recipe, choices, seed, effort, progress, jobs=jobs or cpu_count())
    save_model(model, output)
    taught = ", ".join(
        f"{gesture.label} ({gesture.examples if model.owner(index) is model else 'built in'})"
        for index, gesture in enumerate(model.gestures)
    )
    log.info("Wrote %s, which needs %s and knows: %s.", output, model.describe()["needs"], taught)
