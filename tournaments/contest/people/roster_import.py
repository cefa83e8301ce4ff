"""Works out what a roster would change in a contest, before anything is changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tournaments.config.roster import labelled
from tournaments.contest.people.entrants import PublicNames, folded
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

    def has_new_nickname(self, given: Mapping[str, str]) -> bool:
        """One that a roster has `given` before does not replace a name that they chose since."""
        before = (given.get(self.person.id), self.person.display) if self.person else ()
        return self.student.display not in ("", *before)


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
    return _with_corrected_ids(rows, [p for p in people if p.id not in claimed])


def _with_corrected_ids(rows: Sequence[Row], unlisted: Sequence[Person]) -> list[Row]:
    """Match a new row with someone of its name whom the roster no longer has.

    Only one kind of ID may differ, and the roster must have most of the contest. Otherwise the row
    is more likely a namesake's.
    """
    missing = defaultdict[str, list[Person]](list)
    for person in (person for person in unlisted if person.kind != "joined"):
        missing[folded(person.name)].append(person)
    new = Counter(folded(row.student.name) for row in rows if not row.person)
    is_whole = sum(bool(row.person) or folded(row.student.name) in missing for row in rows) > len(
        [person for person in unlisted if folded(person.name) not in new]
    )

    def corrected(row: Row) -> Row:
        found = missing[name := folded(row.student.name)]
        if row.person or not is_whole or (new[name], len(found)) != (1, 1):
            return row
        mine, theirs = _ids(row.student), _ids(found[0])
        differing = [kind for kind in mine.keys() & theirs.keys() if mine[kind] != theirs[kind]]
        return Row(row.student, found[0]) if len(differing) == 1 else row

    return list(map(corrected, rows))


def teams_of(store: ContestStore, rows: Sequence[Row]) -> dict[str, Person]:
    """Return the roster's teams that are in the contest already, by the roster's names for them.

    A team whose members are all listed under one new name has only been renamed.
    """
    listed = defaultdict[str, list[Person]](list)
    for row in (row for row in rows if row.student.team):
        listed[row.student.team] += [row.person] if row.person else []
    teams = {name: team for name in listed if (team := store.people.team_called(name))}
    for name, members in listed.items():
        before = {person.team for person in members if person.team}
        team = store.people.get(before.pop()) if len(before) == 1 and name not in teams else None
        if (
            team
            and team not in teams.values()
            and all(person in members for person in store.people.members(team.id))
        ):
            teams[name] = team
    return teams


def preview(store: ContestStore, roster: Sequence[Student]) -> Preview:
    rows, people = match(store, roster), store.people.all()
    teams, names, nicknames = teams_of(store, rows), PublicNames(store), store.facts.nicknames
    described = [
        [*_changes(row, label.name, teams), *_nickname(row, label.name, names, nicknames)]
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


def _changes(row: Row, label: str, teams: Mapping[str, Person]) -> Iterator[str]:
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
    if student.team and not (student.team in teams and teams[student.team].id == person.team):
        yield f"Moved: {label} joins the team {student.team}"


def _nickname(row: Row, label: str, names: PublicNames, given: Mapping[str, str]) -> Iterator[str]:
    if not row.has_new_nickname(given):
        return
    if not names.is_free(row.student.display, row.person.id if row.person else None):
        yield f"Taken: {label} cannot be shown as {row.student.display}, which is another's name"
    elif row.person:
        yield f"Changed: {label} is shown as {row.student.display}"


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
