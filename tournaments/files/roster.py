"""Reads a list of people, as spreadsheets, Canvas and Moodle save it."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tournaments.files.reading import read_text
from tournaments.model.errors import InputError, suggest
from tournaments.model.people import Student, spellings, squashed
from tournaments.model.setup import MAX_BOTS, MB
from tournaments.model.text import as_seen, harmless

MAX_BYTES = 8 * MB
MAX_PEOPLE = 5 * MAX_BOTS

_WHOLE = ("name", "fullname", "student", "studentname", "entrant", "participant", "displayname")
_FIRST = ("firstname", "givenname", "forename", "first")
_LAST = ("lastname", "surname", "familyname", "last")
_IDS = (
    *("sisloginid", "username", "login", "loginid", "email", "emailaddress", "studentid"),
    *("studentnumber", "idnumber", "sisuserid", "canvasuserid", "userid", "id", "identifier"),
)
_KEPT = {*_WHOLE, *_FIRST, *_LAST, *_IDS, "section"}
_TEAMS = ("team", "teamname", "groupname")
_NOBODY = ("pointspossible", "studenttest", "teststudent")
_TITLE_LINES = 100


def read_roster(path: Path, teams: str | None = None) -> list[Student]:
    """`teams` names the column that says who shares a bot."""
    return parse_roster(read_text(path, MAX_BYTES), str(path), teams)


def parse_roster(text: str, place: str, teams: str | None = None) -> list[Student]:
    try:
        header, rows = _table(text)
        people = list(_people(header, rows, teams))
    except (ValueError, csv.Error) as error:
        raise InputError(f"{place}: {error}") from None
    if not people:
        raise InputError(f"{place}: there is nobody under its header")
    return _told_apart(people, place)


def _table(text: str) -> tuple[list[str], Iterator[list[str]]]:
    lines = text.split("\n", _TITLE_LINES)
    # A title such as `Student list` is no header, and one such as `Name` gives way to a fuller one.
    found: list[tuple[int, int, str, list[str]]] = []
    for number, line in enumerate(lines[:_TITLE_LINES]):
        for separator in ",;\t|":
            cells = next(
                csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), []
            )
            known = [key for key in map(squashed, cells) if key in _KEPT or key in _TEAMS]
            if set(known) - {"section", *_TEAMS}:
                found.append((len(known), -number, separator, cells))
    if not found:
        raise ValueError(
            "it has no header. Its first row needs `Name`, or `First name` and `Last name`, and "
            "may have `ID`, `Email` and `Team`."
        )
    _, number, separator, header = max(found, key=lambda each: each[:2])
    rest = io.StringIO("\n".join(lines[1 - number :]))
    alone = len(header) == 1  # Then a comma is part of a name.
    return header, csv.reader(rest, delimiter="\t" if alone else separator, skipinitialspace=True)


def _people(
    header: Sequence[str], rows: Iterator[list[str]], teams: str | None
) -> Iterator[Student]:
    keys = list(map(squashed, header))
    if teams and squashed(teams) not in keys:
        raise ValueError(f"it has no column {teams!r}. {suggest(teams, header)}")
    count = 0
    for row in rows:
        cells = [harmless(as_seen(cell[:200])) for cell in row]
        if any(cells[len(keys) :]):
            raise ValueError(f"the row of {cells[0]!r} has more cells than the header")
        given = {key: cell for key, cell in zip(keys, cells, strict=False) if cell}

        def first_of(wanted: Sequence[str], given: dict[str, str] = given) -> str:
            return next((given[key] for key in wanted if key in given), "")

        parts = first_of(_FIRST), first_of(_LAST)
        name = " ".join(filter(None, parts if all(parts) else [first_of(_WHOLE)]))
        name = name or "".join(parts) or first_of(_IDS)
        if squashed(name) in _NOBODY or not squashed(name) or list(map(squashed, cells)) == keys:
            continue
        if (count := count + 1) > MAX_PEOPLE:
            raise ValueError(f"it has more than {MAX_PEOPLE:,} people, which is the limit")
        named = zip(map(as_seen, header), keys, strict=True)
        yield Student(
            re.sub(r"^([^,]+), *([^,]+)$", r"\2 \1", name),
            {heading: given.get(key, "") for heading, key in named if key in _KEPT},
            first_of([squashed(teams)] if teams else _TEAMS),
        )


def ids_of(person: Student) -> list[str]:
    known = {squashed(heading): value for heading, value in person.columns.items()}
    return [known[key] for key in _IDS if known.get(key)]


def _told_apart(listed: Sequence[Student], place: str) -> list[Student]:
    people = list({(p.name, *p.columns.values(), p.team): p for p in listed}.values())
    counts = Counter(person.name.casefold() for person in people)
    named = [
        replace(p, name=f"{p.name} ({ids_of(p)[0]})")
        if counts[p.name.casefold()] > 1 and ids_of(p)
        else p
        for p in people
    ]
    name, count = Counter(person.name.casefold() for person in named).most_common(1)[0]
    if count > 1:
        raise InputError(f"{place}: {count} rows are {name!r}, and no ID or email tells them apart")
    return named


class Roster:
    """Finds who a download is from."""

    def __init__(self, people: Sequence[Student]) -> None:
        self._by: dict[str, list[Student]] = defaultdict(list)
        for person in people:
            ids = [each.partition("@")[0].removeprefix("Participant ") for each in ids_of(person)]
            for key in {*spellings(person.name.partition(" (")[0]), *map(squashed, ids)}:
                self._by[key].append(person)

    def find(self, name: str, number: str) -> Student | None:
        """A number alone is not trusted, since Moodle's is not the one in its roster."""
        named, numbered = self._by.get(squashed(name), []), self._by.get(number, [])
        found = [person for person in named if person in numbered] or named
        if not found and (name == "Participant" or " " not in name):
            found = numbered
        return found[0] if len(found) == 1 else None
