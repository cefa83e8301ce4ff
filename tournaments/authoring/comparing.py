"""Plays two bots against each other until a sequential test can tell which is better."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from referee.records import Record
from tournaments.authoring import casual
from tournaments.authoring.verdict import Comparison, forfeits
from tournaments.model.errors import InputError
from tournaments.model.schedule.groups import groups_in_a_round, total_games
from tournaments.model.setup import Setup, Tournament
from tournaments.model.text import plural
from tournaments.results.matches import MatchResults
from tournaments.results.ratings.duels import Duel, EloDuel, Result, ScoreDuel
from tournaments.results.ratings.wording import Measure
from tournaments.running import runner
from tournaments.running.progress import Progress, Tracker


@dataclass(frozen=True)
class Question:
    """Is the lead the second of these, or only the first? None takes the default."""

    elo: tuple[float | None, float | None]
    lead: tuple[float | None, float | None]
    alpha: float
    beta: float

    def duel(self, setup: Setup) -> Duel:
        scoring, by_scores = setup.ruleset().features.scoring, setup.rank_by == "scores"
        if (self.elo if by_scores else self.lead) != (None, None):
            wanted = "lead0 and lead1" if by_scores else "elo0 and elo1"
            raise InputError(f"this is ranked by {setup.rank_by}, so its leads are {wanted}")
        if scoring and by_scores:
            leads = self.lead[0] or 0, self.lead[1]
            return ScoreDuel(scoring, Measure.of(setup), leads, self.alpha, self.beta)
        low, high = self.elo
        return EloDuel(low or 0, 20 if high is None else high, self.alpha, self.beta)


def compare(
    tournament: Tournament,
    duel: Duel,
    max_games: int,
    max_faults: int,
    folder: Path,
    options: runner.Options,
    callback: Callable[[Progress], None] | None,
) -> Comparison:
    """Of the tournament's first two bots."""
    setup = tournament.setup
    # How many rounds the budget buys is not known where the rules end the matches.
    least = total_games(replace(setup, games=1) if setup.ends_early else setup)
    setup = replace(setup, rounds=max(1, max_games // least))
    judge, (bot, rival) = _Judge(setup, duel, max_games, max_faults, callback), setup.bots[:2]
    seats = plural(setup.seats, "seat")
    judge.say(f"{bot} against {rival}: {setup.game} at {seats}, kept in {folder}")
    # Few tables, so that few games are played that the test will never need.
    options = replace(options, referees=1, tables=256, longest_shift=32)
    casual.run(replace(tournament, setup=setup), folder, options, judge)

    better, (lead, span) = duel.test.verdict, duel.figures(stopped=True)
    verdict = {
        True: f"{bot} is better than {rival}",
        False: f"{bot} is not better than {rival}",
        None: f"The budget ran out before {bot} and {rival} could be told apart",
    }[better]
    if better is False and float(lead.split()[0].replace(",", "")) > 0:
        verdict += f" by {duel.wanted()} or more"
    sentence = f"{verdict}: {lead} (95% interval {span}) after {judge.games:,} games."
    if at_fault := judge.at_fault():
        better = None
        sentence = f"No verdict: {forfeits(at_fault, judge.faults[at_fault], judge.played)}"
    figures = *duel.lead(stopped=True), duel.unit, judge.games
    return Comparison(bot, rival, better, *figures, folder, sentence, judge.faults, at_fault)


class _Judge(Tracker):
    """Rounds are taken in the order dealt. Quick ones finish first, and might not be typical.

    A round is one block, or one for each bot where a bot plays every seat.
    """

    def __init__(
        self,
        setup: Setup,
        duel: Duel,
        max_games: int,
        max_faults: int,
        callback: Callable[[Progress], None] | None,
    ) -> None:
        super().__init__(callback)
        self._setup, self._duel, self._max_games = setup, duel, max_games
        self._max_faults, self.faults = max_faults, dict.fromkeys(setup.bots, 0)
        self._blocks = groups_in_a_round(setup)
        self._open: dict[int, list[Record]] = defaultdict(list)
        self._matches_over, self._games_in = Counter[int](), Counter[int]()
        self._results = MatchResults(setup)
        self.games = 0
        """In the rounds that the test has been given."""

    def game(self, record: Record) -> bool:
        setup, test, number = self._setup, self._duel.test, (record.block - 1) // self._blocks
        if ranked := self._results.ranked(record):
            self._open[number].append(ranked)
        self._games_in[number] += 1
        for fault in record.faults:
            self.faults[record.bots[fault.seat]] += 1
        self._matches_over[number] += setup.is_last_of_match(record)
        while (
            not self._is_over()
            and self._matches_over[test.blocks] == self._blocks * setup.group_size
        ):
            records = sorted(self._open.pop(test.blocks), key=lambda e: (e.match, e.number))
            del self._matches_over[test.blocks]
            self.games += self._games_in.pop(test.blocks)
            self._duel.add(*(results_of(records, name) for name in setup.bots[:2]))
        super().game(record)
        return self._is_over()

    def _is_over(self) -> bool:
        is_void = self.games > 0 and self.at_fault() is not None
        return is_void or self._duel.test.verdict is not None or self.games >= self._max_games

    def at_fault(self) -> str | None:
        return next((bot for bot, count in self.faults.items() if count > self._max_faults), None)

    def _estimate(self) -> None:
        """It is not known when the test will stop."""

    def status(self) -> str:
        if not (test := self._duel.test).blocks:
            return plural(self.done, "game")
        (lead, _), (lower, upper) = self._duel.figures(), test.bounds
        return (
            f"{self.done:,} games, {lead}, "
            f"evidence {test.evidence:+.2f} (stops at {lower:+.2f} or {upper:+.2f})"
        )


def results_of(records: list[Record], bot: str) -> list[Result]:
    seated = ((record, record.bots.index(bot)) for record in records if bot in record.bots)
    return [
        Result(
            r.places[seat], (r.scores[seat] if r.scores else 0) - (r.luck[seat] if r.luck else 0)
        )
        for r, seat in seated
    ]
