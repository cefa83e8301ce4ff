"""Says who won a game and its match, in the same words on a terminal and on a page."""

from collections.abc import Sequence
from dataclasses import dataclass

from referee.engine.records import Record
from referee.engine.scoreboard import Scoreboard
from referee.game import NOBODY
from referee.teaching import teacher_of
from tournaments.model.setup import Setup
from tournaments.model.text import listed, plural


def ordinal(place: int) -> str:
    suffix = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10)
    return f"{place}{suffix or 'th'}"


def points(score: float, signed: bool = False) -> str:
    """Write a score with commas, and with no more digits than it needs."""
    sign = "+" if signed and score > 0 else ""
    return sign + f"{score:z,.6f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Announcer:
    """Puts one match's events into words. The seat `you`, if there is one, is spoken to."""

    setup: Setup
    names: Sequence[str]
    you: int = NOBODY

    def heading(self, number: int) -> str:
        return f"Game {number:,}" + ("" if self.setup.ends_early else f" of {self.setup.games:,}")

    def goal(self) -> str:
        """Say what ends the match and what wins it."""
        ruleset = self.setup.ruleset()
        if own := teacher_of(ruleset.game).goal(ruleset.rules):
            return own
        if self.setup.games == 1 or self.setup.group_size == 1:
            return ""
        if self.setup.ranking.unit:
            return "The highest total wins."
        if self.setup.group_size == 2:
            return "Whoever wins more games wins the match."
        return "The lowest sum of places wins."

    def members(self, seat: int) -> list[str]:
        """Return the names on a seat's side."""
        sides = self.setup.side_of
        seats = (each for each, side in enumerate(sides) if side == sides[seat])
        return list(dict.fromkeys(self.names[each] for each in seats))

    def _subject(self, seats: Sequence[int], verb: str) -> str:
        """Start a sentence about some sides, as in "Ana wins" or "You and Bo win"."""
        names = [name for seat in seats for name in self.members(seat)]
        if self.you != NOBODY and self.names[self.you] in names:
            names = ["You", *(name for name in names if name != self.names[self.you])]
            return f"{listed(names)} {verb}"
        return f"{listed(names)} {verb}" + ("s" if len(names) == 1 else "")

    def _leaders(self, places: Sequence[int]) -> list[int]:
        return [seat for seat in self.setup.first_seats if places[seat] == min(places)]

    def _amount(self, scores: Sequence[float] | None, seat: int, signed: bool = False) -> str:
        return f", with {points(scores[seat], signed)} {self.setup.ranking.unit}" if scores else ""

    def game(self, record: Record, called: str = "this game") -> str:
        if self.setup.group_size == 1:
            return f"The game is over{self._amount(record.scores, 0)}."
        return self._result(record.places, record.scores, called, signed=True)

    def match(self, board: Scoreboard) -> str:
        places, totals = board.result()
        if self.setup.group_size == 1:
            return f"The match is over{self._amount(totals, 0)}."
        if self.setup.group_size > 2 or board.games == 1:
            return self._result(places, totals, "the match")
        first, second = sorted(self.setup.first_seats, key=places.__getitem__)
        if totals:
            own, other = (
                f"{points(totals[first])} {self.setup.ranking.unit}",
                points(totals[second]),
            )
        else:
            own, other = plural(board.wins[first], "game"), f"{board.wins[second]:,}"
        if places[first] == places[second]:
            return f"The match is tied, at {own} each."
        return f"{self._subject([first], 'win')} the match, {own} to {other}."

    def _result(
        self,
        places: Sequence[int],
        scores: Sequence[float] | None,
        what: str,
        signed: bool = False,
    ) -> str:
        leaders = self._leaders(places)
        amount = self._amount(scores, leaders[0], signed)
        if len(leaders) == self.setup.group_size:
            return f"{what.capitalize()} is tied{amount}{' each' if scores else ''}."
        verb, rest = ("win", what) if len(leaders) == 1 else ("share", f"first place in {what}")
        sentence = f"{self._subject(leaders, verb)} {rest}{amount}."
        if self.you == NOBODY or places[self.you] == min(places):
            return sentence
        own = self._amount(scores, self.you, signed)
        return f"{sentence} You finish {ordinal(places[self.you])}{own}."
