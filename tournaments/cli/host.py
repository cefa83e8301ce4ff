"""`run`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, confirm

from referee.service.server import LOOPBACK
from tournaments import api
from tournaments.cli import printing
from tournaments.cli.options import Jobs, Replace
from tournaments.cli.progress import shown
from tournaments.cli.streams import say, tell
from tournaments.config.tournament import MAX_GAMES, read_tournament
from tournaments.execution import runner
from tournaments.execution.plan import Request
from tournaments.execution.progress import warning_if_long
from tournaments.llm.estimate import estimate
from tournaments.model.errors import BudgetSpent, InputError, Question
from tournaments.model.text import harmless
from tournaments.platform.resources import processors


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="A tournament file.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Where the games are stored.")] = None,
    jobs: Jobs = None,
    through_round: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Stop after this round. Rounds count on across stages."),
    ] = None,
    new_versions: Annotated[
        bool, Option("--new-versions", help="Let a bot that has changed go on as its next version.")
    ] = False,
    dry_run: Annotated[
        bool,
        Option("--dry-run", help="Only say what the run would do, and what its models may cost."),
    ] = False,
    force: Replace = False,
    yes: Annotated[
        bool, Option("--yes", help="Go on without asking, if a change looks like a slip.")
    ] = False,
    max_games: Annotated[
        int, Option(metavar="N", help="Refuse a tournament with more games than this.")
    ] = MAX_GAMES,
    referees: Annotated[
        int | None,
        Option(
            metavar="N",
            help="How many referee processes to use.",
            show_default="by the jobs and the games",
        ),
    ] = None,
    listen: Annotated[
        str, Option(metavar="ADDRESS", help="Where the referee listens: host:port or unix:PATH.")
    ] = LOOPBACK,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
    ] = None,
) -> None:
    """Run the same command again to resume.

    The exit code is 0 even if bots faulted, 2 for input that it cannot use, and 3 if the budget
    stops it.

    Example: cup.toml --out out
    """
    if dry_run:
        tournament = read_tournament(file, max_games)
        lines = runner.dry_run(tournament, out, Request(through_round, new_versions, force, yes))
        if warning := warning_if_long(tournament, jobs or processors()):
            say(warning)
        return tell("\n".join([*lines, *estimate(tournament)]))
    if out is None:
        read_tournament(file, max_games)
        raise InputError("say where to store the games, with --out DIR")

    def play(yes: bool) -> None:
        with shown() as progress:
            api.run(
                file,
                out,
                jobs=jobs,
                referees=referees,
                max_games=max_games,
                listen=listen,
                cluster=cluster,
                through_round=through_round,
                new_versions=new_versions,
                force=force,
                yes=yes,
                progress=progress,
            )

    try:
        try:
            play(yes)
        except Question as question:
            if not (
                sys.stdin.isatty() and confirm(harmless(f"{question.args[0]} Go on?"), err=True)
            ):
                raise
            play(yes=True)
    except BudgetSpent:
        printing.print_standings(out)
        raise
    printing.print_standings(out)
    return printing.print_notes(out)
