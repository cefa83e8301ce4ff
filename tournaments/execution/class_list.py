"""Matches the students of a `[field]` with those that its tournament has had so far."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from tournaments.model.people import Student
from tournaments.model.tournament import Tournament


def with_stored_names(tournament: Tournament, before: Sequence[Student]) -> Tournament:
    """Give each submission the name that it has had, and a new one the next that is free.

    Someone whose name has been put right on the roster is known by what they handed in.
    """
    now = {student.name: student for student in tournament.students}
    earlier = {each.name: each for each in before if each.bot}
    renamed = [each for name, each in earlier.items() if name not in now]
    for student in (each for each in now.values() if each.bot and each.name not in earlier):
        for other in renamed:
            if other.file == student.file or other.source == student.source:
                earlier[student.name] = earlier.pop(other.name)
                renamed.remove(other)
                break
    names: dict[str, str] = {}
    for student in now.values():
        had = earlier.get(student.name)
        if student.bot and had and had.bot not in names.values():
            names.setdefault(student.bot, had.bot)
    taken = {each.bot for each in before} | {b.name for b in tournament.bots if b.entry != "field"}
    free = (name for number in count(1) if (name := f"Entrant {number}") not in taken)
    names |= {
        b.name: next(free) for b in tournament.bots if b.entry == "field" and b.name not in names
    }

    def carried(student: Student) -> Student:
        """Someone whose file has gone, or cannot be read, still has the games that it played."""
        if student.bot or student.name not in earlier:
            return replace(student, bot=names.get(student.bot, ""))
        had = earlier[student.name]
        return replace(student, bot=had.bot, file=student.file or had.file)

    students = (*map(carried, now.values()), *renamed)
    return replace(tournament.renamed(names), students=students)


def set_aside(tournament: Tournament, problems: Mapping[str, str]) -> Tournament:
    """Take out these bots, and give each one's students the reason."""
    students = (replace(s, problem=problems.get(s.bot, s.problem)) for s in tournament.students)
    return replace(tournament.renamed(dict.fromkeys(problems, "")), students=tuple(students))
