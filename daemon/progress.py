"""Progress bars on stderr."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from kinact.models.training.fit import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each stage that is reported. Log lines appear above the bars."""
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description:<24}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    stages: dict[str, progress.TaskID] = {}
    with progress.Progress(
        *columns,
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bars:

        def report(stage: str, share: float) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage, total=1)
            bars.advance(stages[stage], share)

        def above(record: logging.LogRecord) -> bool:
            bars.console.out(record.getMessage(), highlight=False)
            return False

        handlers = logging.getLogger().handlers
        for handler in handlers:
            handler.addFilter(above)
        try:
            yield report
            for task in stages.values():
                bars.update(task, completed=1)
        finally:
            for handler in handlers:
                handler.removeFilter(above)
