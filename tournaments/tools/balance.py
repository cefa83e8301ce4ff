"""Answers a game designer's questions, for each variant of a game."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from tournaments.config.rules import game_named
from tournaments.config.section import fold
from tournaments.execution import runner
from tournaments.execution.choosing import Options
from tournaments.execution.plan import Request
from tournaments.execution.progress import Progress, ProgressTracker
from tournaments.model.errors import InputError
from tournaments.model.sizes import total_games
from tournaments.model.tournament import Tournament
from tournaments.ratings.elo import ELO
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.rows import ScoredSeat
from tournaments.records.ranking import ranking_of
from tournaments.store.naming import open_shown
from tournaments.tools.move_kinds import Figure, Kind, Survey
from tournaments.tools.quick_tournament import TableOptions

MAX_VARIANTS = 24
SEARCHER = "searcher:samples=10"
"""It searches for a fixed effort, so that the figures do not depend on the machine."""


@dataclass(frozen=True)
class Seat:
    seat: int
    result: float
    """Its mean score, or else its mean place."""
    low: float
    high: float
    wins: Figure


@dataclass(frozen=True)
class Variant:
    name: str
    rules: Mapping[str, object]
    games: int
    unit: str
    """The unit of a seat's result. It is empty if that is a place."""
    seats: Sequence[Seat]
    draws: Figure
    moves: Figure
    forced: Figure
    """The share of turns that had only one move."""
    skill: Figure
    """`searcher`'s lead over `random`."""
    skill_unit: str
    kinds: Sequence[Kind]
    forfeits: int


def variants_of(table: TableOptions, vary: Mapping[str, str]) -> dict[str, TableOptions]:
    """Return a table for each way to choose one of each rule's values, under its name."""
    values = [
        list(dict.fromkeys(filter(None, map(str.strip, e.split(","))))) for e in vary.values()
    ]
    if not 1 <= (count := math.prod(map(len, values))) <= MAX_VARIANTS:
        raise InputError(
            f"--vary gives {count:,} variants, and there can be 1 to {MAX_VARIANTS}. It takes a "
            "rule and its values, as in --vary hand=5,7"
        )
    own = {fold(option.name) for option in game_named(table.game or "").options}
    tables = {}
    for choice in product(*values):
        rules, varied = dict(zip(map(fold, vary), choice, strict=True)), table
        name = ", ".join(f"{rule} = {value}" for rule, value in rules.items())
        if "seats" in rules.keys() - own:
            if not (seats := rules.pop("seats")).isdecimal() or len(seats) > 3:
                raise InputError(f"{seats!r:.40} is not a number of seats")
            varied = replace(varied, seats=int(seats))
        fixed = {rule: value for rule, value in table.rules.items() if fold(rule) not in rules}
        preset = rules.pop("preset", table.preset)
        tables[name or table.game or ""] = replace(varied, preset=preset, rules=fixed | rules)
    return tables


def _among_equals(table: TableOptions, players: str, games: int) -> Tournament:
    """Each game has a deal of its own, and is the first of its match."""
    tournament = table.tournament([players], [players], 4)
    setup = replace(tournament.setup, games=1).with_format(duplicate=False)
    return replace(tournament, setup=setup.with_format(rounds=math.ceil(games / setup.group_size)))


def _against_random(table: TableOptions, games: int) -> Tournament:
    tournament = table.tournament([SEARCHER, "random"], ["random"], 4)
    setup = replace(tournament.setup, games=1)
    return replace(
        tournament, setup=setup.with_format(rounds=math.ceil(games / total_games(setup)))
    )


def balance(
    tables: Mapping[str, TableOptions],
    players: str,
    games: int,
    folder: Path,
    force: bool,
    jobs: int,
    callback: Callable[[Progress], None],
) -> list[Variant]:
    """Play two tournaments for each variant: one among equals, and one to measure skill."""
    players = SEARCHER if players.lower() == "searcher" else players
    pairs = [(_among_equals(t, players, games), _against_random(t, games)) for t in tables.values()]
    total, done = sum(total_games(each.setup) for pair in pairs for each in pair), 0

    def play(tournament: Tournament, place: Path, doing: str) -> Ranking:
        nonlocal done

        def overall(now: Progress) -> None:
            status = f"{doing}: {now.status}"
            callback(replace(now, done=done + now.done, total=total, status=status))

        tracker, private = ProgressTracker(overall, is_official=False), (folder,)
        tournament = replace(tournament, private=private)
        runner.run(tournament, place, Options(jobs), tracker, Request(force=force))
        done += total_games(tournament.setup)
        with open_shown(place) as store:
            return ranking_of(store)

    variants = []
    for number, (name, (even, uneven)) in enumerate(zip(tables, pairs, strict=True), 1):
        ranking = play(even, place := folder / f"variant-{number}", name)
        skill = play(uneven, folder / f"skill-{number}", f"{name}, against random")
        callback(Progress(done, total, 0, f"{name}: judging the kinds of move"))
        with open_shown(place) as store:
            survey = Survey.of(store, jobs)
        setup, by_scores = even.setup, uneven.setup.ranking.rank_by == "scores"
        variants.append(
            Variant(
                name,
                setup.ruleset().rules,
                ranking.games,
                setup.ranking.unit,
                _seats(ranking),
                survey.draws,
                survey.moves,
                survey.forced,
                _lead_of_first(skill, 1 if by_scores else ELO),
                f"{setup.ranking.unit} a game" if by_scores else "Elo",
                survey.kinds,
                sum(row.faults for each in (ranking, skill) for row in each.rows),
            )
        )
    return variants


def _seats(ranking: Ranking) -> list[Seat]:
    seats = []
    for row in ranking.seats:
        result = row.mean_place, row.place_low, row.place_high
        if isinstance(row, ScoredSeat):
            result = row.score, row.score_low, row.score_high
        seats.append(Seat(row.seat, *result, Figure(row.win_rate, row.win_low, row.win_high)))
    return seats


def _lead_of_first(ranking: Ranking, factor: float) -> Figure:
    others = len(ranking.names) - 1
    lead, margin = ranking.estimates.contrast(np.array([1, *[-1 / others] * others]))
    return Figure.around(lead * factor, margin * factor)
