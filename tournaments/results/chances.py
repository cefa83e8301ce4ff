"""How each seat's prospects moved through a game, as that seat could judge them."""

import random
from collections import defaultdict
from functools import partial
from itertools import islice, pairwise
from statistics import fmean
from typing import Any

from croupier.v1 import referee_pb2 as pb
from referee.simulation import Beliefs, can_be_sampled
from referee.table import HeardTurn
from referee.teaching import teacher_of
from tournaments.house.search import any_samples, style_of
from tournaments.results.replaying import Excerpt, decisions

SAMPLES = 30
POINTS = 40
SWING = 0.3
"""Between two points, more than the sampling is likely to give."""


def _share(places: list[int], seat: int, rivals: list[int]) -> float:
    if not rivals:
        return float(places[seat] == 1)
    return fmean((1 + (places[seat] < places[r]) - (places[seat] > places[r])) / 2 for r in rivals)


def chances(excerpt: Excerpt) -> dict[str, Any] | None:
    """At some moves, each seat's chance of finishing above a rival; and the largest swings."""
    ruleset, record = excerpt.setup.ruleset(), excerpt.last
    if not can_be_sampled(ruleset.game) or excerpt.setup.group_size < 2:
        return None
    seats, style, rng = range(ruleset.seats), style_of(ruleset.game.name), random.Random(0)
    rivals = [[other for other in seats if other not in ruleset.partners[seat]] for seat in seats]
    if for_a_pot := bool(teacher_of(ruleset.game).look.chips):  # Then only first place counts.
        rivals = [[] for _ in seats]
    beliefs, lines = [Beliefs(ruleset) for _ in seats], [list[tuple[int, float]]() for _ in seats]
    every, turns = -(-len(record.moves) // POINTS), defaultdict[int, int](int)
    for game, number, turn, _ in decisions(excerpt, seats, from_game=record.number - 1):
        beliefs[seat := turn.seat].see(HeardTurn(turn, pb.Welcome()))
        if game is record:
            if turns[seat] % every == 0:
                shares = []
                for sample in islice(any_samples(beliefs[seat], rng), SAMPLES):
                    sample.play_out(partial(style.choose, seat))
                    shares.append(_share(sample.places(), seat, rivals[seat]))
                lines[seat].append((number - 1, round(fmean(shares), 2)))
            turns[seat] += 1
    for seat in seats:
        lines[seat].append((len(record.moves), _share(list(record.places), seat, rivals[seat])))
    swings = [
        (abs(after - before), move, seat, before, after)
        for seat in seats
        for (_, before), (move, after) in pairwise(lines[seat][:-1])
        if abs(after - before) >= SWING
    ]
    title = "Chance of winning" if for_a_pot else "Chance of beating a rival"
    return {
        "title": title,
        "lines": lines,
        "turns": sorted(each[1:] for each in sorted(swings)[-3:]),
    }
