"""Puts a bot through the situations that bots get wrong. Any fault fails it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from referee.dispatch.bot_status import Trouble
from referee.dispatch.settings import Capacity
from referee.engine.match import Match
from referee.engine.records import Fixture, Notice, Output, Record
from referee.game import NOBODY, Situation
from tournaments.execution.executors.local import local_executor
from tournaments.execution.trials import (
    practice_fixture,
    practice_turn,
    trial_games,
    trial_rival,
    trial_seating,
)
from tournaments.model.bots import Bot
from tournaments.model.setup import Setup
from tournaments.model.text import plural
from tournaments.records.replaying import Excerpt, steps

GAMES = 2
"""The most games in a trial match. It is enough for one game to lead into another."""
MOST_TABLES = 200
CROWD_SECONDS = 10
"""A slow bot is given fewer tables at once, so that this check takes about this long."""


@dataclass(frozen=True)
class Outcome:
    name: str
    passed: bool
    detail: str

    def __str__(self) -> str:
        return f"{'ok  ' if self.passed else 'FAIL'}  {self.name}: {self.detail}"


@dataclass(frozen=True)
class Incident:
    """Where a fault happened: a match as far as that game, and the number of the move."""

    excerpt: Excerpt
    move: int


class Checker:
    def __init__(self, bot: Bot, jobs: int, tell: Callable[[Outcome], None]) -> None:
        self._bot, self._jobs, self._tell = bot, jobs, tell
        self._rival = trial_rival(f"rival of {bot.name}")
        self._records: list[Record] = []
        self.output = b""
        self.start_up = self.slowest = 0.0
        self.passed = True
        self.incident: Incident | None = None

    async def check(self, setups: Sequence[Setup]) -> None:
        """Stops at the first failure, since the rest would only repeat it."""
        for index, setup in enumerate(setups):
            if self.passed:
                await self._check_game(
                    replace(setup, games=min(setup.games, GAMES)), first=index == 0
                )

    def _keep_output(self, report: Notice | Output) -> None:
        if isinstance(report, Output) and report.bot == self._bot.name:
            self.output = (self.output + report.data)[-65536:]

    async def _check_game(self, setup: Setup, first: bool) -> None:
        capacity = Capacity(self._jobs, 20, first_tables=MOST_TABLES)
        async with local_executor(
            setup, [self._bot, self._rival], capacity, self._keep_output
        ) as executor:
            status = executor.referee.status[self._bot.name]
            if first:
                trial = practice_fixture(self._bot.name, setup.seats)
                await practice_turn(executor, self._bot.name)
                started = f"started in {status.start_up:.2f} s"
                self._judge(status.last_trouble, "starts and answers", started)
                if status.last_trouble and status.start_up:
                    record = _played_out(setup, trial, trouble=status.last_trouble)
                    self.incident = Incident(Excerpt(setup, [record], trial.secret), 1)
            for name, fixtures, describe in (
                self._situations(setup, first) if not self._bot.is_paid else ()
            ):
                if self.passed:
                    self._records = await trial_games(executor, fixtures)
                    trouble = self._first_fault(setup, fixtures) or status.last_trouble
                    self._judge(trouble, name, "" if trouble else describe())
            self.start_up = max(self.start_up, status.start_up)
            self.slowest = max(self.slowest, status.slowest)

    def _first_fault(self, setup: Setup, fixtures: Sequence[Fixture]) -> Trouble | None:
        for record in self._records:
            for fault in record.faults:
                if record.bots[fault.seat] == self._bot.name and not fault.from_bench:
                    fixture = next(each for each in fixtures if each.match == record.match)
                    played = [each for each in self._records if each.match == record.match]
                    records = [*fixture.done, *played][: record.number]
                    self.incident = Incident(
                        Excerpt(setup, records, fixture.secret), fault.move + 1
                    )
                    return Trouble(fault.kind, fault.detail)
        return None

    def _judge(self, trouble: Trouble | None, name: str, detail: str) -> None:
        self.passed = trouble is None
        self._tell(
            Outcome(name, self.passed, f"{trouble.kind}: {trouble.detail}" if trouble else detail)
        )

    def _situations(
        self, setup: Setup, first: bool
    ) -> Iterator[tuple[str, list[Fixture], Callable[[], str]]]:
        def played() -> str:
            return plural(len(self._records), "game")

        yield (
            f"{setup.game}, {plural(setup.seats, 'seat')}",
            self._matches(setup, setup.group_size),
            played,
        )
        spent = (zip(record.bots, record.thinking, strict=True) for record in self._records)
        thinking = sum(time for each in spent for bot, time in each if bot == self._bot.name)
        game = setup.load_game()
        for situation in (
            game.situations(setup.ruleset().rules, setup.seats) if setup.games == GAMES else ()
        ):
            fixture = self._arranged(setup, situation)
            yield situation.name, [fixture], partial(self._choices, setup, fixture, situation.seat)
        if first and not self._bot.plays_one_match:
            count = max(
                4, min(int(CROWD_SECONDS * setup.group_size / max(thinking, 1e-6)), MOST_TABLES)
            )
            yield f"{count} tables at once", self._matches(setup, count), played

    def _seated(self, setup: Setup, seat: int) -> tuple[str, ...]:
        return trial_seating(setup, self._bot.name, self._rival.name, seat)

    def _matches(self, setup: Setup, count: int) -> list[Fixture]:
        """The deals are always the same, so that one bot is always judged the same."""
        return [
            Fixture(match, match, 0, self._seated(setup, match), str(match), b"check")
            for match in range(1, count + 1)
        ]

    def _arranged(self, setup: Setup, situation: Situation) -> Fixture:
        """Return a match that leads to the situation.

        The first game's moves are fixed, so that it arises whatever the bot would choose.
        """
        game = setup.load_game()
        deals = tuple(game.parse_deal(line.split("/")) for line in situation.deals)
        fixture = Fixture.friendly(self._seated(setup, situation.seat), b"situation", *deals)
        return replace(fixture, done=(_played_out(setup, fixture, situation.opening),))

    def _choices(self, setup: Setup, fixture: Fixture, seat: int) -> str:
        match = Excerpt(setup, [*fixture.done, *self._records], fixture.secret).at_last_game()
        turns = (match for _ in steps(match, self._records[-1]) if match.to_move == seat)
        return f"chose from {max((len(turn.legal_moves()) for turn in turns), default=0)} moves"


def _played_out(
    setup: Setup, fixture: Fixture, opening: Sequence[str] = (), trouble: Trouble | None = None
) -> Record:
    """Play a fixture's first game with these moves, then perhaps a forfeit, and then the most
    passive moves.
    """
    match = Match(setup.ruleset(), fixture)
    for text in opening:
        move = match.find(text)
        assert move
        match.play(move)
    if trouble:
        match.forfeit(trouble.kind, trouble.detail)
    while match.to_move != NOBODY:
        match.play_passively()
    return match.record()
