"""Tournaments that need no file: a few bots, named as on the command line."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

from referee.game import Game
from referee.games import DEFAULT, registry
from referee.records import Record
from tournaments.authoring import keeping
from tournaments.files.bots import read_argument
from tournaments.files.tournament import usual_seats
from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError, Interrupted, check_range, suggest
from tournaments.model.setup import Setup, Tournament
from tournaments.results import replaying
from tournaments.running import runner
from tournaments.running.progress import Tracker
from tournaments.store.database import FILE_NAME
from tournaments.store.reader import Store


def load_game(name: str) -> Game:
    if name not in registry.installed():
        raise InputError(f"there is no game {name!r}. {suggest(name, registry.installed())}")
    return registry.load(name)


@dataclass(frozen=True)
class Casual:
    game: str = DEFAULT
    seats: int | None = None
    preset: str | None = None
    seed: str | None = None
    move_time: float = Setup.move_time
    sandbox: bool = False

    def tournament(self, named: Sequence[str], others: Sequence[str], usual: int) -> Tournament:
        """The named bots, and as many of the others as fill the table."""
        check_range("the move time", self.move_time, 0.001, 3600)
        game, preset = load_game(self.game.lower()), self.preset and self.preset.lower()
        seats = usual_seats(game, usual) if self.seats is None else self.seats
        if seats not in game.seats:
            allowed = f"{game.seats[0]} to {game.seats[-1]} seats"
            raise InputError(f"{game.name} is for {allowed}, not {seats}")
        if preset and preset not in game.presets:
            raise InputError(f"there is no preset {preset!r}. {suggest(preset, game.presets)}")
        bots = _named_apart([*named, *islice(cycle(others), max(0, seats - len(named)))])
        setup = Setup(
            game.name,
            seats,
            game.games,
            game.rules(preset),
            tuple(bots),
            move_time=float(self.move_time),
            sandbox=self.sandbox,
        )
        return Tournament(
            setup, tuple(bots.values()), None if self.seed is None else str(self.seed)
        )


def _named_apart(typed: Sequence[str]) -> dict[str, BotSpec]:
    """Wherever two bots would share a name, each is called what the user typed for it."""
    found = [read_argument(each) for each in typed]
    plain = [
        bot.name if bot.house else os.path.normpath(t) for bot, t in zip(found, typed, strict=True)
    ]
    names = [bot.name for bot in found]
    # One bot's new name can be another's old one.
    while clashing := [
        index
        for index, name in enumerate(names)
        if name != plain[index]
        and any(
            other == name and its != plain[index] for other, its in zip(names, plain, strict=True)
        )
    ]:
        for index in clashing:
            names[index] = plain[index]
    bots: dict[str, BotSpec] = {}
    for bot, name in zip(found, names, strict=True):
        numbered = (name, *(f"{name} ({n})" for n in range(2, len(found) + 2)))
        free = next(each for each in numbered if each not in bots)
        bots[free] = replace(bot, name=free)
    return bots


def folder_for(chosen: Path | None) -> Path:
    if chosen and (chosen / FILE_NAME).exists():
        raise InputError(f"{chosen} already holds a tournament. Choose a new --out folder.")
    return chosen or keeping.new_folder()


def run(tournament: Tournament, folder: Path, options: runner.Options, tracker: Tracker) -> None:
    try:
        runner.run(tournament, folder, options, tracker)
    except KeyboardInterrupt as stop:
        raise Interrupted.saying(f"Stopped. The games so far are in {folder}.", stop) from None


def worst_game(store: Store, name: str) -> list[Record]:
    """A forfeit, or else the lowest place with the most cards left."""

    def badness(record: Record) -> tuple[bool, int, int]:
        seat = record.bots.index(name)
        faulted = any(fault.seat == seat and not fault.from_bench for fault in record.faults)
        moves = zip(record.movers, record.moves, strict=True)
        shed = sum(
            word in record.hands[seat] for s, move in moves if s == seat for word in move.split()
        )
        return faulted, record.places[seat], -shed

    worst = max(store.records(), key=badness)
    return replaying.games_up_to(store, worst.match, worst.number)
