"""`run`."""

from argparse import Namespace
from pathlib import Path

from tournaments.cli.progress import Progress, duration, say
from tournaments.files.tournament import MAX_GAMES, read_tournament
from tournaments.model.errors import InputError
from tournaments.model.schedule.groups import groups_in_a_round, total_games
from tournaments.model.setup import Setup, Tournament
from tournaments.model.text import plural
from tournaments.processes.process import processors
from tournaments.running import runner
from tournaments.store.reader import open_store


def summary(setup: Setup) -> str:
    factors = (
        plural(setup.rounds, "round"),
        plural(groups_in_a_round(setup), "group"),
        plural(setup.seats, "rotation"),
        plural(setup.games, "game"),
    )
    return (
        f"{setup.game.capitalize()}, {setup.schedule}, {plural(len(setup.bots), 'bot')} at "
        f"{setup.seats} seats: {plural(total_games(setup), 'game')} ({' × '.join(factors)})"
    )


def run(arguments: Namespace) -> None:
    tournament = read_tournament(arguments.file, arguments.max_games or MAX_GAMES)
    if arguments.dry_run:
        print(summary(tournament.setup))
        return
    if arguments.out is None:
        raise InputError("say where to store the games, with --out DIR")
    options = runner.Options(
        arguments.jobs or processors(), arguments.referees, arguments.listen, arguments.cluster
    )
    run_and_print(tournament, arguments.out, options)


def run_and_print(tournament: Tournament, folder: Path, options: runner.Options) -> None:
    say(summary(tournament.setup))
    with Progress() as progress:
        runner.run(tournament, folder, options, progress)
    if progress.played:
        pace = f"{progress.moves / progress.elapsed:,.0f} moves/s"
        say(f"Played {plural(progress.played, 'game')} in {duration(progress.elapsed)} ({pace}).")
    else:
        say(f"{folder} already holds every game. Raise `rounds` to play more.")

    from tournaments.cli import results  # It loads numpy, which play does not wait for.

    with open_store(folder) as store:
        if not store.setup.deals:
            say(f"Secret: {store.stretches()[-1].secret.hex()}")
        results.print_standings(store)
        results.print_amendments(store)
        results.print_faults(store, folder)
