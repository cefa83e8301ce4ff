"""What a search for parameters has found so far, kept so that it can be resumed."""

import json
from collections.abc import Sequence
from pathlib import Path

from referee.options import Value
from tournaments.model.errors import InputError
from tournaments.platform.writing import writing_file

FILE_NAME = "tuning.json"
VERSION = 1


class TuningFile:
    def __init__(
        self, folder: Path, subjects: Sequence[str], seed: str, force: bool = False
    ) -> None:
        """The first of `subjects` is a hash of all that the trials' values depend on.

        The others are what earlier releases made of the same things.
        """
        self.folder, self._subjects, self.seed = folder, subjects, seed
        self.trials: list[tuple[dict[str, Value], float]] = []
        self.checks: dict[str, list[float]] = {}
        if (path := folder / FILE_NAME).exists():
            try:
                self._read(path, force)
            except (ValueError, LookupError, TypeError):
                raise InputError(f"{path} is damaged. Choose another --out folder.") from None

    def _read(self, path: Path, force: bool) -> None:
        kept = json.loads(path.read_bytes())
        if kept["version"] > VERSION:
            raise InputError(f"{path} was written by a newer version of Croupier.")
        if kept["subject"] not in self._subjects:
            if force:
                return
            raise InputError(
                f"{self.folder} holds a search with other files, ranges or options. It has been "
                "left as it is. Choose another --out folder, or replace it with --force."
            )
        self.seed, self.checks = str(kept["seed"]), dict(kept["checks"])
        self.trials = [(dict(setting), float(value)) for setting, value in kept["trials"]]

    def add_trial(self, setting: dict[str, Value], value: float) -> None:
        self.trials.append((setting, value))
        self._write()

    def add_check(self, key: str, figures: list[float]) -> None:
        self.checks[key] = figures
        self._write()

    def _write(self) -> None:
        kept = {"version": VERSION, "subject": self._subjects[0], "seed": self.seed}
        with writing_file(self.folder / FILE_NAME, force=True) as draft:  # `_read` has checked it.
            draft.write_text(json.dumps(kept | {"trials": self.trials, "checks": self.checks}))
