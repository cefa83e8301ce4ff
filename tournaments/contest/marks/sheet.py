"""A row for every student, from a tournament or a contest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tournaments.config.roster import Roster, labelled
from tournaments.contest.finals.results import entrants_bots, place_of_final
from tournaments.model import text
from tournaments.model.errors import InputError, suggest
from tournaments.model.people import DisplayNames, Student, ids_in
from tournaments.ratings.rows import Standing
from tournaments.records.ranking import ranking_of
from tournaments.store.contest import ContestStore, is_contest, reading
from tournaments.store.naming import ShownStore, names_of_people, open_shown
from tournaments.store.reader import Store
from tournaments.store.unplayed import how_far, will_go_on

LAST_COLUMNS = ("team", "late", "submission", "reason")
CLEARLY = 0.975
NO_VERDICT = "no verdict"
GRADES = ("percentile", "finish", "baselines", "played", "rating")
_NO_DEFAULT_GRADE = (
    "the finishing order and the ratings can disagree here, so choose a --grade. `finish` goes by "
    "how far each bot got, as the standings do, and `percentile` by its rating over all its games."
)


@dataclass(frozen=True)
class Mark:
    student: Student
    bot: str = ""
    row: Standing | None = None
    rank: int | None = None
    """Its place in the standings, among the students' bots alone, as the next three are."""
    rank_by_rating: int | None = None
    best: int | None = None
    worst: int | None = None
    """These are the ranks that the intervals allow."""
    beats: Mapping[str, str] | None = None
    """Whether it is clearly above each baseline: `yes`, `no`, or `NO_VERDICT` after forfeits."""
    struck: bool = False

    @property
    def status(self) -> str:
        if self.struck:
            return "disqualified"
        if self.row:
            return "played"
        if self.student.problem:
            return "set aside"
        return "no games" if self.student.file else "no submission"


@dataclass(frozen=True)
class Marks:
    place: Path
    """The entrant's place in the games that the marks come from."""
    naming: DisplayNames
    marks: Sequence[Mark]
    baselines: Sequence[Standing]
    ranked: int
    grade: str
    """One of `GRADES`."""

    @property
    def top_grade(self) -> int | None:
        return {"baselines": len(self.baselines), "played": 1, "rating": None}.get(self.grade, 100)

    def grade_of(self, mark: Mark) -> float | None:
        """A student with no grade gets an empty cell, which gradebooks leave ungraded."""
        if self.grade == "played":
            return int(mark.row is not None)
        if not (mark.row and mark.rank and mark.rank_by_rating):
            return None
        if self.grade == "baselines":
            return list((mark.beats or {}).values()).count("yes")
        if self.grade == "rating":
            return mark.row.figure[0]
        rank = mark.rank if self.grade == "finish" else mark.rank_by_rating
        return round(100 * (self.ranked - rank + 1) / self.ranked, 1)

    def as_csv(self) -> str:
        """Return the marks as a sheet for the host to read.

        `gradebooks` has the files for importing.
        """
        kept = dict.fromkeys(heading for mark in self.marks for heading in mark.student.columns)
        own = ["name", "status", "rank", "best_rank", "worst_rank", "rating", "low", "high"]
        own += ["games", "faults", *(f"beat {row.bot}" for row in self.baselines)]
        own += ["grade", *LAST_COLUMNS]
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
            rows.append([*known, student.name, *standing, self.grade_of(mark), *notes])
        return text.as_csv(rows)


def _yes(truth: bool) -> str:
    return "yes" if truth else "no"


def marks_of(
    folder: Path,
    roster: Sequence[Student] = (),
    max_faults: int = 0,
    grade: str = "",
    from_ladder: bool = False,
) -> Marks:
    """A contest's marks are from its latest final, unless they are to be `from_ladder`."""
    if grade and grade not in GRADES:
        raise InputError(f"there is no grade {grade!r:.40}. {suggest(grade, GRADES)}")
    with open_shown(folder) as store:
        if will_go_on(store):
            raise InputError(
                f"the tournament in {store.path.parent} is not finished: it has {how_far(store)}, "
                "too few to mark anyone by. Run the same `croupier run` command to finish it."
            )
        naming = store.naming
        if not is_contest(store):
            marks = _with_roster(_of_a_tournament(store, naming), roster)
            return _rated(store, marks, max_faults, grade)
    with reading(folder) as contest:
        if from_ladder:
            marks = _with_roster(_of_a_contest(contest, naming, None), roster)
            return _rated(ShownStore(contest, naming), marks, max_faults, grade)
        if not (final := place_of_final(contest)):
            raise InputError(
                "there has been no final, and bots play unequal games on the ladder. Play the "
                "final, or ask for marks from the ladder with --ladder."
            )
        with open_shown(final, naming=naming) as store:
            if not store.is_finished():
                raise InputError("the final is not over yet")
            marks = _with_roster(_of_a_contest(contest, naming, store.setup.bots), roster)
            return _rated(store, marks, max_faults, grade)


def _of_a_tournament(store: Store, naming: DisplayNames) -> list[Mark]:
    """Return a mark for each student of a tournament.

    Without a `[field]`, every bot but the house's stands for a student. The version that counts is
    the last that played.
    """
    versions, seated = store.setup.versions(), store.stored.bots_with_games()
    house = {each.name for each in store.entries() if each.entry.startswith("house ")}
    counted = {
        bot: next((each for each in reversed(own) if each in seated), own[-1])
        for bot, own in versions.items()
    }
    shown = names_of_people(store.stored, public=False).shown
    students = store.students() or [
        Student(shown(bot), file=shown(bot), bot=bot)
        for bot in versions
        if counted[bot] not in house
    ]
    return [
        Mark(each, naming.shown(counted.get(each.bot, each.bot)), struck=naming.is_struck(each.bot))
        for each in students
    ]


def _of_a_contest(
    store: ContestStore, naming: DisplayNames, finalists: Sequence[str] | None
) -> list[Mark]:
    """Return a mark for each person, with their entrant's version.

    If there was a final, that is the version that played in it.
    """
    people, labels, off, struck = (
        store.people.all(),
        store.people.labels(),
        store.ladder.disabled(),
        store.people.struck(),
    )
    submissions = store.submissions.all()
    latest = {each.entrant: each for each in reversed(submissions)}
    counted = (
        store.submissions.chosen()
        if finalists is None
        else [e for e in submissions if e.name in finalists]
    )
    playing, marks = {each.entrant: each for each in counted}, []
    for person in (person for person in people.values() if not person.is_team):
        own, last = playing.get(person.entrant), latest.get(person.entrant)
        problem = struck.get(person.entrant, "")
        if not problem and person.entrant in off and not (own and finalists):
            own, problem = None, "the host disabled it"
        elif not (own or problem) and last:
            problem = (
                last.output
                if last.status == "failed"
                else "it was not in the final"
                if finalists
                else ""
            )
        bot, team = naming.shown(own.name) if own else "", labels.get(person.team or "", "")
        student = Student(labels[person.id], person.columns, team, bot, problem=problem)
        marks.append(Mark(student, bot, struck=person.entrant in struck))
    return marks


def _with_roster(marks: list[Mark], roster: Sequence[Student]) -> list[Mark]:
    roster = labelled(roster)
    known, left, found = Roster(roster), {person.name: person for person in roster}, []
    for mark in marks:
        student = mark.student
        name, number = student.name.partition(" (")[0], student.columns.get("ID", "")
        person = left.get(student.name) or known.find(name, number)
        if person and not _is_a_namesake(student, person) and left.pop(person.name, None):
            student = replace(student, name=person.name, columns=person.columns)
        found.append(replace(mark, student=student))
    return [*found, *map(Mark, left.values())]


def _is_a_namesake(student: Student, person: Student) -> bool:
    """Say whether their IDs differ. The number in a Moodle download's name is in no roster."""
    mine, theirs = ids_in(student.columns), ids_in(person.columns)
    shared = set() if list(student.columns) == ["ID"] else mine.keys() & theirs.keys()
    return bool(shared) and all(mine[kind] != theirs[kind] for kind in shared)


def _rated(store: ShownStore, marks: Sequence[Mark], max_faults: int, grade: str) -> Marks:
    ranking, theirs = ranking_of(store), {mark.bot for mark in marks}
    played = {row.bot for row in ranking.rows if row.games}
    students = ranking.among(played & theirs)
    by_rating = students.with_finish({}).by_name
    replaced = (old for each in store.setup.format.extensions for old, _ in each.replaced)
    hosts = played - theirs - entrants_bots(store) - set(map(store.naming.shown, replaced))
    baselines = [ranking.by_name[name] for name in ranking.names if name in hosts]
    disagree = any(row.rank != by_rating[row.bot].rank for row in students.rows)
    if not grade and (ranking.ties or disagree):
        raise InputError(_NO_DEFAULT_GRADE)

    def beats(row: Standing, baseline: Standing) -> str:
        if (ranking.chance_better(row.bot, baseline.bot) or 0) <= CLEARLY:
            return "no"
        return NO_VERDICT if max(row.faults, baseline.faults) > max_faults else "yes"

    def rated(mark: Mark) -> Mark:
        if not (row := students.by_name.get(mark.bot)):
            return mark
        _, low, high = row.figure
        return replace(
            mark,
            row=row,
            rank=row.rank,
            rank_by_rating=by_rating[row.bot].rank,
            best=min(1 + sum(other.figure[1] > high for other in students.rows), row.rank),
            worst=max(sum(other.figure[2] >= low for other in students.rows), row.rank),
            beats={baseline.bot: beats(row, baseline) for baseline in baselines},
        )

    marks = sorted(map(rated, marks), key=lambda m: (not m.rank, m.rank, m.student.name))
    return Marks(store.path, store.naming, marks, baselines, len(students.rows), grade or GRADES[0])
