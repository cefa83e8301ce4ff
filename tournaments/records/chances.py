"""How each seat's prospects moved through a game."""

import random
from collections import defaultdict
from functools import partial
from itertools import islice, pairwise
from statistics import fmean
from typing import Any, NamedTuple, TypeAlias

from croupier.v1 import referee_pb2 as pb
from referee.errors import blaming
from referee.protocol.feed import ReceivedTurn
from referee.simulation import Beliefs, NoDealFound
from referee.teaching import teacher_of
from tournaments.house.search import any_samples, style_of
from tournaments.records.narrating import EVERYONE, frames
from tournaments.records.replaying import Excerpt, decisions, steps

SAMPLES = 30
POINTS = 40
_SECONDS = 0.3
SWING = 0.3
"""Between two points, more than the sampling is likely to give."""

Line: TypeAlias = list[tuple[int, float]]
"""One seat's chance after some of the moves."""


class Swing(NamedTuple):
    move: int
    seat: int
    before: float
    after: float


def _share(places: list[int], seat: int, rivals: list[int]) -> float:
    return fmean((1 + (places[seat] < places[r]) - (places[seat] > places[r])) / 2 for r in rivals)


def chances(excerpt: Excerpt) -> dict[str, Any] | None:
    """Return a line for each seat through the last game, and the largest swings."""
    if excerpt.setup.group_size < 2:
        return None
    if lines := _equities(excerpt):
        title = "Equity"
        note = "Each hand's expected share of the pot at a showdown, with every hand known."
        swings = [swing for swing in _swings(lines) if swing.after > swing.before]
    elif lines := _searched(excerpt):
        title, note = "Chance of beating a rival", "As each seat could judge it, by a rough search."
        swings = _swings([line[:-1] for line in lines])  # The last point is the result itself.
    else:
        return None
    largest = sorted(swings, key=lambda swing: abs(swing.after - swing.before))[-3:]
    return {"title": title, "note": note, "lines": lines, "turns": sorted(largest)}


def _swings(lines: list[Line]) -> list[Swing]:
    return [
        Swing(move, seat, before, after)
        for seat, line in enumerate(lines)
        for (_, before), (move, after) in pairwise(line)
        if abs(after - before) >= SWING
    ]


def _equities(excerpt: Excerpt) -> list[Line]:
    """Return nothing unless the game can work them out."""
    game = excerpt.setup.ruleset().game
    lines: list[Line] = [[] for _ in excerpt.last.bots]
    for move, (frame,) in enumerate(frames(excerpt, [EVERYONE])):
        with blaming(game.name):
            if (shares := teacher_of(game).equity(frame.view)) is None:
                return []
            for line, share in zip(lines, shares, strict=True):
                line.append((move, round(float(share), 4)))
    return lines


def _searched(excerpt: Excerpt) -> list[Line]:
    """Find each seat's chance of finishing above a rival, by playing out what it could see.

    Return nothing if no seat ever had a choice, or if a deal cannot be found quickly.
    """
    ruleset, record = excerpt.setup.ruleset(), excerpt.last
    match = excerpt.at_last_game()
    has_choices = any(len(match.legal_moves()) > 1 for _ in steps(match, record))
    if not has_choices:
        return []
    seats, style, rng = range(ruleset.seats), style_of(ruleset), random.Random(0)
    rivals = [[other for other in seats if other not in ruleset.partners[seat]] for seat in seats]
    beliefs, lines = [Beliefs(ruleset) for _ in seats], [Line() for _ in seats]
    every, turns = -(-len(record.moves) // POINTS), defaultdict[int, int](int)
    for game, number, turn, _ in decisions(excerpt, seats, from_game=record.number - 1):
        beliefs[seat := turn.seat].see(ReceivedTurn(turn, pb.Welcome()))
        if game is record:
            if turns[seat] % every == 0:
                shares = []
                try:
                    beliefs[seat].sample(random.Random(0), _SECONDS)
                except NoDealFound:
                    return []
                for sample in islice(any_samples(beliefs[seat], rng), SAMPLES):
                    sample.play_out(partial(style.choose, seat))
                    shares.append(_share(sample.places(), seat, rivals[seat]))
                lines[seat].append((number - 1, round(fmean(shares), 2)))
            turns[seat] += 1
    for seat in seats:
        lines[seat].append((len(record.moves), _share(list(record.places), seat, rivals[seat])))
    return lines
