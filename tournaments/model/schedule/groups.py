"""The groups that share a table in each round. Bots are numbered in the file's order."""

from collections.abc import Iterator, Sequence
from itertools import combinations, count
from math import ceil, comb, factorial

from tournaments.model.setup import Setup
from tournaments.model.text import plural, roughly

SCHEDULES = ("round-robin", "gauntlet", "balanced")

Group = tuple[int, ...]


def groups_in_a_round(setup: Setup) -> int:
    bots, size, challengers = len(setup.bots), setup.group_size, len(setup.challengers)
    if setup.schedule == "balanced":
        return ceil(bots / size)
    if setup.schedule == "gauntlet":
        return challengers * comb(bots - challengers, size - 1)
    return comb(bots, size)


def deals_in_a_round(setup: Setup) -> int:
    """How many of its blocks have deals of their own."""
    return groups_in_a_round(setup) // (len(setup.challengers) if setup.common_deals else 1)


def total_blocks(setup: Setup) -> int:
    return setup.rounds * groups_in_a_round(setup)


def total_games(setup: Setup) -> int:
    """The most: the rules may end some matches sooner."""
    return total_blocks(setup) * setup.group_size * setup.games


def parts_of_a_block(setup: Setup) -> int:
    """A few long matches are too few units for an interval. They are cut into runs of 100 games.

    0 is whole blocks.
    """
    few = setup.schedule != "ladder" and total_blocks(setup) < 20
    return setup.games // 100 if few and setup.games >= 200 and not setup.ends_early else 0


def summary(setup: Setup, duration: float = 0) -> str:
    factors: tuple[str, ...] = (
        plural(setup.rounds, "round"),
        plural(groups_in_a_round(setup), "group"),
        plural(setup.group_size, "rotation"),
        "up to " * setup.ends_early + plural(setup.games, "game"),
    )
    games = "up to " * setup.ends_early + plural(total_games(setup), "game")
    if duration:
        games, factors = f"whole rounds for {roughly(duration)}", factors[1:]
    return (
        f"{setup.game.capitalize()}, {setup.schedule}, {plural(len(setup.bots), 'bot')} at "
        f"{plural(setup.seats, 'seat')}: {games} ({' × '.join(factors)})"
    )


def rounds(setup: Setup) -> Iterator[Iterator[Group]]:
    """Each round's groups, without end. More rounds never change the earlier ones."""
    if setup.schedule == "balanced":
        from tournaments.model.schedule import balanced  # It loads numpy.

        shape = len(setup.bots), setup.group_size
        if setup.pool:
            return map(iter, balanced.pooled_rounds(*shape, setup.pool))
        return map(iter, balanced.balanced_rounds(*shape))
    return (_all_groups(setup) for _ in count())


def _all_groups(setup: Setup) -> Iterator[Group]:
    if setup.schedule != "gauntlet":
        return combinations(range(len(setup.bots)), setup.group_size)
    challengers = [setup.bots.index(name) for name in setup.challengers]
    field = [bot for bot in range(len(setup.bots)) if bot not in challengers]
    others = setup.group_size - 1
    return ((one, *rest) for one in challengers for rest in combinations(field, others))


def circular_order(group: Sequence[int], index: int) -> Group:
    """One of the ways to sit around a table. Successive indexes go through them all."""
    order, left = [group[0]], list(group[1:])
    index %= factorial(len(left))
    while left:
        index, pick = divmod(index, len(left))
        order.append(left.pop(pick))
    return tuple(order)
