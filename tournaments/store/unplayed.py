"""Compares a store with its schedule, to find what is still to be played."""

from array import array
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from referee.engine.records import Fixture, Record
from tournaments.model.sizes import BlockNumbers, total_blocks, total_games
from tournaments.schedules.fixed import FixedSchedule, StoredMatches, fixed_schedule
from tournaments.schedules.schedule import Position
from tournaments.schedules.stages import StagedSchedule
from tournaments.store.database import damaged
from tournaments.store.reader import Store


def games_left(store: Store, last_round: int | None = None) -> int:
    """Return how many games are still to be played, as far as that can be told.

    Here and below, `last_round` is no earlier than the last round that has begun.
    """
    setup = store.setup
    if setup.format.stages:
        return stages_so_far(store, last_round).games_left()
    if any(each.is_early for each in setup.format.extensions):
        blocks = remaining_schedule(store, last_round).unplayed_blocks()
        return sum(setup.games - len(fixture.done) for block in blocks for fixture in block)
    return total_games(setup.through(last_round)) - store.count() - store.games_not_needed()


def stages_so_far(store: Store, last_round: int | None = None) -> StagedSchedule:
    """Return the schedule of a tournament in stages, taken as far as its stored games go."""
    # Play goes on while the store is being written to, so it is asked only for what it had before.
    stored = {match for match, _ in store.numbers()}

    def games_of(match: int) -> list[Record]:
        return store.stored.match(match) if match in stored else []

    schedule = StagedSchedule(store.setup, store.stretches(), games_of, last_round)
    schedule.unplayed_blocks()
    return schedule


def stop_at(store: Store, last_round: int | None) -> tuple[int, int] | None:
    """If play has come to its stop, return the last block, and the round that it waits after.

    That round is 0 if the tournament is over.
    """
    setup = store.setup
    if setup.format.stages:
        stages = stages_so_far(store, last_round)
        paused = 0 if stages.is_over else last_round or 0
        return None if stages.unplayed_blocks() else (stages.round_ends[-1], paused)
    if games_left(store, last_round):
        return None
    is_out_of_time = setup.format.timed and setup.format.rounds != last_round
    return total_blocks(setup.through(last_round)), 0 if is_out_of_time else last_round or 0


def positions_in(store: Store) -> Callable[[int], Position]:
    """Return a function that gives a stored block's stage and round."""
    if store.setup.format.stages:
        return stages_so_far(store).position_of
    if not store.setup.format.kind.ends:
        return lambda block: Position(1, block)
    numbers = BlockNumbers(store.setup)
    return lambda block: Position(1, numbers.round_of(block))


@dataclass(frozen=True)
class RoundsBegun:
    """The rounds that no change to a tournament can touch any more."""

    count: int
    blocks: int
    by_stage: Sequence[int]
    """It has an entry for each stage that has begun, if there are stages."""
    unfinished: Collection[str]
    """The bots that have games left in them."""

    @classmethod
    def of(cls, store: Store) -> "RoundsBegun":
        setup, latest = store.setup, store.last_block()
        count = max((each.rounds_before for each in setup.format.extensions), default=0)
        if setup.format.stages:
            stages = stages_so_far(store)
            count = min(max(count, stages.position_of(latest).round), len(stages.round_ends) - 1)
            blocks, by_stage = stages.round_ends[count], stages.rounds_by_stage(count)
            left = iter(stages.unplayed_blocks())
        else:
            if store.secrets_are_out():
                count = store.facts.paused_after or setup.format.rounds
            elif latest:
                count = max(count, BlockNumbers(setup).round_of(latest))
            blocks, by_stage = total_blocks(setup.with_rounds(count)), []
            left = iter(remaining_schedule(store, count).unplayed_blocks() if count else ())
        unfinished = {bot for block in left if block[0].block <= blocks for bot in block[0].bots}
        return cls(count, blocks, by_stage, unfinished)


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


def remaining_schedule(
    store: Store, last_round: int | None = None
) -> FixedSchedule | StagedSchedule:
    """Return the store's schedule, less what it holds now."""
    if store.setup.format.stages:
        return stages_so_far(store, last_round)
    setup, games = store.setup, _games_by_match(store)
    cut_off = (match for match, count in enumerate(games) if 0 < count < setup.games)
    stored = StoredMatches(games, {match: tuple(store.match(match)) for match in cut_off})
    return fixed_schedule(setup.through(last_round), store.stretches(), stored)


def will_go_on(store: Store) -> bool:
    """Say whether this is a tournament that running its file again would finish."""
    return store.setup.format.kind.ends and not store.is_finished() and not store.facts.one_off


def how_far(store: Store) -> str:
    """Return words such as "64 of 7,200 games"."""
    stored, setup = store.count(), store.setup
    if paused := store.facts.paused_after:
        return f"{stored:,} games, through round {paused:,}"
    if setup.format.timed:
        return f"{stored:,} games so far"
    return (
        f"{stored:,} of {'up to ' if setup.ends_early else ''}{stored + games_left(store):,} games"
    )


class DealsToCome:
    """The deals that an unfinished tournament will play again. Nobody may be shown them yet."""

    def __init__(self, store: Store) -> None:
        self._rounds = BlockNumbers(store.setup) if store.setup.format.deals else None
        self._played_by_all: dict[str, int] = {}
        """For each deal that a match has still to play, the games that every such match has had."""
        is_in_play = will_go_on(store) and not store.secrets_are_out()
        for block in remaining_schedule(store).unplayed_blocks() if is_in_play else ():
            for fixture in block:
                deal, played = self._deal(fixture), len(fixture.done)
                self._played_by_all[deal] = min(self._played_by_all.get(deal, played), played)

    def __contains__(self, game: Record) -> bool:
        return game.number > self._played_by_all.get(self._deal(game), game.number)

    def _deal(self, game: Fixture | Record) -> str:
        """Deals from a file are the same for every group in a round."""
        return f"round {self._rounds.round_of(game.block)}" if self._rounds else game.deal


def open_records(store: Store) -> Iterator[Record]:
    """Yield the games whose deals will not be played again, by match and number."""
    hidden = DealsToCome(store)
    return (record for record in store.records() if record not in hidden)
