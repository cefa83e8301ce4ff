"""Plays a file that defines `choose` and never calls `run`: `python -m croupier_bot FILE`."""

import runpy
import sys
from pathlib import Path

from croupier_bot import run

_MODULE = "bot"


def main(file: Path) -> None:
    sys.path.insert(0, str(file.resolve().parent))
    names = runpy.run_path(str(file), run_name=_MODULE)
    classes = [
        each
        for each in names.values()
        if isinstance(each, type) and each.__module__ == _MODULE and hasattr(each, "choose")
    ]
    if "choose" not in names and len(classes) != 1:
        sys.exit(f"{file.name} needs a function `choose(turn)`, or else to call `run` with its bot")
    run(names.get("choose") or classes[0])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
