"""Plays stored games back through the rules."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, groupby, pairwise
from typing import NamedTuple, Self

from croupier.v1 import referee_pb2 as pb
from referee.errors import blaming
from referee.game import HIDDEN, NOBODY, Counter, Event, Game, Move, Pile
from referee.match import Match
from referee.records import Fixture, Record
from referee.table import Table, heard_turn
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup
from tournaments.store.reader import Store
from tournaments.store.unplayed import DealsToCome, open_records

EVERYONE = -2
"""A viewer who sees whatever any seat sees. `NOBODY` is a spectator."""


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
        records = store.match(match)
        if not 1 <= number <= len(records):
            held = f"games 1 to {len(records)} of that match" if records else "no such match"
            raise InputError(f"there is no match {match}, game {number}: {store.path} holds {held}")
        if records[number - 1] in (hidden or DealsToCome(store)):
            raise InputError(
                f"the deal of match {match}, game {number} is still to be played at another table, "
                "so it cannot be shown yet. Let the tournament go on, and try again."
            )
        return cls(store.setup, records[:number], store.stretch_of(records[0].block).secret)

    @classmethod
    def every_match(cls, store: Store) -> Iterator[Self]:
        """Read as they are needed."""
        for _, games in groupby(open_records(store), lambda record: record.match):
            records = [record for number, record in enumerate(games, 1) if record.number == number]
            if records:
                yield cls(store.setup, records, store.stretch_of(records[0].block).secret)

    def twins(self, store: Store) -> list[Self]:
        """The same deal in the block's other rotations."""
        last, size = self.last, self.setup.group_size
        first = (last.match - 1) // size * size + 1
        others = (store.match(match) for match in range(first, first + size) if match != last.match)
        return [
            replace(self, records=records[: last.number])
            for records in others
            if len(records) >= last.number and records[0].deal == last.deal
        ]

    def seats_of(self, bot: str) -> list[int]:
        return [seat for seat, name in enumerate(self.last.bots) if name == bot]

    @property
    def last(self) -> Record:
        return self.records[-1]

    def first_table(self) -> Table:
        return Table(
            self.setup.ruleset().keeping(True, luck=False), Fixture.of(self.records, self.secret)
        )

    def table(self) -> Table:
        """At the start of the last game."""
        table = self.first_table()
        for record, following in pairwise(self.records):
            for _ in steps(table, record):
                pass
            table.end_game()
            table.deal(following.hands)
        return table


class Decision(NamedTuple):
    """A turn that a bot answered."""

    record: Record
    number: int
    """Of the move, from 1."""
    turn: pb.Turn
    move: Move


def decisions(excerpt: Excerpt, seats: Container[int], from_game: int = 1) -> Iterator[Decision]:
    """The turns are as they were sent, but for their ids and time left."""
    table, ids = excerpt.first_table(), count(1)
    for record in excerpt.records:
        if record.number > 1:
            table.end_game()
            table.deal(record.hands)
        for number, move in enumerate(steps(table, record), 1):
            asked = table.to_move in seats and table.to_move not in table.forfeited
            if asked and record.number >= from_game:
                yield Decision(record, number, heard_turn(table, next(ids)), move)


@dataclass(frozen=True)
class Frame:
    """The table at one moment, as one viewer sees it, and the events that led to it."""

    to_move: int
    events: Sequence[Event]
    piles: Sequence[Pile]
    counters: Sequence[Counter]
    text: str


def seen_by(viewer: int, event: Event) -> tuple[str, ...]:
    if viewer == EVERYONE:
        return event.cards if event.public or event.seen_by else ()
    return event.cards_for(viewer)


def frame(match: Match, viewer: int, events: Sequence[Event]) -> Frame:
    """Each event keeps only the cards that the viewer may see, and `HIDDEN` for the others."""
    views = [match.view(s) for s in (range(match.seats) if viewer == EVERYONE else [viewer])]
    piles: dict[tuple[str, int], Pile] = {}
    for pile in (pile for view in views for pile in view.piles):
        if len(pile.cards) >= len(piles.get(pile[:2], pile).cards):
            piles[pile[:2]] = pile
    counters = dict.fromkeys(counter for view in views for counter in view.counters)
    shown = [e._replace(cards=seen_by(viewer, e) or (HIDDEN,) * len(e.cards)) for e in events]
    # In words, everyone's view is that of whoever is to move.
    text = match.text(max(match.to_move, 0) if viewer == EVERYONE else viewer)
    return Frame(match.to_move, shown, list(piles.values()), list(counters), text)


def frames(excerpt: Excerpt, viewers: Sequence[int]) -> Iterator[list[Frame]]:
    """Of its last game, for each viewer: after the deal, and after each move."""
    table, told = excerpt.table(), 0
    for _ in chain(steps(table, excerpt.last), [None]):
        yield [frame(table, viewer, table.events[told:]) for viewer in viewers]
        told = len(table.events)


_SEAT = re.compile(r"\b[Ss]eat (\d{1,3})\b")


def caption(
    game: Game, event: Event, names: Sequence[str], spelled: Callable[[str], str] = str
) -> str:
    """An event from a frame, in the game's words, with the bots' names."""

    def name(found: re.Match[str]) -> str:
        return names[int(found[1])] if int(found[1]) < len(names) else found[0]

    with blaming(game.name):
        return _SEAT.sub(name, spelled(game.describe(event)))


def remarks_of(store: Store, record: Record, viewer: int) -> dict[int, str]:
    """What the viewer's own seat printed at each move, and under 0 at the end."""
    found: dict[int, str] = {}
    if viewer >= 0:
        bot = store.bot_id(record.bots[viewer])
        for moment, said in store.remarks(bot, record.match, record.number):
            if moment.seat == viewer:
                found[moment.move] = found.get(moment.move, "") + said.decode(errors="replace")
    return found


def bare_caption(names: Sequence[str], seat: int, move: str, viewer: int) -> str:
    """For a move that gave no event. Its text can name hidden cards."""
    return f"{names[seat]}: {move}" if viewer in (seat, EVERYONE) else f"{names[seat]} moves"


def outcome(record: Record) -> list[tuple[int, str, float | None]]:
    """Each bot's place, name and score, best first."""
    scores = record.scores or [None] * len(record.bots)
    once = dict.fromkeys(zip(record.places, record.bots, scores, strict=True))
    return sorted(once, key=lambda each: each[:2])


def seat_labels(bots: Sequence[str]) -> list[str]:
    """A bot with two seats is told apart by their numbers."""
    return [f"{bot} [{seat}]" if bots.count(bot) > 1 else bot for seat, bot in enumerate(bots)]
