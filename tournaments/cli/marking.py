"""`marks` and `audit`."""

import json
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from tournaments.cli.options import (
    FamilyFirst,
    Folder,
    Force,
    IdColumn,
    Jobs,
    Json,
    MaxFaults,
    NameColumn,
)
from tournaments.cli.streams import say, tell
from tournaments.config.roster import Layout, read_roster
from tournaments.contest import audit as auditing
from tournaments.contest.marks.gradebooks import gradebooks
from tournaments.contest.marks.sheet import GRADES, LAST_COLUMNS, NO_VERDICT, marks_of
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.platform.resources import processors
from tournaments.platform.writing import check_file, first_bytes, writing_file, writing_folder
from tournaments.web.static_pages.feedback import pages


def marks(
    folder: Folder,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="The CSV file to write.", show_default="DIR/marks.csv"),
    ] = None,
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="Everyone who should have a row.")
    ] = None,
    name_column: NameColumn = "",
    id_column: IdColumn = "",
    family_first: FamilyFirst = False,
    assignment: Annotated[
        str, Option(metavar="NAME", help="The grade's heading, for Canvas and Moodle.")
    ] = "Croupier",
    grade: Annotated[
        str,
        Option(
            metavar="WHAT",
            help=f"The grade: {', '.join(GRADES)}.",
            show_default="percentile, but none after a knock-out",
        ),
    ] = "",
    ladder: Annotated[
        bool, Option("--ladder", help="Mark a contest by its ladder, and not by a final.")
    ] = False,
    max_faults: MaxFaults = 0,
    force: Force = False,
) -> None:
    """The pages, and the files for Canvas and Moodle, go beside it.

    Example: out --out marks.csv
    """
    layout = Layout(name_column, id_column, "", family_first)
    people = read_roster(roster, layout) if roster else ()
    found = marks_of(folder, people, max_faults, grade, ladder)
    out = out or (folder if folder.is_dir() else folder.parent) / "marks.csv"
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out must end in .csv, so {out} has not been written")
    check_file(out, _is_a_sheet_of_marks, force)
    sheets = {
        out.with_name(f"{out.stem}-{site}.csv"): sheet
        for site, sheet in gradebooks(found, assignment)
    }
    for path, sheet in sheets.items():
        check_file(path, partial(_has_the_heading_of, sheet), force)
    place = out.with_name(f"{out.stem}-feedback")
    with writing_folder(place, _holds_feedback, force, private=True) as drafts:
        for name, page in pages(found):
            (drafts / name).write_text(page, encoding="utf-8")
        with writing_file(out, _is_a_sheet_of_marks, force, private=True) as draft:
            draft.write_bytes(found.as_csv().encode())
    for path, sheet in sheets.items():
        with writing_file(path, partial(_has_the_heading_of, sheet), force, private=True) as draft:
            draft.write_bytes(sheet.encode())
    if undecided := [m for m in found.marks if m.beats and NO_VERDICT in m.beats.values()]:
        rows = [*found.baselines, *(mark.row for mark in undecided if mark.row)]
        names = [f"{row.bot} ({row.faults:,})" for row in rows if row.faults > max_faults]
        say(
            f"A `beat` column says {NO_VERDICT!r} in {text.plural(len(undecided), 'row')}, since "
            f"these forfeited games: {', '.join(names[:20])}. --max-faults N allows each N."
        )
    tell(f"Wrote {text.plural(len(found.marks), 'row')} to {out}, and a page for each to {place}.")
    for path in sheets:
        tell(
            f"{path} is ready to import. Its one grade is the {found.grade}, which --grade changes."
        )


def _has_the_heading_of(sheet: str, path: Path) -> bool:
    heading = sheet.lstrip("\ufeff").partition("\n")[0]
    return first_bytes(path).decode("utf-8-sig", "replace").partition("\n")[0] == heading


def _is_a_sheet_of_marks(path: Path) -> bool:
    """Say whether `marks` wrote this file.

    A sheet to which somebody has added columns is their own work, and so is not.
    """
    return first_bytes(path).splitlines()[0].endswith(",".join(LAST_COLUMNS).encode())


def _holds_feedback(folder: Path) -> bool:
    return all(b"<title>Feedback for " in first_bytes(page) for page in folder.glob("*.html"))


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
