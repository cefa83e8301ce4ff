"""An OpenSpiel game in progress. Where its own text tells too much or too little, it is mended."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Self

from referee.game import CHANCE, NOBODY, Chance, Event, Move, SimultaneousState, State, View


class SpielState(State):
    """It has no events: an action, or even the fact that a seat acted, can be hidden."""

    def __init__(self, game: Any) -> None:
        self._remembers = game.get_type().provides_information_state_string
        self._state = game.new_initial_state()
        self._look()

    def clone(self) -> Self:
        twin = self.copy_with()
        twin._state = self._state.clone()
        return twin

    def _look(self) -> None:
        state = self._state
        self._moves: list[Move] = []
        if state.is_terminal():
            self.to_move = NOBODY
        else:
            self.to_move = CHANCE if state.is_chance_node() else state.current_player()

    def moves(self) -> Sequence[Move]:
        self._moves = self._moves or self.choices(self.to_move)
        return self._moves

    def choices(self, seat: int) -> list[Move]:
        """A move's kind is OpenSpiel's number for the action."""
        state = self._state
        names = {a: _plain(state.action_to_string(seat, a)) for a in state.legal_actions(seat)}
        uses = Counter(names.values())
        return [
            Move(name if uses[name] == 1 else f"{name} #{action}", (), str(action))
            for action, name in names.items()
        ]

    def play(self, move: Move) -> Sequence[Event]:
        self._state.apply_action(int(move.kind))
        self._look()
        return ()

    def let_chance(self, chance: Chance) -> Sequence[Event]:
        self._state.apply_action(chance.pick(dict[int, float](self._state.chance_outcomes())))
        self._look()
        return ()

    def view(self, seat: int) -> View:
        return View(())

    def text(self, seat: int) -> str:
        if seat == NOBODY:
            return ""
        state = self._state
        told = state.information_state_string if self._remembers else state.observation_string
        return str(told(seat))

    def scores(self) -> Sequence[float]:
        return [round(score, 9) for score in self._state.returns()]


class SimultaneousSpiel(SimultaneousState, SpielState):
    """A game in which the seats move at once, always or at times."""

    def _look(self) -> None:
        state = self._state
        if state.is_simultaneous_node():
            self.choosers = [s for s in range(state.num_players()) if state.legal_actions(s)]
        elif state.is_terminal():
            self.choosers = []
        else:
            self.choosers = [CHANCE if state.is_chance_node() else state.current_player()]

    def choices(self, seat: int) -> list[Move]:
        return SpielState.choices(self, seat)

    def reveal(self, chosen: Mapping[int, Move]) -> Sequence[Event]:
        state = self._state
        if not state.is_simultaneous_node():
            return SpielState.play(self, *chosen.values())
        seats = range(state.num_players())
        state.apply_actions([int(chosen[s].kind) if s in chosen else -1 for s in seats])
        self._look()
        return ()


class GoFish(SpielState):
    """OpenSpiel names the cards that others draw, and lets three players ask in vain for ever."""

    STALLED = 500
    """After so many moves in a row in which no card changes hands, the game ends as it stands."""
    _idle_moves = 0

    def __init__(self, game: Any) -> None:
        self._books_count = game.get_parameters()["most_books_wins"]
        super().__init__(game)

    def play(self, move: Move) -> Sequence[Event]:
        before = self._hands()
        super().play(move)
        is_idle = self.to_move >= 0 and self._hands() == before
        self._idle_moves = self._idle_moves + 1 if is_idle else 0
        if self._idle_moves >= self.STALLED:
            self.to_move = NOBODY
        return ()

    def _hands(self) -> list[str]:
        """Return each seat's cards and its number of books, as in `a2c1:3`."""
        return str(self._state).splitlines()[2:][: self._state.num_players()]

    def text(self, seat: int) -> str:
        """A draw is written there as an ask of nobody."""
        return re.sub(r"asked -\d+ for \d+ \w+ \d+", "drew a card", super().text(seat))

    def scores(self) -> Sequence[float]:
        if self._state.is_terminal():
            return super().scores()
        books = [int(hand.partition(":")[2]) for hand in self._hands()]
        winners, losers = books.count(max(books)), len(books) - books.count(max(books))
        if not (losers and self._books_count):
            return [0] * len(books)
        return [round(1 / winners if each == max(books) else -1 / losers, 9) for each in books]


class RepeatedLeduc(SpielState):
    """Between hands, OpenSpiel shows everyone's cards. Here only a showdown with no fold does."""

    def text(self, seat: int) -> str:
        def hide(line: re.Match[str]) -> str:
            public, *private = line[2].split()
            shown = (card if owner == seat else "?" for owner, card in enumerate(private))
            return line[1] + " ".join([public, *shown])

        told = super().text(seat)
        return re.sub(r"(?m)^(Cards \(.*?\): )(.*)", hide, told) if "Fold" in told else told


class DouDizhu(SpielState):
    """OpenSpiel leaves out the bids, the play to beat and the hands' sizes, which are public."""

    _CARD = re.compile(r"\(BWJ\)|\(CJ\)|[2-9TJQKA]")

    def text(self, seat: int) -> str:
        if seat == NOBODY:
            return ""
        bidding, _, playing = str(self._state).partition("Playing phase begin")
        bids, plays = (re.findall(r"Player (\d) played (.*)", part) for part in (bidding, playing))
        hands = (self._state.observation_string(each).splitlines()[0] for each in range(3))
        sizes = [len(self._CARD.findall(hand)) for hand in hands]
        to_beat = [f"{play} from seat {who}" for who, play in plays[-2:] if play != "Pass"]
        lines = (
            super().text(seat),
            f"My seat: {seat}",
            f"Bids: {_by_seat(bids)}",
            f"Plays: {_by_seat(plays)}",
            f"Cards held by seat: {' '.join(map(str, sizes))}",
            f"Play to beat: {to_beat[-1] if to_beat else 'none'}",
        )
        return "\n".join(lines)


MENDED: dict[str, type[SpielState]] = {
    "dou_dizhu": DouDizhu,
    "go_fish": GoFish,
    "repeated_leduc_poker": RepeatedLeduc,
}


def _by_seat(actions: Sequence[tuple[str, str]]) -> str:
    return ", ".join(f"seat {seat} {action}" for seat, action in actions) or "none"


def _plain(name: str) -> str:
    """Return one line, which a stdio bot's answer could not confuse with an index."""
    line = " ".join(name.split())
    return line if line.strip("-0123456789") else f"move {line}".strip()
