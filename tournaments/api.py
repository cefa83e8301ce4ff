"""Croupier from Python. Every function blocks, and also works inside a running event loop."""

# The modules that load numpy are imported when they are needed, so that play never waits for them.

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from referee.errors import GameError
from referee.service.server import LOOPBACK
from tournaments.config.rules import game_given
from tournaments.config.tournament import MAX_GAMES, read_tournament
from tournaments.execution import runner
from tournaments.execution.choosing import Options
from tournaments.execution.plan import Request
from tournaments.execution.progress import Progress, ProgressTracker
from tournaments.model.errors import BudgetSpent, Failure, InputError, check_range
from tournaments.model.people import tidied
from tournaments.platform.resources import processors
from tournaments.ratings.rows import (
    CorrectedStanding,
    HeadToHead,
    MatchStanding,
    ScoredHeadToHead,
    ScoredStanding,
    Standing,
)
from tournaments.ratings.sequential import ERROR_RATE
from tournaments.records.combining import as_one_store
from tournaments.records.exporting import (
    ExportedFault,
    ExportedGame,
    ExportedMove,
    decision_rows,
    exported,
)
from tournaments.store.database import locate
from tournaments.store.naming import ShownStore, open_shown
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
    "HeadToHead",
    "InputError",
    "MatchStanding",
    "Progress",
    "ScoredHeadToHead",
    "ScoredStanding",
    "Standing",
    "compare",
    "cross_table",
    "decisions",
    "games",
    "head_to_head",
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
    through_round: int | None = None,
    new_versions: bool = False,
    force: bool = False,
    yes: bool = False,
    progress: Callable[[Progress], None] | None = None,
) -> list[Standing]:
    """Play a tournament file into the folder `out`, or resume it, and give the standings."""
    options = Options(processors() if jobs is None else jobs, referees, listen, cluster)
    asked = Request(through_round, new_versions, force, yes)
    tournament, tracker = read_tournament(Path(file), max_games), ProgressTracker(progress)
    runner.run_and_announce(tournament, Path(out), options, tracker, asked)
    return standings(out)


def standings(
    folder: Place | Sequence[Place], *more: Place, anchor: tuple[str, float] | None = None
) -> list[Standing]:
    """Return the standings, best first. Several folders or published files are rated together.

    `anchor` pins one bot's rating, as in `("random", 1000)`.
    """
    from tournaments.records.ranking import ranking_of

    with _opened(folder, *more) as store:
        return list(ranking_of(store, anchor and (tidied(anchor[0]), anchor[1])).rows)


@contextmanager
def _opened(folder: Place | Sequence[Place], *more: Place) -> Iterator[ShownStore]:
    first = [folder] if isinstance(folder, str | os.PathLike) else folder
    with as_one_store(list(map(Path, (*first, *more)))) as place, open_shown(place) as store:
        yield store


def cross_table(folder: Place | Sequence[Place]) -> list[HeadToHead]:
    """Return how each bot fared against each rival that it met."""
    from tournaments.records.ranking import ranking_of

    with _opened(folder) as store:
        ranking = ranking_of(store)
    return ranking.cross.cells(ranking.names)


def head_to_head(folder: Place | Sequence[Place], bot: str, rival: str) -> HeadToHead:
    """Return how one bot fared against another."""
    cells = {(cell.bot, cell.rival): cell for cell in cross_table(folder)}
    if (pair := (tidied(bot), tidied(rival))) not in cells:
        raise InputError(f"{bot!r} and {rival!r} are not two bots that have met there")
    return cells[pair]


def games(folder: Place | Sequence[Place]) -> Iterator[ExportedGame]:
    """Yield the games, by match and number.

    They are read as they are needed, all from one moment of the run.

    A game is left out for as long as another match has still to play its deal.
    """

    def read() -> Iterator[ExportedGame]:
        with _opened(folder) as store:
            yield from map(ExportedGame.of, exported(store))

    if isinstance(folder, str | os.PathLike):
        locate(Path(folder))  # A wrong path is reported at once.
    return read()


def decisions(folder: Place | Sequence[Place], bot: str | None = None) -> Iterator[dict[str, Any]]:
    """Yield each decision, or each of one bot's, with the fields of `croupier export --turns`."""
    with _opened(folder) as store:
        for row in decision_rows(store, bot and tidied(bot)):
            yield row | {"turn": json.loads(row["turn"])}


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
    not_worse: bool = False,
    alpha: float = ERROR_RATE,
    beta: float = ERROR_RATE,
    max_games: int = 40_000,
    max_faults: int = 0,
    move_time: float = 1.0,
    time_bank: float = 0,
    sandbox: bool | None = None,
    packages: bool = False,
    out: Place | None = None,
    force: bool = False,
    jobs: int | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Comparison:
    """Play until it is clear whether `bot` is better than `rival`.

    Each is a bot's folder, a zip of one, a .py file or a house bot's name. There is no verdict
    if a bot forfeits more than `max_faults` games. With `not_worse`, `better` is true if the bot is
    not worse than its rival.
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
    duel = Hypotheses((elo0, elo1), (lead0, lead1), alpha, beta, not_worse).duel(tournament.setup)
    folder = None if out is None else Path(out)
    return run_comparison(tournament, duel, max_games, max_faults, folder, force, options, progress)
