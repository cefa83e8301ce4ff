"""The marks in the forms that Canvas and Moodle import: who each student is, and one grade."""

from collections.abc import Iterator

from tournaments.contest.marks.sheet import Mark, Marks
from tournaments.model import text
from tournaments.model.people import squashed

_CANVAS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
"""Its importer wants these first and in this order, and takes any other for an assignment."""
_MOODLE = {
    "Email address": ("emailaddress", "email"),
    "ID number": ("idnumber",),
    "Username": ("username",),
}


def gradebooks(marks: Marks, assignment: str) -> Iterator[tuple[str, str]]:
    """Yield the site's name and the CSV file, for each site whose IDs the students have."""
    for site, sheet in (("canvas", _for_canvas), ("moodle", _for_moodle)):
        header, rows = sheet(marks)
        graded = [[*cells, marks.grade_of(mark)] for mark, cells in rows]
        if site == "canvas":
            graded.insert(0, ["Points Possible", *[""] * (len(header) - 1), marks.top_grade])
        if rows:
            yield site, text.as_csv([[*header, assignment], *graded])


def _known(mark: Mark) -> dict[str, str]:
    return {squashed(heading): value for heading, value in mark.student.columns.items()}


def _for_canvas(marks: Marks) -> tuple[list[str], list[tuple[Mark, list[str]]]]:
    """An `ID` counts only beside `Student`, since another sheet's could be anyone's in Canvas."""
    rows = []
    for mark in marks.marks:
        known = _known(mark)
        own = known.get("canvasuserid") or (known.get("id", "") if "student" in known else "")
        ids = [own, known.get("sisuserid", ""), known.get("sisloginid", "")]
        if any(ids):
            rows.append(
                (mark, [known.get("student") or mark.student.name, *ids, known.get("section", "")])
            )
    return list(_CANVAS), rows


def _for_moodle(marks: Marks) -> tuple[list[str], list[tuple[Mark, list[str]]]]:
    rows = []
    for mark in marks.marks:
        known = _known(mark)
        ids = [
            next((known[key] for key in keys if known.get(key)), "") for keys in _MOODLE.values()
        ]
        if any(ids):
            rows.append((mark, [mark.student.name, *ids]))
    return ["Full name", *_MOODLE], rows
