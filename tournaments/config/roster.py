"""Reads a list of people, as spreadsheets, Canvas and Moodle save it."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tournaments.config.headers import TITLE_LINES, possible_headers
from tournaments.config.reading import read_bytes, text_of
from tournaments.config.workbooks import first_sheet, is_workbook
from tournaments.model.errors import InputError, suggest
from tournaments.model.people import (
    ID_COLUMNS,
    Student,
    first_id,
    ids_in,
    spellings,
    squashed,
    told_apart,
)
from tournaments.model.setup import MAX_BOTS, MB
from tournaments.model.text import as_seen, harmless

MAX_BYTES = 8 * MB
MAX_PEOPLE = 5 * MAX_BOTS

_WHOLE = (
    *("name", "fullname", "student", "studentname", "entrant", "participant"),
    *("hovaten", "hoten", "displayname"),
)
_FIRST = ("firstname", "givenname", "forename", "first")
_LAST = ("lastname", "surname", "familyname", "last")
_KEPT = {*_WHOLE, *_FIRST, *_LAST, *ID_COLUMNS, "section"}
_TEAMS = ("team", "teamname", "groupname")
_PUBLIC = ("displayname", "nickname", "publicname")
_NOBODY = re.compile(
    r"(pointspossible|studenttest|teststudent|(grand|sub)?totals?|average|tong(cong|so))\d*"
)


@dataclass(frozen=True)
class Layout:
    """What the host says of a roster's columns. Whatever is left out is found by its heading."""

    name: str = ""
    """The heading of the names, or several with commas between, in the order that they go."""
    id: str = ""
    teams: str = ""
    family_first: bool = False
    """Whether a family name that stands apart goes before the given name."""

    def name_columns(self, header: Sequence[str]) -> list[str]:
        whole = squashed(self.name) in map(squashed, header)
        return list(filter(squashed, [self.name] if whole else self.name.split(",")))


def read_roster(path: Path, layout: Layout | None = None) -> list[Student]:
    return parse_roster(read_bytes(path, MAX_BYTES), str(path), layout or Layout())


def parse_roster(data: bytes, place: str, layout: Layout) -> list[Student]:
    """Read the people in a CSV file or an Excel workbook. Namesakes keep the same name."""
    try:
        header, rows = _table(
            first_sheet(data) if is_workbook(data) else text_of(data, place), layout
        )
        listed = list(_people(header, rows, layout))
    except (ValueError, csv.Error) as error:
        raise InputError(f"{place}: {error}") from None
    if not listed:
        raise InputError(f"{place}: there is nobody under its header")
    people = list({(p.name, *p.columns.values(), p.team): p for p in listed}.values())
    name, count = Counter(person.name.casefold() for person in labelled(people)).most_common(1)[0]
    if count > 1:
        raise InputError(f"{place}: {count} rows are {name!r}, and no ID or email tells them apart")
    return people


def labelled(people: Sequence[Student]) -> list[Student]:
    """Return the same people, with an ID after each namesake's name."""
    names = told_apart([p.name for p in people], [first_id(p.columns) for p in people])
    return [replace(person, name=name) for person, name in zip(people, names, strict=True)]


def _table(text: str, layout: Layout) -> tuple[list[str], Iterator[list[str]]]:
    lines = text.split("\n", TITLE_LINES)
    # A title such as `Student list` is no header, and one such as `Name` gives way to a fuller one.
    found: list[tuple[int, int, str, list[str]]] = []
    for number, separator, cells in possible_headers(lines, ",;\t|"):
        named = {*_KEPT, *map(squashed, layout.name_columns(cells))}
        known = [key for key in map(squashed, cells) if key in named or key in _TEAMS]
        if set(known) - {"section", *_TEAMS}:
            found.append((len(known), -number, separator, cells))
    if not found:
        raise ValueError(
            "it has no header. Its first row needs `Name`, or `First name` and `Last name`, and "
            "may have `ID`, `Email` and `Team`. If its names are under another heading, say which."
        )
    _, number, separator, header = max(found, key=lambda each: each[:2])
    rest = io.StringIO("\n".join(lines[-number:]))
    alone = len(header) == 1  # Then a comma is part of a name.
    return header, csv.reader(rest, delimiter="\t" if alone else separator, skipinitialspace=True)


def _people(header: Sequence[str], rows: Iterator[list[str]], layout: Layout) -> Iterator[Student]:
    keys, name_columns = list(map(squashed, header)), layout.name_columns(header)
    for heading in filter(None, (*name_columns, layout.id, layout.teams)):
        if squashed(heading) not in keys:
            raise ValueError(f"it has no column {heading.strip()!r}. {suggest(heading, header)}")
    kept, count = {*_KEPT, *map(squashed, name_columns)}, 0
    for row in rows:
        cells = [harmless(as_seen(cell[:200])) for cell in row]
        if any(cells[len(keys) :]):
            raise ValueError(f"the row of {cells[0]!r} has more cells than the header")
        given = {key: cell for key, cell in zip(keys, cells, strict=False) if cell}
        name = _name(given, name_columns, layout)
        if _is_nobody(name) or list(map(squashed, cells)) == keys:
            continue
        if (count := count + 1) > MAX_PEOPLE:
            raise ValueError(f"it has more than {MAX_PEOPLE:,} people, which is the limit")
        named = zip(map(as_seen, header), keys, strict=True)
        columns = {heading: given.get(key, "") for heading, key in named if key in kept}
        if layout.id and squashed(layout.id) not in ID_COLUMNS:
            columns["Student ID"] = given.get(squashed(layout.id), "")
        team = _first_of(given, [squashed(layout.teams)] if layout.teams else _TEAMS)
        display = _first_of(given, _PUBLIC)
        yield Student(name, columns, team, display="" if display == name else display)


def _first_of(given: dict[str, str], wanted: Sequence[str]) -> str:
    return next((given[key] for key in wanted if key in given), "")


def _name(given: dict[str, str], columns: Sequence[str], layout: Layout) -> str:
    parts = [_first_of(given, _FIRST), _first_of(given, _LAST)]
    parts = parts[::-1] if layout.family_first else parts
    if columns:
        whole = " ".join(filter(None, (given.get(squashed(heading)) for heading in columns)))
    else:
        whole = " ".join(parts) if all(parts) else _first_of(given, _WHOLE) or "".join(parts)
    whole = re.sub(r"^([^,]+), *([^,]+)$", r"\1 \2" if layout.family_first else r"\2 \1", whole)
    return whole or _first_of(given, ID_COLUMNS)


def _is_nobody(name: str) -> bool:
    """Say whether this is an empty row, a row of totals, or one that a gradebook adds."""
    return not squashed(name) or bool(_NOBODY.fullmatch(squashed(name))) or name == "Tổng"


class Roster:
    """Finds who a download is from."""

    def __init__(self, people: Sequence[Student]) -> None:
        self._by: dict[str, list[Student]] = defaultdict(list)
        for person in people:
            ids = [
                e.partition("@")[0].removeprefix("Participant ")
                for e in ids_in(person.columns).values()
            ]
            for key in {*spellings(person.name.partition(" (")[0]), *map(squashed, ids)}:
                self._by[key].append(person)

    def candidates(self, name: str, number: str) -> list[Student]:
        """A number alone is not trusted, since Moodle's is not the one in its roster."""
        named, numbered = self._by.get(squashed(name), []), self._by.get(number, [])
        found = [person for person in named if person in numbered] or named
        return numbered if not found and (name == "Participant" or " " not in name) else found

    def find(self, name: str, number: str) -> Student | None:
        found = self.candidates(name, number)
        return found[0] if len(found) == 1 else None

    def has_id(self, name: str, number: str) -> bool:
        return self.find(name, number) in self._by.get(number, [])
