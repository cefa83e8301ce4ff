"""`play` and `compare`: tournaments that need no file."""

import os
import shlex
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from referee.records import Record
from tournaments.authoring import keeping
from tournaments.authoring.comparing import Comparison
from tournaments.cli import results
from tournaments.cli.author import load_game, wait_for_author
from tournaments.cli.host import summary
from tournaments.cli.progress import Progress, say
from tournaments.cli.records import replay_text
from tournaments.files.bots import read_argument
from tournaments.files.tournament import usual_seats
from tournaments.model import text
from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError, suggest
from tournaments.model.setup import Setup, Tournament
from tournaments.processes.process import processors
from tournaments.results import replaying
from tournaments.results.ratings.sequential import SequentialTest
from tournaments.running import runner
from tournaments.store.database import FILE_NAME
from tournaments.store.reader import Store, open_store

_RIVALS = ("planner", "shedder", "random")


def _tournament(
    arguments: Namespace, named: Sequence[str], others: Sequence[str], seats: int
) -> Tournament:
    """The named bots, and as many of the others as fill the table."""
    game = load_game(arguments.game)
    seats = arguments.seats or usual_seats(game, seats)
    if seats not in game.seats:
        raise InputError(
            f"{game.name} is for {game.seats[0]} to {game.seats[-1]} seats, not {seats}"
        )
    if arguments.preset and arguments.preset not in game.presets:
        raise InputError(
            f"there is no preset {arguments.preset!r}. {suggest(arguments.preset, game.presets)}"
        )
    bots = _named_apart([*named, *islice(cycle(others), max(0, seats - len(named)))])
    setup = Setup(
        game.name,
        seats,
        game.games,
        game.rules(arguments.preset),
        tuple(bots),
        move_time=arguments.move_time,
        sandbox=arguments.sandbox,
    )
    return Tournament(setup, tuple(bots.values()), arguments.seed)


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


def _folder(chosen: Path | None) -> Path:
    if chosen and (chosen / FILE_NAME).exists():
        raise InputError(f"{chosen} already holds a tournament. Choose a new --out folder.")
    return chosen or keeping.new_folder()


def _run(tournament: Tournament, folder: Path, options: runner.Options, progress: Progress) -> None:
    try:
        with progress:
            runner.run(tournament, folder, options, progress)
    except runner.Interrupted as stop:
        raise runner.Interrupted(
            stop.number, f"Stopped. The games so far are in {folder}."
        ) from None


def play(arguments: Namespace) -> None:
    rivals = arguments.against or _RIVALS
    tournament = _tournament(arguments, [arguments.bot, *rivals], rivals, 4)
    setup, mine = replace(tournament.setup, rounds=arguments.rounds), tournament.bots[0]
    setup = replace(setup, schedule="gauntlet", challengers=(mine.name,))
    options = runner.Options(arguments.jobs or processors())
    if arguments.wait:
        # One process plays every seat, so it gets fresh deals. One table is easier to follow.
        setup = replace(setup, move_time=0, start_time=0, duplicate=False, sandbox=False)
        runner.run_until_signalled(lambda: runner.build_all(setup, [mine], say))
        tournament = replace(tournament, bots=(BotSpec(mine.name), *tournament.bots[1:]))
        options = replace(
            options, tables=1, longest_shift=1, on_venue=partial(wait_for_author, bot=mine)
        )
    folder = _folder(arguments.out)
    say(summary(setup))
    _run(replace(tournament, setup=setup), folder, options, Progress())
    with open_store(folder) as store:
        results.print_standings(store)
        records = _worst_game(store, mine.name)
        worst, place = records[-1], shlex.quote(str(folder))
        print(f"\nIts worst game:\n{replay_text(setup, records, worst.bots.index(mine.name))}")
        results.print_faults(store, folder)
    game = f"{place} {worst.match} {worst.number}"
    steps = [
        ("Every hand in that game:", f"croupier replay {game} --all"),
        ("One of its turns again:", f"croupier ask {shlex.quote(arguments.bot)} {game} MOVE"),
    ]
    print(f"\n{text.columns(steps, left=(0, 1))}")


def _worst_game(store: Store, name: str) -> list[Record]:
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


class _Comparing(Progress):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__()
        self._comparison = comparison

    def game(self, record: Record) -> bool:
        decided = self._comparison.add(record)
        super().game(record)
        return decided

    def status(self) -> str:
        test = self._comparison.test
        if not test.blocks:
            return text.plural(self.done, "game")
        (mean, low, high), (lower, upper) = self._comparison.elo(), test.bounds
        return (
            f"{self.done:,} games, {mean:+.0f} Elo ({low:+.0f} to {high:+.0f}), "
            f"evidence {test.evidence:+.2f} (stops at {lower:+.2f} or {upper:+.2f})"
        )


def compare(arguments: Namespace) -> int:
    if arguments.elo0 >= arguments.elo1:
        raise InputError(
            f"--elo0 ({arguments.elo0:g}) must be less than --elo1 ({arguments.elo1:g})"
        )
    tournament = _tournament(arguments, [arguments.a, arguments.b], [arguments.others], 2)
    block = tournament.setup.seats * tournament.setup.games
    setup = replace(tournament.setup, rounds=max(1, arguments.max_games // block))
    test = SequentialTest(arguments.elo0, arguments.elo1, arguments.alpha, arguments.beta)
    comparison = Comparison(setup.bots[0], setup.bots[1], block, test)
    folder = _folder(arguments.out)
    say(
        f"{setup.bots[0]} against {setup.bots[1]}: {setup.game} at {setup.seats} seats, "
        f"kept in {folder}"
    )
    # Few tables, so that few games are played that the test will never need.
    options = runner.Options(arguments.jobs or processors(), tables=256, longest_shift=32)
    _run(replace(tournament, setup=setup), folder, options, _Comparing(comparison))
    with open_store(folder) as store:
        results.print_faults(store, folder)
    print(text.harmless(comparison.sentence()))
    return {True: 0, False: 1, None: 3}[test.verdict]
