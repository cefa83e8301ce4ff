"""Builds and tries a folder of submissions. One that fails is set aside, and the rest play."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from referee.dispatch.settings import Capacity
from referee.engine.records import Fixture
from tournaments.bots.build import build
from tournaments.config.bots import protocol_problem
from tournaments.execution.capacity import process_budget
from tournaments.execution.executors.executor import ignore
from tournaments.execution.executors.local import local_executor
from tournaments.execution.trials import trial_games, trial_rival, trial_seating
from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup, Tournament
from tournaments.model.text import indent, plural
from tournaments.store.naming import display_names_for_host

_RIVAL = trial_rival("\tthe house")
"""No bot can have its name."""


async def admit(
    tournament: Tournament, jobs: int, say: Callable[[str], None], late: Collection[str] = ()
) -> Tournament:
    """Try every submission, or only the `late` ones."""
    setup, handed_in = tournament.setup, late or {student.bot for student in tournament.students}
    naming = display_names_for_host(tournament.students)
    say(f"Building and trying {plural(sum(b.name in handed_in for b in tournament.bots), 'bot')}")
    problems, built = dict[str, str](), list[BotSpec]()
    for bot in (bot for bot in tournament.bots if bot.name in handed_in):
        try:
            if objection := protocol_problem(bot, setup):
                raise InputError(objection)
            if bot.build:
                say(f"Building {naming.shown(bot.name)}")
            built.append(await build(bot, setup.confines(bot), setup.limits))
        except InputError as error:
            problems[bot.name] = (
                str(error).replace(str(bot.folder), "the submission").replace(f" {bot.name!r}", "")
            )
    tournament = without(tournament, problems | await _try(setup, built, jobs))
    for student in (each for each in tournament.students if each.problem):
        first, _, rest = student.problem.partition("\n")
        say(f"Set aside: {student.name}: {first}\n{indent(rest[-300:], '  ')}".rstrip())
    for line in tournament.passed_over:
        say(f"Passed over: {line}")
    setup = tournament.setup
    rivals = len(setup.bots) - len(setup.format.challengers)
    if len(setup.bots) < setup.group_size or (
        setup.format.schedule == "gauntlet"
        and not (setup.format.challengers and rivals >= setup.group_size - 1)
    ):
        raise InputError(
            f"only {plural(len(setup.bots), 'bot')} can play, too few for the schedule"
        )
    return tournament


async def _try(setup: Setup, bots: list[BotSpec], jobs: int) -> dict[str, str]:
    """Play one game for each bot, and return the problem of each that fails.

    They all get one deal, so that the same bot is always judged the same.
    """
    fixtures = [
        Fixture(number, number, 0, trial_seating(setup, bot.name, _RIVAL.name), "trial", b"trial")
        for number, bot in enumerate(bots, 1)
    ]
    one_game, capacity = replace(setup, games=1), Capacity(jobs, process_budget(), first_tables=64)
    async with local_executor(one_game, [*bots, _RIVAL], capacity, ignore) as executor:
        records = await trial_games(executor, fixtures)
    problems = {
        record.bots[fault.seat]: f"it failed a trial game ({fault.kind}): {fault.detail}"
        for record in records
        for fault in record.faults
    }
    if _RIVAL.name in problems:
        raise InputError(f"a house bot could not play here: {problems[_RIVAL.name]}")
    return problems


def without(tournament: Tournament, problems: Mapping[str, str]) -> Tournament:
    bots = tuple(bot for bot in tournament.bots if bot.name not in problems)
    challengers = tuple(
        name for name in tournament.setup.format.challengers if name not in problems
    )
    setup = replace(tournament.setup, bots=tuple(b.name for b in bots)).with_format(
        challengers=challengers
    )
    students = (replace(s, problem=problems.get(s.bot, s.problem)) for s in tournament.students)
    return replace(tournament, setup=setup, bots=bots, students=tuple(students))
