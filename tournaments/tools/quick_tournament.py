"""Tournaments that need no file: a few bots, named as on the command line."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path

from referee.engine.records import Record
from referee.errors import BadRules
from referee.game import Game
from referee.games import DEFAULT
from referee.games.registry import is_file_name
from tournaments.config.bots import game_of, read_argument
from tournaments.config.rules import game_named, preset_seats, rules_given, settle
from tournaments.config.section import fold
from tournaments.house import usual_rivals
from tournaments.house.bot import HouseBot
from tournaments.model.bots import Bot
from tournaments.model.errors import InputError, check_range
from tournaments.model.game_files import has_hash
from tournaments.model.setup import MAX_BANK, WITH_A_MODEL, Clocks, Limits, Setup
from tournaments.model.tournament import Tournament
from tournaments.records.replaying import Excerpt
from tournaments.store.reader import Store


@dataclass(frozen=True)
class TableOptions:
    game: str | None = None
    """If it is not given, the first bot's `bot.toml` may name one."""
    seats: int | None = None
    preset: str | None = None
    rules: Mapping[str, object] = field(default_factory=dict)
    rank_by: str | None = None
    seed: str | None = None
    move_time: float = Clocks.move_time
    sandbox: bool | None = None
    """If it is not given, only an archive is confined."""
    time_bank: float = 0
    packages: bool = False
    in_place: bool = False
    """Whether the user's own bots run in their folders, and not from snapshots."""

    def for_bot(self, bot: Bot, game: str) -> "TableOptions":
        """Return these options with the seats and the rules of the bot's `bot.toml`, if those are
        for this game.

        Options override them one by one, but a preset replaces all of the bot's rules.
        """
        if is_file_name(bot.game):  # Its file is not run just to learn the game's name.
            if not has_hash(Path(bot.game), game_named(game).source_hash):
                return self
        elif game_named(game).name != game_named(bot.game or DEFAULT).name:
            return self
        given = set(map(fold, self.rules))
        own = {k: v for k, v in bot.rules if not self.preset and fold(k) not in given}
        preset = next(
            (str(own.pop(key)) for key in list(own) if fold(key) == "preset"), self.preset
        )
        seats = self.seats or (
            None if self.preset and preset_seats(game_named(game), preset) else bot.seats
        )
        return replace(self, seats=seats, preset=preset, rules={**own, **self.rules})

    def setup(self, game: str, usual_seats: int) -> Setup:
        """Return the setup, with no bots yet."""
        check_range("the move time", self.move_time, 0.001, 3600)
        check_range("the time bank", self.time_bank, 0.0, MAX_BANK)
        found, ranking = game_named(game), {"rank_by": self.rank_by.lower()} if self.rank_by else {}
        try:
            ruleset = settle(
                found,
                rules_given(found, self.rules, self.preset),
                self.seats or preset_seats(found, self.preset),
                usual_seats,
            )
            return Setup.of(
                ruleset,
                (),
                move_time=float(self.move_time),
                sandbox=bool(self.sandbox),
                time_bank=float(self.time_bank),
                limits=Limits(packages=self.packages),
                **ranking,
            )
        except BadRules as error:
            raise InputError(str(error)) from None

    def game_for(self, bot: str) -> Game:
        return game_named(self.game) if self.game else game_of(read_argument(bot, self.sandbox))

    def tournament(self, named: Sequence[str], others: Sequence[str], usual: int) -> Tournament:
        """Return a tournament of the named bots, and as many of the others as fill the table.

        With no others, the game's strongest quick house bot fills it.
        """
        first, game = read_argument(named[0]), self.game_for(named[0]).name
        others = others or usual_rivals(game_named(game))[:1]
        setup = self.for_bot(first, game).setup(game, usual)
        fillers = islice(cycle(others), max(0, setup.group_size - len(named)))
        bots = _named_apart([*named, *fillers], self.sandbox, self.in_place)
        if any(bot.is_paid for bot in bots.values()):
            given = {} if self.move_time == Clocks.move_time else {"move_time": self.move_time}
            setup = Setup.from_keys(**setup.keys() | WITH_A_MODEL | given)
        seed = None if self.seed is None else str(self.seed)
        return Tournament(
            replace(setup, bots=tuple(bots)), tuple(bots.values()), seed, one_off=True
        )


def _named_apart(typed: Sequence[str], sandbox: bool | None, in_place: bool) -> dict[str, Bot]:
    """Read the bots, and give each a name of its own.

    Wherever two bots would share a name, each is called what the user typed for it.
    """
    found = [read_argument(each, sandbox, in_place) for each in typed]
    plain = [
        bot.name if isinstance(bot, HouseBot) else os.path.normpath(t)
        for bot, t in zip(found, typed, strict=True)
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
    bots: dict[str, Bot] = {}
    for bot, name in zip(found, names, strict=True):
        numbered = (name, *(f"{name} ({n})" for n in range(2, len(found) + 2)))
        free = next(each for each in numbered if each not in bots)
        bots[free] = replace(bot, name=free)
    return bots


def worst_game(store: Store, name: str) -> Excerpt:
    """Return a forfeit, or else the game with the lowest score, or else the lowest place with the
    most cards left.
    """

    def badness(record: Record) -> tuple[bool, float, int, int]:
        seat = record.bots.index(name)
        faulted = any(
            record.bots[fault.seat] == name and not fault.from_bench for fault in record.faults
        )
        moves = zip(record.movers, record.moves, strict=True)
        shed = sum(
            word in record.hands[seat] for s, move in moves if s == seat for word in move.split()
        )
        return faulted, -record.scores[seat] if record.scores else 0, record.places[seat], -shed

    worst = max((record for record in store.records() if name in record.bots), key=badness)
    return Excerpt.of(store, worst.match, worst.number)
