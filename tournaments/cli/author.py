"""`new`, `check` and `ask`."""

import secrets
import shlex
import time
from argparse import Namespace
from dataclasses import replace

from croupier_bot.stdio.lines import turn_line
from referee.floor.conduct import Trouble
from referee.floor.terms import Capacity
from referee.game import Game
from referee.games import registry
from referee.records import Fixture, Output, Report
from referee.service.server import token_hash
from tournaments.authoring import asking, keeping
from tournaments.authoring.checking import Checker, Incident, Outcome
from tournaments.authoring.footprints import Footprints
from tournaments.cli.progress import say
from tournaments.files.bots import read_argument
from tournaments.model import text
from tournaments.model.bots import BotSpec
from tournaments.model.errors import Failure, InputError, suggest
from tournaments.model.output import last_lines
from tournaments.model.setup import Setup
from tournaments.processes import toolchains
from tournaments.processes.build import BuildError, build
from tournaments.processes.process import processors
from tournaments.processes.starters import write_starter
from tournaments.results import replaying
from tournaments.running import runner
from tournaments.running.venue import Venue, open_venue
from tournaments.store.reader import open_store


def new(arguments: Namespace) -> None:
    write_starter(arguments.language, arguments.folder)
    place = shlex.quote(str(arguments.folder))
    steps = [
        (f"croupier check {place}", "build it and test it"),
        (f"croupier play {place}", "see how it does against the house bots"),
    ]
    print(
        text.harmless(
            f"Wrote a {arguments.language} bot to {arguments.folder}. See its README, and then:"
        )
    )
    print(text.indent(text.columns(steps, left=(0, 1)), "  "))
    for program in toolchains.missing_for(arguments.language)[:1]:
        say(f"Warning: {toolchains.missing_program(program, arguments.folder)}")


def load_game(name: str) -> Game:
    if name not in registry.installed():
        raise InputError(f"there is no game {name!r}. {suggest(name, registry.installed())}")
    return registry.load(name)


def _print_outcome(outcome: Outcome) -> None:
    print(text.harmless(str(outcome)), flush=True)


def check(arguments: Namespace) -> int:
    bot = read_argument(arguments.bot)
    games = [load_game(name).name for name in arguments.game or ("thirteen", "ledge")]
    base = Setup("", 0, 0, {}, (), move_time=arguments.move_time, sandbox=arguments.sandbox)
    if base.sandbox:
        runner.prepare_sandbox([bot], [])
    if bot.build:
        say(f"Building {bot.name}")
        began = time.monotonic()
        try:
            bot = runner.run_until_signalled(lambda: build(bot, base.sandbox, base.limits))
        except BuildError as error:
            _print_outcome(Outcome("builds", False, str(error)))
            return 1
        _print_outcome(Outcome("builds", True, f"in {time.monotonic() - began:.1f} s"))
    checker = Checker(bot, base, processors(), _print_outcome)
    footprints = Footprints(bot.folder) if bot.folder and not base.sandbox else None
    runner.run_until_signalled(lambda: checker.check(checker.standard_setups(games)))
    if written := footprints and footprints.written():
        print(
            text.harmless(
                f"warn  its folder changed while it played: {', '.join(written[:5])}. In the "
                "sandbox, and so in a contest, the folder is read-only. Write to $TMPDIR."
            )
        )
    if checker.incident:
        _show_scene(arguments.bot, checker.incident)
    if not checker.passed:
        print(text.harmless(f"\n{bot.name} is not sound."))
        return 1
    print(
        text.harmless(
            f"\n{bot.name} is sound. "
            f"Start-up took {checker.start_up:.2f} s of the {base.start_time:g} s "
            f"allowed, and its slowest answer {checker.slowest:.3f} s of {base.move_time:g} s."
        )
    )
    return 0


def _show_scene(bot: str, scene: Incident) -> None:
    last = scene.records[-1]
    turn = asking.turn_at(scene.setup, scene.records, scene.secret, scene.move)
    folder = keeping.keep_match(scene.setup, scene.records, scene.secret)
    command = shlex.join(map(str, ["ask", bot, folder, last.match, last.number, scene.move]))
    print(text.harmless(f"\nThe turn, for seat {turn.seat}:"))
    print(text.harmless(text.indent(asking.turn_text(turn), "  ")))
    print(text.harmless(f"To ask it again: croupier {command}"))


async def wait_for_author(venue: Venue, bot: BotSpec) -> None:
    """Tell the author how to start the bot, and wait until it has connected."""
    token = secrets.token_hex(16)
    venue.referee.open_door(bot.name, token_hash(token))
    folder = f"cd {shlex.quote(str(bot.folder))}\n" if bot.folder else ""
    argv = bot.argv()
    if argv[0] == "python3":
        argv[0] = toolchains.find_program("python3") or argv[0]
    variables = " ".join(f"{k}={v}" for k, v in venue.referee.variables(token).items())
    say("Waiting, with no clock. Start the bot elsewhere, under a debugger if you like:")
    say(text.indent(f"export {variables}\n{folder}{shlex.join(argv)}"))
    await venue.referee.wait_for(bot.name)
    say(f"{bot.name} has connected.")


def ask(arguments: Namespace) -> None:
    bot = read_argument(arguments.bot)
    with open_store(arguments.folder) as store:
        records = replaying.games_up_to(store, arguments.match, arguments.number)
        setup, secret = store.setup, store.stretch_of(records[-1].block).secret
    turn = asking.turn_at(setup, records, secret, arguments.move)
    if arguments.json:
        print(turn_line(turn))
        return
    if arguments.wait:
        setup = replace(setup, move_time=0, start_time=0, sandbox=False)
    elif setup.sandbox:
        runner.prepare_sandbox([bot], [arguments.folder])
    print(text.harmless(f"Seat {turn.seat} in {records[-1].name}, move {arguments.move}"))
    print(text.harmless(text.indent(asking.turn_text(turn), "  ")), flush=True)
    fixture = asking.rehearsal(bot.name, records, secret)
    answer = runner.run_until_signalled(
        lambda: _ask(bot, setup, fixture, arguments.move - 1, arguments.wait)
    )
    print(
        text.harmless(
            f"Recorded: {records[-1].moves[arguments.move - 1]}\n{bot.name} answers: {answer}"
        )
    )


async def _ask(bot: BotSpec, setup: Setup, fixture: Fixture, move: int, wait: bool) -> str:
    (bot,) = await runner.build_all(setup, [bot], say)
    reports: list[Report] = []
    entered = BotSpec(bot.name) if wait else bot
    async with open_venue(setup, [entered], Capacity(1, 1), reports.append) as venue:
        if wait:
            await wait_for_author(venue, bot)
        outcome = await venue.referee.rehearse(fixture, move)
    if isinstance(outcome, Trouble):
        raise Failure(f"{bot.name} faults ({outcome.kind}): {outcome.detail}")
    if output := b"".join(each.data for each in reports if isinstance(each, Output)):
        say(f"Its last output:\n{text.indent(last_lines(output, 20))}")
    return outcome
