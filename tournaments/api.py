"""Croupier from Python. Every function blocks, and also works inside a running event loop."""

# The modules that load numpy are imported when they are needed, so that play never waits for them.

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from referee.errors import GameError
from referee.service.server import LOOPBACK
from tournaments.config.rules import game_given
from tournaments.config.tournament import MAX_GAMES, read_tournament
from tournaments.execution import runner
from tournaments.execution.choosing import Options
from tournaments.execution.progress import Progress, ProgressTracker
from tournaments.model.errors import BudgetSpent, Failure, InputError, check_range
from tournaments.model.people import tidied
from tournaments.platform.resources import processors
from tournaments.ratings.rows import CorrectedStanding, MatchStanding, ScoredStanding, Standing
from tournaments.records.exporting import ExportedFault, ExportedGame, ExportedMove, exported
from tournaments.store.database import locate
from tournaments.store.naming import open_shown
from tournaments.tools import quick_tournament
from tournaments.tools.verdict import Comparison

__all__ = [
    "BudgetSpent",
    "Comparison",
    "CorrectedStanding",
    "ExportedFault",
    "ExportedGame",
    "ExportedMove",
    "Failure",
    "GameError",
    "InputError",
    "MatchStanding",
    "Progress",
    "ScoredStanding",
    "Standing",
    "compare",
    "games",
    "run",
    "standings",
]

Place: TypeAlias = str | os.PathLike[str]


def run(
    file: Place,
    out: Place,
    *,
    jobs: int | None = None,
    referees: int | None = None,
    max_games: int = MAX_GAMES,
    listen: str = LOOPBACK,
    cluster: str | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> list[Standing]:
    """Play a tournament file into the folder `out`, or resume it, and give the standings."""
    options = Options(processors() if jobs is None else jobs, referees, listen, cluster)
    runner.host(
        read_tournament(Path(file), max_games), Path(out), options, ProgressTracker(progress)
    )
    return standings(out)


def standings(folder: Place, *, anchor: tuple[str, float] | None = None) -> list[Standing]:
    """Return the standings, best first.

    `anchor` pins one bot's rating, as in `("random", 1000)`.
    """
    from tournaments.ratings.standings import anchored, ratings_of
    from tournaments.records.tallying import standings_of, tally_store

    with open_shown(Path(folder)) as store:
        names = list(store.names().values())
        return standings_of(
            store,
            ratings_of(tally_store(store)),
            anchored(anchor and (tidied(anchor[0]), anchor[1]), names),
        )


def games(folder: Place) -> Iterator[ExportedGame]:
    """Yield the games, by match and number.

    They are read as they are needed, all from one moment of the run.

    A game is left out for as long as another match has still to play its deal.
    """

    def read(path: Path) -> Iterator[ExportedGame]:
        with open_shown(path) as store:
            yield from (ExportedGame.of(record, store.setup.game) for record in exported(store))

    return read(locate(Path(folder)))


def compare(
    bot: Place,
    rival: Place,
    *,
    game: str | None = None,
    seats: int | None = None,
    preset: str | None = None,
    rules: Mapping[str, object] | None = None,
    rank_by: str | None = None,
    others: Place | None = None,
    seed: str | None = None,
    elo0: float | None = None,
    elo1: float | None = None,
    lead0: float | None = None,
    lead1: float | None = None,
    alpha: float = 0.05,
    beta: float = 0.05,
    max_games: int = 40_000,
    max_faults: int = 0,
    move_time: float = 1.0,
    time_bank: float = 0,
    sandbox: bool | None = None,
    packages: bool = False,
    out: Place | None = None,
    jobs: int | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Comparison:
    """Play until it is clear whether `bot` is better than `rival`.

    Each is a bot's folder, a zip of one, a .py file or a house bot's name. There is no verdict
    if a bot forfeits more than `max_faults` games.
    """
    from tournaments.ratings.duels import Hypotheses
    from tournaments.tools.compare import compare as run_comparison

    check_range("the most games", max_games, 1, MAX_GAMES)
    check_range("the most faults", max_faults, 0, MAX_GAMES)
    options = Options(processors() if jobs is None else jobs)
    if (elo0, elo1) != (None, None):
        rank_by = rank_by or "places"
    game = game and game_given(game).name
    table = quick_tournament.TableOptions(
        game, seats, preset, rules or {}, rank_by, seed, move_time, sandbox, time_bank, packages
    )
    tournament = table.tournament(
        [os.fspath(bot), os.fspath(rival)], [os.fspath(others)] if others else [], 2
    )
    duel = Hypotheses((elo0, elo1), (lead0, lead1), alpha, beta).duel(tournament.setup)
    folder = quick_tournament.folder_for(None if out is None else Path(out))
    return run_comparison(tournament, duel, max_games, max_faults, folder, options, progress)
