"""What the games of a store were like: their lengths, their draws, and their kinds of move."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Self

import numpy as np

from croupier.v1 import referee_pb2 as pb
from referee.game import Move
from referee.protocol.feed import ReceivedTurn
from referee.simulation import Beliefs, NoDealFound
from tournaments.house.search import any_samples, outcomes, style_of
from tournaments.platform.parallel import spread
from tournaments.ratings.intervals import critical, share_interval
from tournaments.records.replaying import Excerpt, decisions, steps
from tournaments.store.reader import Store

MAX_KINDS = 16
_TURNS, _SAMPLES = 24, 8
"""Each kind is judged at so many turns, with so many guesses at the hidden cards."""
_BEST_TURNS, _MORE_SAMPLES = 4, 60
"""The turns at which it seemed best are then judged afresh, and more closely."""

Place = tuple[Excerpt, int]
"""A game, and the number of a move in it."""


@dataclass(frozen=True)
class Figure:
    """A figure, and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, margin: float) -> Self:
        return cls(*(round(float(each), 6) + 0 for each in (value, value - margin, value + margin)))

    @classmethod
    def mean(cls, values: Sequence[float]) -> Self:
        error = np.std(values) / max(len(values) - 1, 1) ** 0.5
        return cls.around(float(np.mean(values)), critical(len(values) - 1) * error)

    @classmethod
    def share(cls, parts: Sequence[int], wholes: Sequence[int]) -> Self:
        """There is a part and a whole for each game, which is the unit of the interval."""
        if not (total := sum(wholes)):
            return cls(0, 0, 1)
        share = sum(parts) / total
        squares = float(((np.array(parts) - share * np.array(wholes)) ** 2).sum())
        span = share_interval(share, total, int(np.count_nonzero(wholes)), squares)
        return cls(*(round(each, 6) for each in (share, *span)))


@dataclass(frozen=True)
class Kind:
    kind: str
    turns: int
    """At how many turns it was one of several kinds on offer."""
    chosen: Figure
    never_worth_making: bool
    """Whether it was clearly worse than another kind, even at the turns where it seemed best."""


def _kind_of(move: Move, in_words: bool) -> str:
    if in_words:
        return move.text
    return move.kind or ("play" if move.cards else move.text.split()[0])


@dataclass(frozen=True)
class Survey:
    draws: Figure
    moves: Figure
    forced: Figure
    kinds: list[Kind]

    @classmethod
    def of(cls, store: Store, jobs: int) -> Self:
        """Each match must be of one game."""
        in_words, sides = store.setup.ruleset().features.text, store.setup.first_seats
        draws, lengths, forced = list[int](), list[int](), list[int]()
        offers, choices = list[Counter[str]](), list[Counter[str]]()
        places, rng = defaultdict[str, list[Place]](list), random.Random(0)
        for excerpt in Excerpt.every_match(store):
            match, record = excerpt.at_first_game(), excerpt.last
            draws.append([record.places[seat] for seat in sides].count(1) > 1)
            lengths.append(len(record.moves))
            forced.append(0)
            choices.append(Counter())
            turns = defaultdict[str, list[int]](list)
            for number, move in enumerate(steps(match, record), 1):
                legal = match.legal_moves()
                forced[-1] += len(legal) == 1 and len(set(legal[0].bounds or ())) < 2
                if len(kinds := {_kind_of(each, in_words) for each in legal}) > 1:
                    choices[-1][_kind_of(move, in_words)] += 1
                    for kind in sorted(kinds):
                        turns[kind].append(number)
            offers.append(Counter({kind: len(numbers) for kind, numbers in turns.items()}))
            for kind, numbers in turns.items():
                if len(places[kind]) < _TURNS and not record.faults:
                    places[kind].append((excerpt, rng.choice(numbers)))
        usual = sum(offers, Counter[str]()).most_common(MAX_KINDS)
        worthless = _worthless({kind: places[kind] for kind, _ in usual}, jobs)
        kinds_found = [
            Kind(
                kind,
                count,
                Figure.share([each[kind] for each in choices], [each[kind] for each in offers]),
                kind in worthless,
            )
            for kind, count in usual
        ]
        shares = Figure.share(draws, [1] * len(draws)), Figure.share(forced, lengths)
        return cls(shares[0], Figure.mean(lengths), shares[1], kinds_found)


def _gains(samples: int, job: tuple[str, Place]) -> list[float]:
    """Return what the best move of a kind gains over the best of the others, in each sample."""
    kind, (excerpt, number) = job
    beliefs, rng = Beliefs(ruleset := excerpt.setup.ruleset()), random.Random(samples)
    for decision in decisions(excerpt, [excerpt.last.movers[number - 1]]):
        if decision.number <= number:
            beliefs.see(ReceivedTurn(decision.turn, pb.Welcome()))
    try:
        moves = (style := style_of(ruleset)).candidates(beliefs.sample(rng).state)
    except NoDealFound:
        return []
    is_its = np.array([_kind_of(move, ruleset.features.text) == kind for move in moves])
    if is_its.all() or not is_its.any():
        return []
    results = np.array(list(islice(outcomes(any_samples(beliefs, rng), style, moves), 2 * samples)))
    means = results[:samples].mean(axis=0)  # One half chooses the two, and the other judges them.
    own, other = (np.where(among, means, -np.inf).argmax() for among in (is_its, ~is_its))
    return list(results[samples:, own] - results[samples:, other])


def _worthless(places: dict[str, list[Place]], jobs: int) -> set[str]:
    def judged(
        tasks: list[tuple[str, Place]], samples: int
    ) -> dict[str, list[tuple[Figure, Place]]]:
        found = defaultdict[str, list[tuple[Figure, Place]]](list)
        results = spread(partial(_gains, samples), tasks, jobs if tasks else 1)
        for (kind, place), gains in zip(tasks, results, strict=True):
            found[kind] += [(Figure.mean(gains), place)] if gains else []
        return {kind: sorted(its, key=lambda e: -e[0].value) for kind, its in found.items()}

    first = judged([(kind, place) for kind, own in places.items() for place in own], _SAMPLES)
    # A kind that comes out ahead at a third of its turns needs no closer look.
    doubtful = {k: own for k, own in first.items() if own and own[len(own) // 3][0].value <= 0}
    best = [(kind, place) for kind, own in doubtful.items() for _, place in own[:_BEST_TURNS]]
    return {
        kind
        for kind, own in judged(best, _MORE_SAMPLES).items()
        if own and own[0][0].value <= 0 and any(gain.high < 0 for gain, _ in own)
    }
