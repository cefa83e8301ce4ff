"""How many groups, blocks and games a setup comes to."""

from math import ceil, comb

from tournaments.model.setup import Setup
from tournaments.model.text import plural, roughly


def groups_in_a_round(setup: Setup) -> int:
    bots, size, challengers = len(setup.bots), setup.group_size, len(setup.format.challengers)
    if setup.format.schedule == "balanced":
        return ceil(bots / size)
    if setup.format.schedule == "gauntlet":
        return challengers * comb(bots - challengers, size - 1)
    return comb(bots, size)


def deals_in_a_round(setup: Setup) -> int:
    """Return how many of its blocks have deals of their own."""
    return groups_in_a_round(setup) // (
        len(setup.format.challengers) if setup.format.common_deals else 1
    )


def total_blocks(setup: Setup) -> int:
    return setup.format.rounds * groups_in_a_round(setup)


def total_games(setup: Setup) -> int:
    """Return the most games that there can be, since the rules may end some matches sooner."""
    return total_blocks(setup) * setup.group_size * setup.games


def parts_of_a_block(setup: Setup) -> int:
    """A few long matches are too few units for an interval. They are cut into runs of 100 games.

    0 is whole blocks.
    """
    few = setup.format.schedule != "ladder" and total_blocks(setup) < 20
    return setup.games // 100 if few and setup.games >= 200 and not setup.ends_early else 0


def summary(setup: Setup, duration: float = 0) -> str:
    factors: tuple[str, ...] = (
        plural(setup.format.rounds, "round"),
        plural(groups_in_a_round(setup), "group"),
        plural(setup.group_size, "rotation"),
        "up to " * setup.ends_early + plural(setup.games, "game"),
    )
    games = "up to " * setup.ends_early + plural(total_games(setup), "game")
    if duration:
        games, factors = f"whole rounds for {roughly(duration)}", factors[1:]
    return (
        f"{setup.game.capitalize()}, {setup.format.schedule}, {plural(len(setup.bots), 'bot')} at "
        f"{plural(setup.seats, 'seat')}: {games} ({' × '.join(factors)})"
    )
