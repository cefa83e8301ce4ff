"""`marks` and `audit`."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from tournaments.cli.options import Folder, Jobs, Json
from tournaments.cli.streams import say, tell
from tournaments.contest import audit as auditing
from tournaments.contest.marks import marks_of
from tournaments.files.roster import read_roster
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.processes.process import processors
from tournaments.web.feedback import pages


def marks(
    folder: Folder,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A CSV file.", show_default="DIR/marks.csv")
    ] = None,
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="Everyone who should have a row.")
    ] = None,
) -> None:
    """The pages go into a folder beside the file.

    Example: out --out marks.csv
    """
    found = marks_of(folder, read_roster(roster) if roster else ())
    out = out or (folder if folder.is_dir() else folder.parent) / "marks.csv"
    if out.suffix.lower() != ".csv" or (roster and out.exists() and out.samefile(roster)):
        raise InputError(
            f"--out must end in .csv, and not be the roster: {out} has not been written"
        )
    place = out.with_name(f"{out.stem}-feedback")
    place.mkdir(0o700, parents=True, exist_ok=True)
    for name, page in pages(found):
        (place / name).write_text(page, encoding="utf-8")
    with open(out, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(found.as_csv().encode())
    if found.warning:
        say(f"Warning: {found.warning}")
    tell(f"Wrote {text.plural(len(found.marks), 'row')} to {out}, and a page for each to {place}.")


def audit(folder: Folder, as_json: Json = False, jobs: Jobs = None) -> None:
    """It runs the bots again, as the tournament did. It exits 0 whatever it finds.

    Example: out
    """
    found = auditing.audit(folder, jobs or processors(), say)
    if as_json:
        json.dump(asdict(found), sys.stdout, indent=2)
        print()
        return
    pairs = dict.fromkeys(tuple(sorted(lead.bots)) for lead in found.leads)
    tell(f"{text.plural(len(pairs), 'pair')} worth a look." if pairs else "No pair stands out.")
    for pair in pairs:
        tell(f"\n{pair[0]} and {pair[1]}")
        for lead in (lead for lead in found.leads if tuple(sorted(lead.bots)) == pair):
            tell(f"  {lead.kind}: {lead.evidence}")
    tell("\n" + "\n".join(found.notes))
    if pairs:
        tell("These are reasons to look, and not verdicts: two people can have the same idea.")
