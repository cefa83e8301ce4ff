"""`run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.service.server import LOOPBACK
from tournaments import api
from tournaments.cli import printing
from tournaments.cli.options import Jobs
from tournaments.cli.progress import shown
from tournaments.cli.streams import say, tell
from tournaments.config.bots import check_house_bots
from tournaments.config.tournament import MAX_GAMES, read_tournament
from tournaments.execution.progress import warning_if_long
from tournaments.llm.estimate import estimate
from tournaments.model.errors import BudgetSpent, InputError
from tournaments.model.sizes import summary
from tournaments.platform.resources import processors


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="A tournament file.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Where the games are stored.")] = None,
    jobs: Jobs = None,
    dry_run: Annotated[
        bool,
        Option(
            "--dry-run",
            help="Only say how many games the file means, and what its models may cost.",
        ),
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
        for student in (each for each in tournament.students if each.problem):
            say(f"Set aside: {student.name}: {student.problem}")
        if warning := warning_if_long(tournament, jobs or processors()):
            say(warning)
        check_house_bots(tournament.bots, tournament.setup)
        return tell(
            "\n".join([summary(tournament.setup, tournament.duration), *estimate(tournament)])
        )
    if out is None:
        read_tournament(file, max_games)
        raise InputError("say where to store the games, with --out DIR")
    try:
        with shown() as progress:
            api.run(
                file,
                out,
                jobs=jobs,
                referees=referees,
                max_games=max_games,
                listen=listen,
                cluster=cluster,
                progress=progress,
            )
    except BudgetSpent:
        printing.print_standings(out)
        raise
    printing.print_standings(out)
    return printing.print_notes(out)
