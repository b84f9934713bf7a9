"""Spreads work on files over the cores, where that pays."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kinact.daemon.cli.terminal import set_up_logging

#: Bytes of recordings that take a few seconds on one core. For less, starting processes does not pay.
WORTH_SPREADING = 8_000_000


def count_jobs(paths: Sequence[Path], jobs: int | None) -> int:
    """The processes to use for these recordings: `jobs`, or one a core if there is much to do."""
    if jobs is None:
        files = (file for path in paths for file in (path.iterdir() if path.is_dir() else [path]))
        if len(paths) < 2 or sum(file.stat().st_size for file in files if file.is_file()) < WORTH_SPREADING:
            return 1
        from joblib import cpu_count

        jobs = cpu_count()
    return max(1, min(jobs, len(paths)))


def spread[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Iterator[Result]:
    """The result for each item, in order, as soon as it is there."""
    if jobs == 1:
        return map(work, items)
    from joblib import Parallel, delayed

    return Parallel(jobs, return_as="generator")(delayed(_in_worker)(work, item) for item in items)


def _in_worker[Item, Result](work: Callable[[Item], Result], item: Item) -> Result:
    set_up_logging()
    return work(item)
