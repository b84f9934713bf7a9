"""Progress on stderr: bars on a terminal, and lines such as `Reading: 40%` anywhere else."""

import logging
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from kinact.models.training.trainer import Progress

#: Without a terminal, a line is printed each time a stage has advanced by this many percent.
STEP = 20


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Something to report each stage's progress to."""
    if not sys.stderr.isatty():
        yield _lines()
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description:<24}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    bars = progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=Console(stderr=True), redirect_stdout=False
    )
    stages: dict[str, progress.TaskID] = {}

    def report(stage: str, share: float) -> None:
        if stage not in stages:
            stages[stage] = bars.add_task(stage, total=1)
        bars.advance(stages[stage], share)

    def above_the_bars(record: logging.LogRecord) -> bool:
        bars.console.out(record.getMessage(), highlight=False)
        return False

    handler = logging.getLogger().handlers[0]
    with bars:
        handler.addFilter(above_the_bars)
        try:
            yield report
        finally:
            handler.removeFilter(above_the_bars)
        for task in stages.values():
            bars.update(task, completed=1)


def _lines() -> Progress:
    done: dict[str, float] = defaultdict(float)

    def report(stage: str, share: float) -> None:
        before, after = (int(100.5 * value / STEP) for value in (done[stage], done[stage] + share))
        done[stage] += share
        if after > before:
            print(f"{stage}: {min(after * STEP, 100)}%", file=sys.stderr, flush=True)

    return report
