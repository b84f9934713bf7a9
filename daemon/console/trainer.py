"""Runs `kinact train` beside the daemon, and puts its model to use."""

import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from kinact.daemon.console.catalogue import Catalogue
from kinact.daemon.console.library import Library, unused
from kinact.daemon.console.priority import lower_priority
from kinact.drivers.errors import KinactError

NICENESS = 10
#: The most remarks of one training that are shown.
MAX_ADVICE = 50

_PROGRESS = re.compile(r"(.+): (\d+)%")


@dataclass(frozen=True)
class Training:
    """How the latest training stands."""

    model: str
    state: Literal["running", "done", "failed", "stopped"] = "running"
    stage: str = "Starting"
    percent: int = 0
    advice: tuple[str, ...] = ()
    error: str = ""


class Trainer:
    """Each training writes a new, numbered model, so none is ever replaced."""

    def __init__(self, library: Library, catalogue: Catalogue) -> None:
        self.training: Training | None = None
        self._library, self._catalogue = library, catalogue
        self._process: subprocess.Popen[str] | None = None
        self._inputs: tuple[str, list[str]] = "", []
        self._stopped = False
        self._lock = threading.Lock()

    def start(self) -> None:
        """Begin to train, unless that has begun already."""
        with self._lock:
            if self.training is not None and self.training.state == "running":
                return
            data, folder = self._library.training_arguments(), self._library.folder
            _, kept = self._inputs = self._catalogue.inputs()
            folder.mkdir(parents=True, exist_ok=True)
            model = unused(folder / "model.kinact")
            command = [sys.executable, "-P", "-m", "kinact.daemon", "train", "--jobs=1", f"--output={model}"]
            self._process = subprocess.Popen(
                [*command, *(f"--keep={label}" for label in kept), *data],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            )
            lower_priority(self._process.pid, NICENESS)
            self._stopped, self.training = False, Training(str(model))
            threading.Thread(target=self._follow, args=(self._process, self.training), daemon=True).start()

    def stop(self) -> None:
        if self._process is not None:
            self._stopped = True
            self._process.kill()

    def _follow(self, process: subprocess.Popen[str], training: Training) -> None:
        last = ""
        with process:
            for line in filter(None, map(str.strip, process.stderr or ())):
                last = line.replace(f"{self._library.folder}{os.sep}", "")
                if progress := _PROGRESS.fullmatch(last):
                    training = replace(training, stage=progress[1], percent=int(progress[2]))
                elif not last.startswith(("Wrote ", "kinact: ")):
                    training = replace(training, advice=(*training.advice, last)[:MAX_ADVICE])
                self.training = training
        try:
            self.training = self._finish(training, process.returncode, last)
        except (KinactError, OSError) as error:
            self.training = replace(training, state="failed", error=str(error))

    def _finish(self, training: Training, code: int, last_words: str) -> Training:
        if self._stopped:
            return replace(training, state="stopped")
        if code:
            cause = last_words.partition("kinact: ")[2]
            raise KinactError(cause or f"Training ended unexpectedly, with the code {code}.")
        self._catalogue.add(Path(training.model), self._inputs)
        return replace(training, state="done")
