"""How many groups, blocks and games a setup comes to."""

from collections.abc import Iterator
from itertools import accumulate
from math import ceil, comb

from tournaments.model.setup import COMBINED, KNOCKOUTS, MORE_BLOCKS, Setup
from tournaments.model.text import plural, roughly


def groups_in_a_round(setup: Setup) -> int:
    bots, size, challengers = len(setup.bots), setup.group_size, len(setup.format.challengers)
    if setup.format.schedule == COMBINED:
        return 1
    if setup.format.schedule == "swiss":
        return bots // size
    if setup.format.schedule == "knockout":
        return sum(tables for tables, _ in knockout_rounds(bots, size))
    if setup.format.schedule == "double-knockout":
        return 2 * bots - 1  # The last is played only if the unbeaten bot loses the final.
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


def knockout_rounds(bots: int, size: int) -> Iterator[tuple[int, int]]:
    """Yield each round's number of tables, and how many bots go out in it.

    Up to half of a table goes out. The first rounds bring the field down to a table's size times a
    power of two, and the best seeds sit those out.
    """
    while bots > size:
        full, each = size, size // 2
        while 2 * full < bots:
            full *= 2
        tables = min(bots // size, ceil((bots - full) / each))
        yield tables, (out := min(bots - full, tables * each))
        bots -= out
    yield 1, size - 1


def stage_setups(setup: Setup) -> Iterator[Setup]:
    """Yield a setup of the right size for each stage. Who is in the later ones is not known yet."""
    bots = setup.bots
    for stage in setup.format.stages:
        yield setup.for_stage(stage, bots)
        bots = bots[: stage.advance or None]


def stage_ends(setup: Setup) -> list[int]:
    """Return the number of each stage's last block. Some are kept for level ties."""

    def blocks(stage: Setup) -> int:
        has_spares = setup.format.seeding and stage.format.schedule in KNOCKOUTS
        return total_blocks(stage) + (MORE_BLOCKS * groups_in_a_round(stage) if has_spares else 0)

    return list(accumulate(map(blocks, stage_setups(setup))))


def total_blocks(setup: Setup) -> int:
    if setup.format.stages:
        return stage_ends(setup)[-1]
    total = 0
    for count in range(len(setup.format.extensions), 0, -1):
        total += _blocks_owed(setup)
        setup = setup.before_extension(count - 1)
    return total + setup.format.rounds * groups_in_a_round(setup)


def _blocks_owed(setup: Setup) -> int:
    """Return how many blocks the setup's last extension adds."""
    extension, field = setup.format.extensions[-1], setup.among(setup.playing)
    stayed = field.among([bot for bot in field.bots if bot not in extension.joined])
    groups = groups_in_a_round(field)
    owed = (
        len(extension.joined)
        if setup.format.schedule == "balanced"
        else groups - groups_in_a_round(stayed)
    )
    return extension.rounds_before * owed + (setup.format.rounds - extension.rounds_before) * groups


def total_games(setup: Setup) -> int:
    """Return how many games there are, unless the rules end matches sooner or ties are level."""
    if setup.format.stages:
        return sum(map(total_games, stage_setups(setup)))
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
    if setup.format.stages:
        parts = (f"{e.format.schedule} of {len(e.bots)}" for e in stage_setups(setup))
        may_differ = any(stage.schedule in KNOCKOUTS for stage in setup.format.stages)
        return (
            f"{setup.game.capitalize()} at {plural(setup.seats, 'seat')}, {', then '.join(parts)}: "
            f"{'about ' if may_differ and not setup.ends_early else ''}{games}"
        )
    if duration:
        games, factors = f"whole rounds for {roughly(duration)}", factors[1:]
    return (
        f"{setup.game.capitalize()}, {setup.format.schedule}, {plural(len(setup.bots), 'bot')} at "
        f"{plural(setup.seats, 'seat')}: {games} ({' × '.join(factors)})"
    )
