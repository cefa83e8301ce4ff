"""A row for every student, from a tournament or a contest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tournaments.contest.final import place_of_final
from tournaments.files.roster import Roster
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.model.people import Student
from tournaments.results.ratings.rows import Standing
from tournaments.results.ratings.standings import ratings_of
from tournaments.results.ratings.stored import tally_store
from tournaments.store.contest import ContestStore, is_contest, reading
from tournaments.store.reader import Store, open_store
from tournaments.store.unplayed import how_far, will_go_on

LAST_COLUMNS = ("team", "late", "submission", "reason")
CLEARLY = 0.975
NO_VERDICT = "no verdict"


@dataclass(frozen=True)
class Mark:
    student: Student
    bot: str = ""
    row: Standing | None = None
    rank: int | None = None
    """Among the students' bots, as are the best and the worst that the intervals allow."""
    best: int | None = None
    worst: int | None = None
    beats: Mapping[str, str] | None = None
    """Whether it is clearly above each baseline: `yes`, `no`, or `NO_VERDICT` after forfeits."""

    @property
    def status(self) -> str:
        if self.row:
            return "played"
        if self.student.problem:
            return "set aside"
        return "no games" if self.student.file else "no submission"


@dataclass(frozen=True)
class Marks:
    place: Path
    """Of the games that they are from."""
    marks: Sequence[Mark]
    baselines: Sequence[Standing]
    ranked: int
    warning: str

    def as_csv(self) -> str:
        """The roster's own columns come first, as Canvas needs."""
        kept = dict.fromkeys(heading for mark in self.marks for heading in mark.student.columns)
        own = ["name", "status", "rank", "best_rank", "worst_rank", "rating", "low", "high"]
        own += ["games", "faults", *(f"beat {row.bot}" for row in self.baselines)]
        own += LAST_COLUMNS
        headings = [heading for heading in kept if heading.lower() not in own]
        rows: list[Sequence[object]] = [[*headings, *own]]
        for mark in self.marks:
            student, row = mark.student, mark.row
            figures = [*row.figure, row.games, row.faults] if row else [None, None, None, 0, 0]
            beats = [mark.beats[each.bot] if mark.beats else "no" for each in self.baselines]
            known = [student.columns.get(heading, "") for heading in headings]
            standing = [mark.status, mark.rank, mark.best, mark.worst, *figures, *beats]
            reason = " ".join(student.problem.split())[:1000]
            notes = [student.team, _yes(student.late), student.file, reason]
            rows.append([*known, student.name, *standing, *notes])
        return text.as_csv(rows)


def _yes(truth: bool) -> str:
    return "yes" if truth else "no"


def marks_of(folder: Path, roster: Sequence[Student] = (), max_faults: int = 0) -> Marks:
    """A contest's are from its latest final, or else from its ladder."""
    with open_store(folder) as store:
        if will_go_on(store):
            raise InputError(
                f"the tournament in {store.path.parent} is not finished: it has {how_far(store)}, "
                "too few to mark anyone by. Run the same `croupier run` command to finish it."
            )
        if not is_contest(store):
            others = (each.name for each in store.entries() if not each.entry.startswith("house "))
            own = store.students() or [Student(name, file=name) for name in others]
            entries = [(s, s.name if s.file and not s.problem else "") for s in own]
            return _marks(store, _with_roster(entries, roster), None, max_faults)
    with reading(folder) as contest:
        entries, final = _with_roster(_entries(contest), roster), place_of_final(contest)
        if not final:
            public = [block for block, over in contest.blocks(0).items() if over]
            return _marks(contest, entries, public, max_faults)
    with open_store(final) as store:
        if not store.is_finished():
            raise InputError("the final is not over yet")
        played = {name.rpartition(" v")[0]: name for name in store.setup.bots}
        entries = [(s, played.get(s.team or s.name, bot)) for s, bot in entries]
        return _marks(store, entries, None, max_faults)


def _entries(store: ContestStore) -> list[tuple[Student, str]]:
    people, off = store.people().values(), store.disabled()
    teams, chosen = {person.team for person in people}, {e.entrant: e for e in store.chosen()}
    latest, entries = {each.entrant: each for each in reversed(store.submissions())}, []
    for person in (person for person in people if person.name not in teams):
        own = chosen.get(person.entrant) or latest.get(person.entrant)
        student = Student(person.name, person.columns, person.team or "", own.name if own else "")
        if person.entrant in off:
            student = replace(student, problem="the host disabled it")
        elif own and own.status == "failed":
            student = replace(student, problem=own.output)
        entries.append((student, "" if student.problem else student.file))
    return entries


def _with_roster(
    entries: list[tuple[Student, str]], roster: Sequence[Student]
) -> list[tuple[Student, str]]:
    known, left, found = Roster(roster), {person.name: person for person in roster}, []
    for student, bot in entries:
        person = left.get(student.name) or known.find(student.name, student.columns.get("ID", ""))
        if person and left.pop(person.name, None):
            student = replace(student, name=person.name, columns=person.columns)
        found.append((student, bot))
    return [*found, *((person, "") for person in left.values())]


def _marks(
    store: Store,
    entries: Sequence[tuple[Student, str]],
    blocks: Sequence[int] | None,
    max_faults: int,
) -> Marks:
    ids, ratings = store.ids(), ratings_of(tally_store(store, blocks=blocks))
    rows = {row.bot: row for row in ratings.standings(list(ids)) if row.games}
    theirs = {bot for _, bot in entries}
    ranked = [row for row in rows.values() if row.bot in theirs]
    baselines = [rows[name] for name in store.setup.bots if name in rows and name not in theirs]

    def beats(row: Standing, baseline: Standing) -> str:
        if (ratings.chance_better(ids[row.bot], ids[baseline.bot]) or 0) <= CLEARLY:
            return "no"
        return NO_VERDICT if max(row.faults, baseline.faults) > max_faults else "yes"

    def mark(student: Student, bot: str) -> Mark:
        if not (row := rows.get(bot)):
            return Mark(student)
        value, low, high = row.figure
        return Mark(
            student,
            bot,
            row,
            1 + sum(other.figure[0] > value for other in ranked),
            1 + sum(other.figure[1] > high for other in ranked),
            len(ranked) - sum(other.figure[2] < low for other in ranked),
            {baseline.bot: beats(row, baseline) for baseline in baselines},
        )

    marks = sorted(
        (mark(*each) for each in entries), key=lambda m: (not m.rank, m.rank, m.student.name)
    )
    warning = "" if blocks is None else "There has been no final, so these are from the ladder."
    return Marks(store.path, marks, baselines, len(ranked), warning)
