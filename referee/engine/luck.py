"""Completes the records of finished games with their luck, which is quicker for many at once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from referee.chance import Chance
from referee.engine.records import MAX_SCORE, Record
from referee.errors import Misdeal, blaming
from referee.game import State
from referee.ruleset import Ruleset

LUCKS_AT_ONCE = 128
"""More games than this together are no quicker."""


class FinishedGame(NamedTuple):
    """A record that has no luck yet, and what that is worked out from."""

    record: Record
    state: State
    chance: Chance


def with_luck(ruleset: Ruleset, games: Sequence[FinishedGame]) -> list[Record]:
    """Return the games' whole records.

    A forfeit leaves the luck as it is, since nothing that a bot does afterwards may change it.
    """
    if not (ruleset.has_luck and games):
        return [game.record for game in games]
    with blaming(ruleset.game.name):
        kinds = {type(game.state) for game in games}
        kind = kinds.pop() if len(kinds) == 1 else State
        if ruleset.counts_draws:
            played = [(g.state, g.chance, g.record.moves, g.record.mixes) for g in games]
            lucks = kind.luck_with_draws(played)
        else:
            lucks = kind.luck_of_many([(game.state, game.chance) for game in games])
        return [
            replace(game.record, luck=_checked(ruleset, luck))
            for game, luck in zip(games, lucks, strict=True)
        ]


def _checked(ruleset: Ruleset, given: Sequence[float]) -> tuple[float, ...]:
    luck = tuple(map(float, given))
    if len(luck) != ruleset.seats or not all(abs(each) < MAX_SCORE for each in luck):
        raise Misdeal(f"its luck is {luck!r:.100}, and not a number for each seat")
    ruleset.check_partners("luck", luck)
    return luck
