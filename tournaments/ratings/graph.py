"""Which bots can be compared at all, and which only from one side."""

import numpy as np

from tournaments.ratings.arrays import Ints
from tournaments.ratings.fit import Meetings


def _links(bots: int, source: Ints, target: Ints) -> list[int]:
    """For each bot, return a bit set of those that it leads to."""
    matrix = np.zeros((bots, bots), bool)
    matrix[source, target] = True
    return [int.from_bytes(row, "little") for row in np.packbits(matrix, 1, bitorder="little")]


def _reach(start: int, links: list[int], among: int) -> int:
    seen = frontier = start
    while frontier:
        newest = frontier.bit_length() - 1
        found = links[newest] & among & ~seen
        seen, frontier = seen | found, frontier ^ (1 << newest) | found
    return seen


def _mutually_reachable(bots: int, source: Ints, target: Ints) -> Ints:
    forward, backward = _links(bots, source, target), _links(bots, target, source)
    labels, left = np.zeros(bots, np.int64), (1 << bots) - 1
    while left:
        start = left & -left
        members = _reach(start, backward, _reach(start, forward, left))
        left ^= members
        while members:
            labels[members.bit_length() - 1] = start.bit_length() - 1
            members ^= 1 << members.bit_length() - 1
    return labels


def comparable(meetings: Meetings) -> Ints:
    """Return a label for each bot. Bots share a label if they have met, even through others."""
    one, other = meetings.first, meetings.second
    return _mutually_reachable(meetings.bots, np.append(one, other), np.append(other, one))


def circles(meetings: Meetings) -> Ints:
    """Return a label for each bot.

    Bots share a label if each has scored against the other, even through others.

    Between two circles the results go only one way, and the likelihood alone has no maximum.
    """
    won, lost = meetings.wins > 0, meetings.wins < meetings.games
    winners = np.append(meetings.first[won], meetings.second[lost])
    losers = np.append(meetings.second[won], meetings.first[lost])
    return _mutually_reachable(meetings.bots, winners, losers)
