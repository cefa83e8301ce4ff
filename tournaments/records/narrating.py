"""A game as one viewer follows it: the table at each moment, and the words for what happened."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from referee.engine.match import Match
from referee.engine.mixes import Mix
from referee.engine.records import Fault, Record
from referee.errors import blaming
from referee.game import HIDDEN, NOBODY, Event, Pile, Seen, View
from referee.ruleset import Ruleset
from referee.teaching import teacher_of
from tournaments.model.text import plural
from tournaments.records.replaying import Excerpt, steps

EVERYONE = -2
"""A viewer who sees whatever any seat sees. `NOBODY` is a spectator."""

_SEAT = re.compile(r"\b[Ss]eat (\d{1,3})\b")


class SilentMove(NamedTuple):
    """A move that gave no event."""

    seat: int
    text: str
    """Empty if the viewer may not know it, since it can name hidden cards."""


@dataclass(frozen=True)
class Frame:
    """The table at one moment, as one viewer sees it, and what led to it."""

    to_move: int
    events: Sequence[Event]
    view: View
    texts: Mapping[int, str]
    """In a game that is told in words: what each seat in the viewer's sight has been told."""
    silent_move: SilentMove | None
    faults: Sequence[Fault]
    """Those for which the referee has made a move so far."""
    note: str = ""
    """What was said with the last move, if the viewer may see the cards of its seat."""


def _cards_seen_by(viewer: int, event: Event) -> tuple[str, ...]:
    if viewer == EVERYONE:
        return event.cards if event.public or event.seen_by else ()
    return event.cards_for(viewer)


def frame(match: Match, viewer: int, events: Sequence[Event]) -> Frame:
    """Return the table as the viewer sees it.

    Each event keeps only the cards that the viewer may see, and `HIDDEN` for the others.
    """
    seats = range(match.seats) if viewer == EVERYONE else [viewer]
    views = [match.view(seat) for seat in seats]
    piles: dict[tuple[str, int], Pile] = {}
    for pile in (pile for view in views for pile in view.piles):
        if len(pile.cards) >= len(piles.get(pile[:2], pile).cards):
            piles[pile[:2]] = pile
    counters = dict.fromkeys(counter for view in views for counter in view.counters)
    shown = [
        e._replace(cards=_cards_seen_by(viewer, e) or (HIDDEN,) * len(e.cards)) for e in events
    ]
    texts = {seat: match.text(seat) for seat in seats} if match.ruleset.features.text else {}
    silent = None
    if match.moves and not events:
        is_known = viewer in (match.movers[-1], EVERYONE)
        silent = SilentMove(match.movers[-1], match.moves[-1] if is_known else "")
    view = View(list(piles.values()), list(counters))
    faults = [fault for fault in match.faults if fault.move < len(match.moves)]
    return Frame(match.to_move, shown, view, texts, silent, faults)


def frames(excerpt: Excerpt, viewers: Sequence[int]) -> Iterator[list[Frame]]:
    """Yield each viewer's frame of the last game, after the deal and after each move."""
    match, told = excerpt.at_last_game(), 0
    for _ in chain(steps(match, excerpt.last), [None]):
        found = [frame(match, viewer, match.events[told:]) for viewer in viewers]
        if note := _note(excerpt.last, len(match.moves) - 1):
            readers = match.movers[-1], EVERYONE
            found = [
                replace(f, note=note) if v in readers else f
                for v, f in zip(viewers, found, strict=True)
            ]
        yield found
        told = len(match.events)


def mix_in_words(mix: Mix, most: int = 6) -> str:
    ordered = sorted(mix, key=lambda text: -mix[text])
    parts = [f"{text} {100 * mix[text]:.3g}%" for text in ordered[:most]]
    return ", ".join(parts) + f" and {len(mix) - most:,} more" * (len(mix) > most)


def _note(record: Record, move: int) -> str:
    """Return the bot's note with a move, after a word on any illegal answers or draw."""
    illegal = record.retried.count(move) + (move in record.mended)
    mended = ", so another move was played for it" if move in record.mended else ""
    trouble = f"({plural(illegal, 'illegal answer')}{mended})" if illegal else ""
    mix = f"(drawn from {mix_in_words(record.mixes[move])})" if move in record.mixes else ""
    return "\n".join(filter(None, (trouble, mix, record.notes.get(move, "").strip())))


def seat_labels(bots: Sequence[str]) -> list[str]:
    """A bot with two seats is told apart by their numbers."""
    return [f"{bot} [{seat}]" if bots.count(bot) > 1 else bot for seat, bot in enumerate(bots)]


def with_names(words: str, names: Sequence[str]) -> str:
    """Put a name wherever a game's words say `seat N`."""
    return _SEAT.sub(lambda s: names[int(s[1])] if int(s[1]) < len(names) else s[0], words)


class Line(NamedTuple):
    words: str
    kind: str
    """The kind of its event, or `comment` where it explains one."""


class Narrator:
    """Puts one game into words. It must be given every frame, in order."""

    def __init__(
        self,
        ruleset: Ruleset,
        number: int,
        names: Sequence[str],
        spelled: Callable[[str], str] = str,
    ) -> None:
        self._ruleset, self._number, self._names, self._spelled = ruleset, number, names, spelled
        self._teacher = teacher_of(ruleset.game)
        self._events: list[Event] = []

    def lines(self, frame: Frame) -> list[Line]:
        game, found = self._ruleset.game, []
        seen = Seen(NOBODY, self._ruleset.seats, self._number, self._events, frame.view, ())
        with blaming(game.name):
            for event in frame.events:
                self._events.append(event)
                found.append(Line(game.describe(event), event.kind))
                if comment := self._teacher.comment(self._ruleset.rules, seen):
                    found.append(Line(comment, "comment"))
            found = [Line(with_names(self._spelled(w), self._names), kind) for w, kind in found]
        if move := frame.silent_move:
            what = f": {self._spelled(move.text)}" if move.text else " moves"
            found.append(Line(self._names[move.seat] + what, "move"))
        return found
