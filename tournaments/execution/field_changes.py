"""Lets bots join and leave a tournament that has begun."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from tournaments.model.errors import InputError
from tournaments.model.people import Student
from tournaments.model.setup import Extension, Setup, Tournament
from tournaments.model.text import listed
from tournaments.store.database import FILE_NAME
from tournaments.store.reader import Store, open_store
from tournaments.store.unplayed import remaining_schedule


def begun_bots(folder: Path) -> set[str]:
    if not (folder / FILE_NAME).exists():
        return set()
    with open_store(folder) as store:
        return set(store.setup.bots)


def _why_sealed(setup: Setup) -> str:
    """Return why the field cannot change, if it cannot."""
    if setup.format.stages:
        return "its pairings follow from its results"
    if setup.format.deals:
        return "its deals come from a file, and have been played"
    if setup.format.schedule == "ladder":
        return "it is a contest, which `croupier serve` runs"
    return "the clock decides its rounds" if setup.format.timed else ""


def field_as_begun(tournament: Tournament, folder: Path, say: Callable[[str], None]) -> Tournament:
    """Give each submission the name that it began with, and a late one the next that is free."""
    with open_store(folder) as store:
        begun, before = store.setup, {each.name: each for each in store.students()}
    taken = {*begun.bots, *(each.bot for each in before.values())}
    taken |= {bot.name for bot in tournament.bots if bot.entry != "field"}
    free = (name for number in count(1) if (name := f"Entrant {number}") not in taken)
    names, sealed = (
        {student.bot: "" for student in tournament.students if student.bot},
        _why_sealed(begun),
    )
    for student in (each for each in tournament.students if each.bot):
        if (earlier := before.get(student.name, Student(""))).bot in begun.playing:
            names[student.bot] = earlier.bot
    for student in (each for each in tournament.students if each.bot and not names[each.bot]):
        if not sealed:
            names[student.bot] = next(free)
        elif student.file != before.get(student.name, Student("")).file:
            say(f"Warning: {student.file} came after this began, and is left out: {sealed}.")
    now = {s.name: replace(s, bot=names[s.bot]) for s in tournament.students if names.get(s.bot)}
    late = {name: each for name, each in now.items() if each.bot not in begun.bots}
    renamed = ((bot, names.get(bot.name, bot.name)) for bot in tournament.bots)
    bots = [replace(bot, name=name) for bot, name in renamed if name]
    challengers = (names.get(bot, bot) for bot in tournament.setup.format.challengers)
    setup = replace(tournament.setup, bots=tuple(bot.name for bot in bots))
    setup = setup.with_format(challengers=tuple(filter(None, challengers)))
    return replace(
        tournament, setup=setup, bots=tuple(bots), students=tuple((before | late).values())
    )


def with_field_changes(tournament: Tournament, folder: Path) -> Tournament:
    """Return the tournament with the store's history of its field, and any new change to that."""
    if not (folder / FILE_NAME).exists():
        return tournament
    with open_store(folder) as store:
        begun, setup = store.setup, tournament.setup
        joined = tuple(bot for bot in setup.bots if bot not in begun.bots)
        withdrawn = tuple(bot for bot in begun.playing if bot not in setup.bots)
        extensions = begun.format.extensions
        if begun.game != setup.game:
            return tournament
        if problem := _objection(begun, setup, bool(joined or withdrawn)):
            raise InputError(f"{folder} has been left as it is: {problem}")
        if joined or withdrawn or (extensions and setup.format.rounds > begun.format.rounds):
            is_early = _have_games_left(store, withdrawn)
            extensions += (
                Extension(begun.format.rounds, store.count(), joined, withdrawn, is_early),
            )
    kept = tuple(
        bot
        for bot in begun.format.challengers
        if bot not in setup.bots or bot in setup.format.challengers
    )
    challengers = tuple(dict.fromkeys((*kept, *setup.format.challengers)))
    setup = replace(setup, bots=(*begun.bots, *joined))
    return replace(
        tournament, setup=setup.with_format(extensions=extensions, challengers=challengers)
    )


def _objection(begun: Setup, setup: Setup, has_changed: bool) -> str:
    if back := sorted(begun.withdrawn.intersection(setup.bots)):
        return f"{listed(back)} withdrew from it, and can join again only under another name."
    if has_changed and set(begun.playing).isdisjoint(setup.bots):
        return (
            "it holds a different tournament, with none of these bots. Choose another --out folder."
        )
    if has_changed and (why := _why_sealed(begun)):
        return f"no bot can join or leave its tournament, since {why}. Choose another --out folder."
    if len(setup.bots) - len(setup.format.challengers) < begun.group_size - bool(
        setup.format.challengers
    ):
        return "too few of its bots would be left for a table."
    return ""


def _have_games_left(store: Store, bots: tuple[str, ...]) -> bool:
    blocks = remaining_schedule(store).unplayed_blocks() if bots and not store.is_finished() else ()
    return any(bot in block[0].bots for block in blocks for bot in bots)
