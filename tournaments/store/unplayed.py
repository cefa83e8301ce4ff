"""Compares a store with its schedule, to find what is still to be played."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace

from referee.engine.records import Fixture, Record
from tournaments.model.setup import KNOCKOUTS
from tournaments.model.sizes import groups_in_a_round, total_blocks, total_games
from tournaments.schedules.fixed import FixedSchedule, StoredMatches, fixed_schedule
from tournaments.schedules.stages import StagedSchedule
from tournaments.store.database import damaged
from tournaments.store.reader import Store


def games_left(store: Store) -> int:
    """Return how many games are still to be played, as far as that can be told."""
    setup = store.setup
    if any(each.is_early for each in setup.format.extensions):
        blocks = remaining_schedule(store).unplayed_blocks()
        return sum(setup.games - len(fixture.done) for block in blocks for fixture in block)
    left = total_games(setup) - store.count() - store.games_not_needed()
    if not any(stage.schedule in KNOCKOUTS for stage in setup.format.stages):
        return left
    # Level ties add games, and a double knock-out may not need its last.
    blocks = _staged_schedule(store).unplayed_blocks()
    in_this_round = sum(setup.games - len(fixture.done) for block in blocks for fixture in block)
    return in_this_round and max(left, in_this_round)


def stages_so_far(store: Store) -> StagedSchedule:
    """Return the schedule of a tournament in stages, taken as far as its stored games go."""
    schedule = _staged_schedule(store)
    schedule.unplayed_blocks()
    return schedule


def _staged_schedule(store: Store) -> StagedSchedule:
    """Its bots have the names that the store shows."""
    shown = dict(zip(store.setup.bots, store.names().values(), strict=True))
    stages = tuple(
        stage._replace(challengers=tuple(shown[bot] for bot in stage.challengers))
        for stage in store.setup.format.stages
    )
    setup = replace(store.setup, bots=tuple(shown.values())).with_format(stages=stages)
    # Play goes on while the store is being written to, so it is asked only for what it had before.
    stored = {match for match, _ in store.numbers()}
    return StagedSchedule(setup, store.stretches(), lambda m: store.match(m) if m in stored else ())


def _games_by_match(store: Store) -> Sequence[int]:
    """Return how many games each match has stored.

    One that the rules ended counts as having them all.
    """
    setup = store.setup
    stored = array("I", [0]) * (total_blocks(setup) * setup.group_size + 1)
    for match, number in store.numbers():
        if not 0 < match < len(stored) or number > setup.games:
            raise damaged(store.path, f"match {match}, game {number} is not in the schedule")
        stored[match] = number
    for match in store.ended_matches():
        stored[match] = setup.games
    return stored


def games_to_replay(store: Store) -> int:
    """Return how many stored games are in unfinished matches, since their bots are asked those
    again.
    """
    return sum(games for games in _games_by_match(store) if games < store.setup.games)


def remaining_schedule(store: Store) -> FixedSchedule | StagedSchedule:
    """Return the store's schedule, less what it holds now."""
    if store.setup.format.stages:
        return _staged_schedule(store)
    setup, games = store.setup, _games_by_match(store)
    cut_off = (match for match, count in enumerate(games) if 0 < count < setup.games)
    stored = StoredMatches(games, {match: tuple(store.match(match)) for match in cut_off})
    return fixed_schedule(setup, store.stretches(), stored)


def will_go_on(store: Store) -> bool:
    """Say whether this is a tournament that has begun, and that running its file again would
    finish.
    """
    scheduled = store.setup.format.schedule != "ladder"
    return scheduled and not store.is_finished() and not store.facts.one_off


def how_far(store: Store) -> str:
    """Return words such as "64 of 7,200 games"."""
    stored, setup = store.count(), store.setup
    if setup.format.timed:
        return f"{stored:,} games so far"
    return (
        f"{stored:,} of {'up to ' if setup.ends_early else ''}{stored + games_left(store):,} games"
    )


class DealsToCome:
    """The deals that an unfinished tournament will play again. Nobody may be shown them yet."""

    def __init__(self, store: Store) -> None:
        self._setup = store.setup
        self._played_by_all: dict[str, int] = {}
        """For each deal that a match has still to play, the games that every such match has had."""
        for block in remaining_schedule(store).unplayed_blocks() if will_go_on(store) else ():
            for fixture in block:
                deal, played = self._deal(fixture), len(fixture.done)
                self._played_by_all[deal] = min(self._played_by_all.get(deal, played), played)

    def __contains__(self, game: Record) -> bool:
        return game.number > self._played_by_all.get(self._deal(game), game.number)

    def _deal(self, game: Fixture | Record) -> str:
        """Deals from a file are the same for every group in a round."""
        if self._setup.format.deals:
            return f"round {(game.block - 1) // groups_in_a_round(self._setup)}"
        return game.deal


def open_records(store: Store) -> Iterator[Record]:
    """Yield the games whose deals will not be played again, by match and number."""
    hidden = DealsToCome(store)
    return (record for record in store.records() if record not in hidden)
