"""Plays stored games back through the rules."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby
from typing import NamedTuple, Self

from croupier.v1 import referee_pb2 as pb
from referee.engine.match import Match
from referee.engine.records import Fixture, Record
from referee.engine.scoreboard import Scoreboard
from referee.game import NOBODY, Move
from referee.protocol.feed import Feed
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup
from tournaments.store.reader import Store
from tournaments.store.unplayed import DealsToCome, open_records


class Broken(InputError):
    """A record that the rules do not allow."""

    def __init__(self, record: Record, problem: str) -> None:
        super().__init__(f"{record.name}: {problem}")


def steps(match: Match, record: Record) -> Iterator[Move]:
    """Yield each recorded move and then play it, checking it against the rules."""

    def broken(problem: str) -> Broken:
        return Broken(record, f"move {len(match.moves) + 1} ({text!r} by seat {seat}) {problem}")

    faults = {fault.move: fault for fault in record.faults}
    for seat, text in zip(record.movers, record.moves, strict=True):
        if seat != match.to_move or seat == NOBODY:
            over = match.to_move == NOBODY
            raise broken("comes after the game's end" if over else "is out of turn")
        if (move := match.find(text)) is None:
            raise broken("is not legal")
        if faults:
            if len(match.moves) in faults and seat not in match.forfeited:
                match.forfeit(faults[len(match.moves)].kind)
            if seat in match.forfeited and move != match.passive_move():
                raise broken("is not the referee's move for a forfeited seat")
        yield move
        match.play(move)
    if match.to_move != NOBODY:
        raise Broken(record, "its moves stop before the game's end")
    if tuple(match.faults) != record.faults:
        raise Broken(record, "its faults do not fit its moves")
    if match.places() != record.places:
        raise Broken(record, f"its places are {record.places}, but its moves give {match.places()}")
    if match.scores() != record.scores:
        raise Broken(record, f"its scores are {record.scores}, but its moves give {match.scores()}")
    if tuple(match.chance.outcomes) != record.chance:
        raise Broken(record, "its chance is not what the secret gives")
    if match.ends_match() != record.ends_match:
        raise Broken(record, f"by the rules it is {'not ' * record.ends_match}its match's last")


@dataclass(frozen=True)
class Excerpt:
    """A game, with those before it in its match, on which it can depend."""

    setup: Setup
    records: Sequence[Record]
    secret: bytes

    @classmethod
    def of(cls, store: Store, match: int, number: int, hidden: DealsToCome | None = None) -> Self:
        """Give `hidden` to save working it out again for each of many games."""
        records = store.match(match, number)
        if not 1 <= number <= len(records):
            count = store.games_in(match)
            held = f"games 1 to {count} of that match" if count else "no such match"
            raise InputError(f"there is no match {match}, game {number}: {store.path} holds {held}")
        if records[number - 1] in (hidden or DealsToCome(store)):
            raise InputError(
                f"the deal of match {match}, game {number} is still to be played at another table, "
                "so it cannot be shown yet. Let the tournament go on, and try again."
            )
        return cls(store.setup, records, store.stretch_of(records[0].block).secret)

    @classmethod
    def every_match(cls, store: Store) -> Iterator[Self]:
        """Read as they are needed."""
        for _, games in groupby(open_records(store), lambda record: record.match):
            records = [record for number, record in enumerate(games, 1) if record.number == number]
            if records:
                yield cls(store.setup, records, store.stretch_of(records[0].block).secret)

    def twins(self, store: Store) -> list[Self]:
        """Return the same deal in the block's other rotations."""
        last, size = self.last, self.setup.group_size
        first = (last.match - 1) // size * size + 1
        others = (
            store.match(m, last.number) for m in range(first, first + size) if m != last.match
        )
        return [
            replace(self, records=records)
            for records in others
            if len(records) >= last.number and records[0].deal == last.deal
        ]

    def seats_of(self, bot: str) -> list[int]:
        return [seat for seat, name in enumerate(self.last.bots) if name == bot]

    @property
    def last(self) -> Record:
        return self.records[-1]

    def as_fixture(self) -> Fixture:
        """Return the match as one whose games so far are stored, to put them to a bot again."""
        return replace(Fixture.of(self.records, self.secret), done=tuple(self.records))

    def at_first_game(self) -> Match:
        ruleset = self.setup.ruleset().keeping(True, luck=False)
        return Match(ruleset, Fixture.of(self.records, self.secret))

    def at_last_game(self) -> Match:
        """Return its match as that stood when the last game had been dealt."""
        match = self.at_first_game()
        if len(self.records) > 1 and not match.skip_to(self.last.number):
            for record in self.records[:-1]:
                for _ in steps(match, record):
                    pass
                match.next_game()
        return match

    def scoreboard(self, before_last: bool = False) -> Scoreboard:
        board = Scoreboard(self.setup.side_of)
        for record in self.records[:-1] if before_last else self.records:
            board.add(record.places, record.scores)
        return board


class Decision(NamedTuple):
    """A turn that a bot answered."""

    record: Record
    number: int
    """The move's number, from 1."""
    turn: pb.Turn
    move: Move


def decisions(excerpt: Excerpt, seats: Container[int], from_game: int = 1) -> Iterator[Decision]:
    """Yield the turns that these seats answered.

    The turns are as they were sent, but for their ids and time left.
    """
    match, ids = excerpt.at_first_game(), count(1)
    feed = Feed(match)
    for record in excerpt.records:
        if record.number > 1:
            feed.finish_game()
            match.next_game()
        for number, move in enumerate(steps(match, record), 1):
            asked = match.to_move in seats and match.to_move not in match.forfeited
            if asked and record.number >= from_game:
                yield Decision(record, number, feed.decoded_turn(next(ids)), move)


def remarks_of(store: Store, record: Record, viewer: int) -> dict[int, str]:
    """Return what the viewer's own seat printed at each move, and under 0 at the end."""
    found: dict[int, str] = {}
    if viewer >= 0:
        bot = store.bot_id(record.bots[viewer])
        for moment, said in store.remarks(bot, record.match, record.number):
            if moment.seat == viewer:
                found[moment.move] = found.get(moment.move, "") + said.decode(errors="replace")
    return found


def outcome(record: Record) -> list[tuple[int, str, float | None]]:
    """Return each bot's place, name and score, best first."""
    scores = record.scores or [None] * len(record.bots)
    once = dict.fromkeys(zip(record.places, record.bots, scores, strict=True))
    return sorted(once, key=lambda each: each[:2])
