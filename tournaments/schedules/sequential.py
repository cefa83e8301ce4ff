"""A schedule that plays two bots until a sequential test can tell which is better."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import islice

from referee.engine.records import Record
from tournaments.model.match_results import MatchResults
from tournaments.model.setup import Setup
from tournaments.model.sizes import groups_in_a_round
from tournaments.ratings.duels import Duel, results_of
from tournaments.ratings.sequential import MIN_BLOCKS
from tournaments.schedules.schedule import BlockSet, Schedule


class RoundsInOrder:
    """Gives a duel of the setup's first two bots each whole round, in the order of the deal.

    Quick rounds finish first, and might not be typical, so a round waits for those before it.
    """

    def __init__(self, setup: Setup, duel: Duel) -> None:
        self._setup, self.duel = setup, duel
        self.blocks_in_a_round = groups_in_a_round(setup)
        self._match_results = MatchResults(setup)
        self._ranked: dict[int, list[Record]] = defaultdict(list)  # This and the next, by round.
        self._matches_over, self._games_over = Counter[int](), Counter[int]()
        self.games = 0
        """How many there are in the rounds that the duel has been given."""
        self.played = 0
        self.faults = dict.fromkeys(setup.bots, 0)

    def add(self, record: Record) -> None:
        number = (record.block - 1) // self.blocks_in_a_round
        if ranked := self._match_results.ranked(record):
            self._ranked[number].append(ranked)
        self._games_over[number] += 1
        self.played += 1
        self._matches_over[number] += self._setup.is_last_of_match(record)
        for fault in record.faults:
            self.faults[record.bots[fault.seat]] += 1

    def pass_on_a_round(self) -> bool:
        """Give the duel the next round if that is over, and say whether it was."""
        number = self.duel.test.blocks
        if self._matches_over[number] < self.blocks_in_a_round * self._setup.group_size:
            return False
        records = sorted(self._ranked.pop(number), key=lambda each: (each.match, each.number))
        del self._matches_over[number]
        self.games += self._games_over.pop(number)
        self.duel.add(*(results_of(records, bot) for bot in self._setup.bots[:2]))
        return True


class SequentialSchedule(Schedule):
    """It plays another schedule's blocks, and stops as soon as there is an answer."""

    def __init__(
        self, rounds: RoundsInOrder, max_games: int, max_faults: int, inner: Schedule
    ) -> None:
        self._rounds = rounds
        self._max_games, self._max_faults = max_games, max_faults
        self._undealt, self._dealt = inner.next_blocks(), 0
        self._blocks = iter(self._undealt.blocks if self._undealt else ())

    def next_blocks(self) -> BlockSet | None:
        """Deal only a little further than the test has come, so that few games go to waste.

        The first round is played alone, since that is enough to show a bot that cannot play.
        """
        rounds = max(MIN_BLOCKS - 1, self._dealt // 2) if self._dealt else 1
        self._dealt += rounds
        blocks = list(islice(self._blocks, rounds * self._rounds.blocks_in_a_round))
        if not (blocks and self._undealt):
            return None
        return replace(self._undealt, blocks=blocks, count=len(blocks))

    def add_result(self, record: Record) -> None:
        self._rounds.add(record)
        while not self.is_decided and self._rounds.pass_on_a_round():
            pass

    @property
    def is_decided(self) -> bool:
        rounds = self._rounds
        is_void = rounds.games > 0 and max(rounds.faults.values()) > self._max_faults
        return is_void or rounds.duel.test.verdict is not None or rounds.games >= self._max_games
