"""Works out what a roster would change in a contest, before anything is changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tournaments.config.roster import labelled
from tournaments.contest.people.entrants import folded
from tournaments.model.errors import InputError, Problems
from tournaments.model.people import Student, ids_in, squashed
from tournaments.model.text import plural
from tournaments.store.contest import ContestStore
from tournaments.store.contest.people import Person

_SAME_KIND = {"emailaddress": "email", "login": "loginid", "studentnumber": "studentid"}


@dataclass(frozen=True)
class Row:
    """One row of a roster."""

    student: Student
    person: Person | None
    """Who it is, if they are in the contest already."""


@dataclass(frozen=True)
class Preview:
    rows: Sequence[Row]
    changes: Sequence[str]
    twins: Sequence[str]
    """The names that may be one person's, or be taken for each other."""
    summary: str


def _ids(of: Student | Person) -> dict[str, str]:
    return {_SAME_KIND.get(key, key): value.casefold() for key, value in ids_in(of.columns).items()}


def _conflict(one: Student, other: Person) -> bool:
    """Say whether they have different values for one kind of ID."""
    mine, theirs = _ids(one), _ids(other)
    return any(mine[kind] != theirs[kind] for kind in mine.keys() & theirs.keys())


def match(store: ContestStore, roster: Sequence[Student]) -> list[Row]:
    """A row is whoever has its ID. Only where no ID can tell is it whoever has its name."""
    people = [person for person in store.people.all().values() if not person.is_team]
    by_id: dict[tuple[str, str], list[Person]] = defaultdict(list)
    by_name: dict[str, list[Person]] = defaultdict(list)
    for person in people:
        for entry in _ids(person).items():
            by_id[entry].append(person)
        if person.kind != "joined":  # Anyone with the code could have typed a classmate's name.
            by_name[folded(person.name)].append(person)

    def candidates(student: Student) -> list[Person]:
        found = list({p.id: p for entry in _ids(student).items() for p in by_id[entry]}.values())
        agreeing = [person for person in found if not _conflict(student, person)]
        namesakes = [person for person in found if folded(person.name) == folded(student.name)]
        if found and not (agreeing or namesakes):
            raise InputError(
                f"{student.name} shares an ID or an address with {found[0].name}, who is in the "
                "contest, but their other details differ. Correct the row, or remove that person."
            )
        named = by_name[folded(student.name)]
        return agreeing or namesakes or [p for p in named if not _conflict(student, p)]

    rows, claimed = [], dict[str, str]()
    with Problems() as problems:
        for student, label in zip(roster, labelled(roster), strict=True):
            found = problems.read(candidates, student) or []
            if len(found) > 1:
                problems.add(
                    InputError(
                        f"{label.name} could be any of {len(found)} people in the contest. "
                        "Give the row an ID or an address."
                    )
                )
            elif found and claimed.setdefault(found[0].id, label.name) != label.name:
                both = f"{claimed[found[0].id]} and {label.name}"
                problems.add(
                    InputError(
                        f"{both} could both be {found[0].name}, who is in the contest. "
                        "Rename or remove that person first."
                    )
                )
            rows.append(Row(student, found[0] if found else None))
    return rows


def preview(store: ContestStore, roster: Sequence[Student]) -> Preview:
    rows, people = match(store, roster), store.people.all()
    described = [
        list(_changes(row, label.name, people))
        for row, label in zip(rows, labelled(roster), strict=True)
    ]
    matched = {row.person.id for row in rows if row.person}
    others = [p.name for p in people.values() if not (p.is_team or p.id in matched)]
    new, same = len(rows) - len(matched), described.count([])
    summary = (
        f"The roster has {plural(len(rows), 'row')}: {new:,} new, {len(matched) - same:,} changed "
        f"and {same:,} unchanged."
    )
    if others:
        summary += f" {len(others):,} in the contest are not on it, and stay as they are."
    twins = list(_twins([row.student.name for row in rows], others))
    return Preview(rows, [line for lines in described for line in lines], twins, summary)


def _changes(row: Row, label: str, people: dict[str, Person]) -> Iterator[str]:
    student, person = row.student, row.person
    if not person:
        yield f"New: {label}" + (f", in the team {student.team}" if student.team else "")
        return
    if student.name != person.name:
        yield f"Renamed: {person.name} becomes {student.name}"
    before = ids_in(person.columns)
    for kind, value in ids_in(student.columns).items():
        if before.get(kind) != value:
            yield f"Changed: {label} gets {value}" + (
                f" in place of {before[kind]}" if kind in before else ""
            )
    if student.team and not (
        person.team and folded(people[person.team].name) == folded(student.team)
    ):
        yield f"Moved: {label} joins the team {student.team}"


def _twins(listed: Sequence[str], others: Sequence[str]) -> Iterator[str]:
    """Names that are the same but for their accents, their case or the order of their words."""

    def plain(name: str) -> tuple[str, ...]:
        return tuple(
            sorted(map(squashed, name.casefold().replace("đ", "d").replace("ł", "l").split()))
        )

    groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in (*listed, *others):
        groups[plain(name)].append(name)
    for key in dict.fromkeys(map(plain, listed)):
        if len(names := groups[key]) > 1:
            yield f"{' and '.join(names[:10])} look alike, and are taken for different people."
