"""The marks in the forms that Canvas and Moodle import: who each student is, and one grade."""

from collections.abc import Callable, Iterator, Mapping

from tournaments.contest.marks.sheet import Mark, Marks
from tournaments.model import text
from tournaments.model.people import squashed


def _percentile(mark: Mark, marks: Marks) -> float | None:
    """Return the share of the ranked bots that it is not below."""
    return mark.rank and round(100 * (marks.ranked - mark.rank + 1) / marks.ranked, 1)


def _baselines(mark: Mark, _marks: Marks) -> int | None:
    return None if mark.beats is None else list(mark.beats.values()).count("yes")


GRADES: Mapping[str, Callable[[Mark, Marks], float | None]] = {
    "percentile": _percentile,
    "baselines": _baselines,
    "played": lambda mark, _: int(mark.row is not None),
    "rating": lambda mark, _: mark.row.figure[0] if mark.row else None,
}
"""A student with no grade gets an empty cell, which both sites leave ungraded."""

_CANVAS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
"""Its importer wants these first and in this order, and takes any other for an assignment."""
_MOODLE = {
    "Email address": ("emailaddress", "email"),
    "ID number": ("idnumber",),
    "Username": ("username",),
}


def gradebooks(marks: Marks, assignment: str, grade: str) -> Iterator[tuple[str, str]]:
    """Yield the site's name and the CSV file, for each site whose IDs the students have."""
    for site, sheet in (("canvas", _for_canvas), ("moodle", _for_moodle)):
        header, rows = sheet(marks)
        graded = [[*cells, GRADES[grade](mark, marks)] for mark, cells in rows]
        if site == "canvas":
            most = {"percentile": 100, "baselines": len(marks.baselines), "played": 1}.get(grade)
            graded.insert(0, ["Points Possible", *[""] * (len(header) - 1), most])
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
