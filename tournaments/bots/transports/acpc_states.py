"""One seat's events, as the protocol's MATCHSTATE lines, and its actions as answers."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from croupier.v1 import referee_pb2 as pb

_ACTIONS = ("fold", "check", "call", "raise")
_ACTION = re.compile(r"(?i)([fck])|[rb]\s*([-+]?[0-9]{1,30})?")
MAX_ACTIONS = 64
"""In a round. The protocol forbids a raise that leaves no room for every seat to answer it."""


class Reply(NamedTuple):
    move: int
    amount: int | None = None
    mended: str = ""
    """What was wrong with the action, if anything."""


class Hand:
    """Positions count from the button's left, and the button moves with every hand."""

    def __init__(self, welcome: pb.Welcome, seat: int, number: int) -> None:
        self.number, self._seat, self._seats = number, seat, welcome.seats
        self._limit = welcome.rules["betting"] == "limit"
        self._holes = [""] * welcome.seats
        self._betting = self._board = ""
        self._earlier = self._top = 0  # The bets of the rounds before, and this round's highest.
        self._actions = 0  # In this round.
        self.fits = True
        """False once other bots have raised more often than an ACPC player can be told."""

    def _position(self, seat: int) -> int:
        return (seat - self.number + 1) % self._seats

    def state(self) -> str:
        cards = "|".join(self._holes) + self._board
        return f"MATCHSTATE:{self._position(self._seat)}:{self.number - 1}:{self._betting}:{cards}"

    def hear(self, events: Iterable[pb.Event]) -> Iterator[str]:
        """Yield the states in which others were to act.

        The dealer sends every state to every player.
        """
        for event in events:
            if (kind := event.kind) in _ACTIONS:
                if event.seat != self._seat and self.fits:
                    yield self.state()
                self._note_action(kind, event.value)
            elif kind == "blind":
                self._top = max(self._top, event.value)
            elif kind == "board":
                self._betting += "/"
                self._board += "/" + "".join(event.cards[:])
                self._earlier, self._top, self._actions = self._earlier + self._top, 0, 0
            elif kind in ("deal", "show") and (cards := event.cards[:]):
                self._holes[self._position(event.seat)] = "".join(cards)

    def _note_action(self, kind: str, chips: int) -> None:
        if kind == "raise":
            self.fits &= self._actions + self._seats <= MAX_ACTIONS
            self._top = max(self._top, chips)
            self._betting += "r" if self._limit else f"r{self._earlier + self._top}"
        else:
            self._betting += kind[0]
        self._actions += 1

    def reply(self, action: str, turn: pb.Turn) -> Reply:
        """Read the player's action as the dealer would: a raise's size is brought into range, and
        anything else is a call.
        """
        kinds = [move.kind for move in turn.moves[:]]
        call = kinds.index("call" if "call" in kinds else "check")
        found = _ACTION.match(action)
        if not self.fits:
            return Reply(call, mended="the raises are too many to tell, so it calls to the end")
        if not found or not (found[1] or found[2] or self._limit):
            return Reply(call, mended=f"{action[:40]!r} is no action, and was changed to a call")
        if found[1] in ("c", "C", "k", "K"):
            return Reply(call)
        if (wanted := "fold" if found[1] else "raise") not in kinds:
            return Reply(call, mended=f"a {wanted} was not possible, and was changed to a call")
        # It must leave room for one more raise, since a bot of another kind may make it.
        if wanted == "raise" and self._actions + 1 + self._seats > MAX_ACTIONS:
            return Reply(call, mended="the round was full, so a raise was changed to a call")
        index = kinds.index(wanted)
        if found[1] or self._limit:
            return Reply(index)
        sizes, asked = turn.moves[index].range, int(found[2])
        allowed = min(max(asked - self._earlier, sizes.least), sizes.most)
        changed = f"a raise to {asked} was changed to {allowed + self._earlier}"
        return Reply(index, allowed, changed if allowed + self._earlier != asked else "")
