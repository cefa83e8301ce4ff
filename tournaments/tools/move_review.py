"""Finds a bot's costliest decisions, by search from what its seat could see.

The best of several noisy estimates is too good. So one set of samples chooses the other move, a
second measures it, and a third measures again those that are listed.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice
from operator import sub
from statistics import fmean, stdev

from croupier.v1 import referee_pb2 as pb
from referee.game import Move
from referee.protocol.feed import ReceivedTurn
from referee.simulation import Beliefs, NoDealFound
from tournaments.house.search import any_samples, compile_search, outcomes, style_of
from tournaments.model.errors import InputError
from tournaments.platform.parallel import spread
from tournaments.records.replaying import Decision, Excerpt, decisions
from tournaments.store.reader import Store
from tournaments.store.unplayed import DealsToCome, open_records, will_go_on
from tournaments.tools.single_turns import turn_text

_CLOSER = 15
"""Times as many samples, for a decision that may be listed."""


@dataclass(frozen=True)
class Finding:
    match: int
    number: int
    move: int
    seat: int
    kind: str
    position: str
    played: str
    better: str
    cost: float
    error: float
    """Half of the 95% interval."""


@dataclass(frozen=True)
class Habit:
    """All its decisions of one kind. The cost is for a game."""

    kind: str
    decisions: int
    cost: float
    error: float


@dataclass(frozen=True)
class Review:
    bot: str
    unit: str
    games: int
    of_games: int
    decisions: int
    costliest: list[Finding]
    kinds: list[Habit]
    unsearched: int
    """How many more decisions were left out, since no deal was found for them."""


def _mean_and_error(values: Sequence[float]) -> tuple[float, float]:
    return fmean(values), 1.96 * stdev(values) / len(values) ** 0.5 if len(values) > 1 else 0


def _judge(beliefs: Beliefs, decision: Decision, samples: int) -> Finding:
    record, turn, played = decision.record, decision.turn, decision.move
    rng = random.Random(f"{record.match} {record.number} {decision.number} {samples}")
    first = beliefs.sample(rng)
    if (style := style_of(first.ruleset)).assumes_planner:
        style = replace(style, samples=any_samples)
    usual = style.candidates(first.state)
    moves: list[Move] = [played, *(move for move in usual if move.text != played.text)]
    gains = [0.0]
    if moves[1:]:
        tried = islice(outcomes(style.samples(beliefs, rng), style, moves), samples)
        totals = list(map(sum, zip(*tried, strict=True)))
        moves[:] = moves[totals.index(max(totals))], played
    if moves[0] != played:
        gains = [
            sub(*pair)
            for pair in islice(outcomes(style.samples(beliefs, rng), style, moves), 2 * samples)
        ]
    return Finding(
        record.match,
        record.number,
        decision.number,
        turn.seat,
        played.kind or "move",
        turn_text(turn),
        played.text,
        moves[0].text,
        *_mean_and_error(gains),
    )


def _findings(
    samples: int, job: tuple[Excerpt, Sequence[int], set[int], int]
) -> list[Finding | None]:
    """Review these seats' moves in these games of a match: every move with a choice, or only the
    one. None stands for a move for which no deal was found.
    """
    excerpt, seats, numbers, only = job
    beliefs, found = (
        {seat: Beliefs(excerpt.setup.ruleset()) for seat in seats},
        list[Finding | None](),
    )
    for decision in decisions(excerpt, seats):
        turn = decision.turn
        beliefs[turn.seat].see(ReceivedTurn(turn, pb.Welcome()))
        is_choice = len(turn.moves) > 1 or turn.moves[0].HasField("range")
        if is_choice and turn.number in numbers and only in (0, decision.number):
            try:
                found.append(_judge(beliefs[turn.seat], decision, samples))
            except NoDealFound:
                found.append(None)
    return found


def _habits(findings: Sequence[Finding], games: Sequence[tuple[int, int]]) -> Iterator[Habit]:
    by_kind: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_kind[finding.kind].append(finding)
    for kind, its in by_kind.items():
        costs = dict.fromkeys(games, 0.0)
        for finding in its:
            costs[finding.match, finding.number] += finding.cost
        yield Habit(kind, len(its), *_mean_and_error(list(costs.values())))


def review(
    store: Store,
    bot: str,
    most_games: int,
    top: int,
    samples: int,
    jobs: int,
    progress: Callable[[int, int], None],
) -> Review:
    store.bot_id(bot)
    compile_search(store.setup.load_game())
    played, hidden = store.games_played_by(bot), DealsToCome(store)
    if will_go_on(store):
        played = [(r.match, r.number) for r in open_records(store) if bot in r.bots]
    if not played:
        raise InputError(f"{bot} has no games in {store.path.parent} yet")
    games = sorted(random.Random(0).sample(played, min(most_games, len(played))))

    def job(
        match: int, numbers: set[int], move: int = 0
    ) -> tuple[Excerpt, list[int], set[int], int]:
        excerpt = Excerpt.of(store, match, max(numbers), hidden)
        return excerpt, excerpt.seats_of(bot), numbers, move

    matches = [(match, {n for _, n in its}) for match, its in groupby(games, lambda game: game[0])]
    findings, done, missed = list[Finding](), 0, 0
    found = spread(partial(_findings, samples), (job(*each) for each in matches), jobs)
    for some, (_, numbers) in zip(found, matches, strict=True):
        findings += filter(None, some)
        missed += some.count(None)
        progress(done := done + len(numbers), len(games))
    suspects = sorted((each for each in findings if each.cost > 0), key=lambda e: -e.cost)
    again = (job(each.match, {each.number}, each.move) for each in suspects[: 3 * top])
    closer = [s[0] for s in spread(partial(_findings, _CLOSER * samples), again, jobs) if s[0]]
    clear = sorted((each for each in closer if each.cost > each.error), key=lambda e: -e.cost)
    kinds = sorted(_habits(findings, games), key=lambda habit: -habit.cost)
    unit = store.setup.ranking.unit or "places"
    return Review(bot, unit, len(games), len(played), len(findings), clear[:top], kinds, missed)
