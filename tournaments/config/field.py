"""Turns a folder of submissions into a field of bots, and says whose each one is."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from tournaments.bots.program import ProgramBot
from tournaments.config.bots import MAX_NAME, read_archive
from tournaments.config.downloads import Item, Sender, by_sender, latest, refuse_to_guess
from tournaments.config.roster import Roster, labelled
from tournaments.model import text
from tournaments.model.errors import InputError, Problems
from tournaments.model.people import Student, squashed
from tournaments.model.setup import MAX_BOTS


class Field(NamedTuple):
    students: Sequence[Student] = ()
    """Everyone who handed something in, or is on the roster."""
    bots: Sequence[ProgramBot] = ()
    """The bots that could be read."""
    passed_over: Sequence[str] = ()
    """A line for each file that is no part of what counts, with the reason."""


def read_field(
    folder: Path, roster: Sequence[Student], taken: Collection[str], hosts: Collection[Path] = ()
) -> Field:
    """`hosts` are the host's own files, which may lie in the folder too."""
    roster = labelled(roster)
    handed = _by_student(folder, roster, taken, hosts)
    if len(handed) + len(taken) > MAX_BOTS:
        raise InputError(f"{len(handed):,} submissions is over the limit of {MAX_BOTS:,} bots")
    passed_over: list[str] = []
    read = _one_for_each_team([_read(folder, *each, passed_over.append) for each in handed])

    # Bots are numbered by their files' hashes, since the order of the names would give them away.
    bots = sorted(((bot, s.name) for s, bot in read if bot), key=lambda e: (e[0].source, e[1]))
    free = (name for name in (f"Entrant {number}" for number in count(1)) if name not in taken)
    numbered = {owner: replace(bot, name=next(free), entry="field") for bot, owner in bots}
    students = {
        s.name: replace(
            s, bot=numbered[s.name].name, display=s.display or bot.display, source=bot.source
        )
        if bot
        else s
        for s, bot in read
    }
    teams = {s.team: s for s in students.values() if s.team}
    for person in (person for person in roster if person.name not in students):
        shared = replace(teams.get(person.team, person), name=person.name, columns=person.columns)
        students[person.name] = shared
    listed = {person.name for person in roster}
    # A download that is named after a team stands only for its members.
    everyone = [s for s in students.values() if s.name in listed or not s.team]
    return Field(everyone, list(numbered.values()), passed_over)


def _by_student(
    folder: Path, roster: Sequence[Student], taken: Collection[str], hosts: Collection[Path]
) -> list[tuple[Student, list[Item]]]:
    known, teams = Roster(roster), {squashed(p.team): p.team for p in roster if p.team}
    people: dict[tuple[str, str], Student] = {}
    handed: dict[tuple[str, str], list[list[Item]]] = defaultdict(list)
    with Problems() as problems:
        for sender, items in by_sender(folder, known, hosts).items():
            found = [] if sender.is_anonymous else known.candidates(sender.name, sender.number)
            if len(found) > 1:
                either = " or ".join(person.name for person in found[:10])
                problems.add(refuse_to_guess(items, f"they could be from {either}"))
            key = (found[0].name, "") if found else (text.as_seen(sender.name), sender.number)
            team = teams.get(squashed(sender.name), "")
            people[key] = found[0] if found else Student(key[0], _columns(sender, roster), team)
            handed[key].append(items)
        for key, lots in handed.items():
            if sum(any(item.is_program for item in items) for items in lots) > 1:
                why = f"they are named in different ways, and all seem to be from {key[0]}"
                problems.add(refuse_to_guess([item for items in lots for item in items], why))
    names = _names(people, taken)
    return [
        (replace(people[key], name=name), [*chain(*handed[key])]) for key, name in names.items()
    ]


def _columns(sender: Sender, roster: Sequence[Student]) -> dict[str, str]:
    """Return what a download's name tells a gradebook, if there is no roster to go by."""
    if roster or sender.is_anonymous or not sender.number:
        return {}
    return ({"Student": sender.name} if sender.is_from_canvas else {}) | {"ID": sender.number}


def _read(
    folder: Path, student: Student, items: Sequence[Item], pass_over: Callable[[str], None]
) -> tuple[Student, ProgramBot | None]:
    def shown(item: Item) -> str:
        return text.harmless(os.path.relpath(item.path, folder))

    student = replace(student, file=text.harmless(items[-1].path.name))
    try:
        counted = latest(items)
        student = replace(student, file=shown(counted.main), late=counted.main.late)
        for item in (item for item in items if item not in counted.items):
            why = f"{student.file} counts in its place" if item.is_program else "it is not code"
            pass_over(f"{shown(item)}: {why}")
        return student, read_archive(counted.archive, "bot", "the submission", uploaded=True)
    except InputError as error:  # An `OSError` is this machine's fault, and stops the run.
        return replace(student, problem=str(error).replace(f"{folder}/", "")), None


def _one_for_each_team(
    read: Sequence[tuple[Student, ProgramBot | None]],
) -> list[tuple[Student, ProgramBot | None]]:
    """Keep one bot for each team.

    Members may each hand in the same bot. Which of two different ones counts is for the host.
    """
    teams: dict[str, list[tuple[Student, ProgramBot | None]]] = defaultdict(list)
    for entry in read:
        teams[entry[0].team].append(entry)
    kept = teams.pop("", [])
    with Problems() as problems:
        for team, entries in teams.items():
            if len({bot.source for _, bot in entries if bot}) > 1:
                files = ", ".join(student.file for student, bot in entries if bot)
                advice = "Leave only the one that counts in the folder."
                problems.add(
                    InputError(f"the team {team} has handed in different bots: {files}. {advice}")
                )
            kept.append(max(entries, key=lambda entry: entry[1] is not None))
    return kept


def _names(people: Iterable[tuple[str, str]], taken: Collection[str]) -> dict[tuple[str, str], str]:
    """Namesakes get their numbers."""
    counts, used, names = Counter(name for name, _ in people), set(map(text.as_seen, taken)), {}
    for name, number in sorted(people):
        plain = text.harmless(name)[: MAX_NAME - 25] or "unnamed"
        if number and (counts[name] > 1 or name in ("Participant", "anon")):
            plain += f" ({number[:15]})"
        spare = (f"{plain} ({n})" if n > 1 else plain for n in range(1, len(used) + 2))
        used.add(free := next(each for each in spare if each not in used))
        names[name, number] = free
    return names
