"""How many groups, blocks and games a setup comes to."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tournaments.model.formats import MORE_BLOCKS
from tournaments.model.setup import Setup
from tournaments.model.text import plural, roughly


def groups_in_a_round(setup: Setup) -> int:
    form = setup.format
    return form.kind.groups(len(setup.bots), setup.group_size, len(form.challengers))


def deals_in_a_round(setup: Setup) -> int:
    """Return how many of its blocks have deals of their own."""
    return groups_in_a_round(setup) // (
        len(setup.format.challengers) if setup.format.common_deals else 1
    )


def stage_setups(setup: Setup) -> Iterator[Setup]:
    """Yield a setup of the right size for each stage. Who is in the later ones is not known yet."""
    bots = setup.bots
    for stage in setup.format.stages:
        yield setup.for_stage(stage, bots)
        bots = bots[: stage.advance or None]


class _Span(NamedTuple):
    """Rounds on end that have equally many blocks."""

    blocks_before: int
    rounds_before: int
    blocks_in_each: int


class BlockNumbers:
    """How the blocks of a tournament without stages are numbered.

    After each extension come the blocks that make up earlier rounds, and then the later rounds.
    """

    def __init__(self, setup: Setup) -> None:
        self.total = 0
        self.before_extensions: list[int] = []
        self._spans: list[_Span] = []
        first = setup.before_extension(0)
        self._add(0, first.format.rounds, groups_in_a_round(first))
        for count, extension in enumerate(setup.format.extensions, 1):
            self.before_extensions.append(self.total)
            then = setup.before_extension(count)
            groups = groups_in_a_round(field := then.among(then.playing))
            edges = {0, extension.rounds_before, *dict(extension.rounds_had).values()}
            for start, end in pairwise(sorted(edges)):
                late = set(extension.owed(start))
                others = field.among([bot for bot in field.bots if bot not in late])
                is_balanced = setup.format.kind.is_balanced
                self._add(
                    start, end, len(late) if is_balanced else groups - groups_in_a_round(others)
                )
            self._add(extension.rounds_before, then.format.rounds, groups)

    def _add(self, start: int, end: int, blocks: int) -> None:
        if blocks and end > start:
            self._spans.append(_Span(self.total, start, blocks))
            self.total += (end - start) * blocks

    def round_of(self, block: int) -> int:
        span = self._spans[bisect(self._spans, block - 1, key=lambda e: e.blocks_before) - 1]
        return span.rounds_before + (block - 1 - span.blocks_before) // span.blocks_in_each + 1


def blocks_before_extensions(setup: Setup) -> list[int]:
    if setup.format.stages:
        return [each.blocks_before for each in setup.format.extensions]
    return BlockNumbers(setup).before_extensions


def total_blocks(setup: Setup) -> int:
    """In stages, this is the most that there can be, whoever withdraws or draws level."""
    if not setup.format.stages:
        return BlockNumbers(setup).total
    stages = list(stage_setups(setup))
    ties = sum(groups_in_a_round(each) for each in stages if each.format.kind.lives)
    return sum(map(total_blocks, stages)) + (MORE_BLOCKS * ties if setup.format.seeding else 0)


def total_games(setup: Setup) -> int:
    """Return how many games there are, unless the rules end matches sooner or ties are level."""
    if setup.format.stages:
        return sum(map(total_games, stage_setups(setup)))
    return total_blocks(setup) * setup.group_size * setup.games


def parts_of_a_block(setup: Setup) -> int:
    """A few long matches are too few units for an interval. They are cut into runs of 100 games.

    0 is whole blocks.
    """
    few = setup.format.kind.ends and total_blocks(setup) < 20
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
        may_differ = any(stage.kind.lives for stage in setup.format.stages)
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
