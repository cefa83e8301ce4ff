"""A person's match. All that leaves it is built from their own view."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from referee.engine.match import Match, settled
from referee.engine.records import Fixture, Record
from referee.engine.scoreboard import Scoreboard
from referee.errors import blaming
from referee.game import NOBODY, Move, RangedMove, View
from referee.protocol.feed import Feed
from referee.service.referee import welcome
from referee.teaching import teacher_of
from tournaments.house.in_process import InProcessBot
from tournaments.model.setup import Setup
from tournaments.records.announcing import Announcer
from tournaments.records.narrating import frame, with_names
from tournaments.records.rules_text import as_drawn
from tournaments.web.drawing.scenes import SceneBuilder, table_of

YOU = 0
MOST_GAMES = 100
NEXT, FORFEIT = "\nnext", "\nforfeit "
"""In a history, beside moves, which are one line each."""
_SAMPLES = 16  # The searcher thinks briefly here, as it shares the site's processor.


class GuestMatch:
    def __init__(
        self, setup: Setup, rival: str, secret: bytes, history: Sequence[str] = ()
    ) -> None:
        self._setup = replace(setup, games=min(setup.games, MOST_GAMES))
        self._ruleset = setup.ruleset().keeping(True, luck=False)
        self.rival, self.secret, self.history = rival, secret, list[str]()
        self.names = ["Guest", *(f"{rival} [{seat}]" for seat in range(1, setup.seats))]
        self.names[1:] = [rival] if setup.seats == 2 else self.names[1:]
        self.match = Match(self._ruleset, Fixture.friendly(self.names, secret))
        self._feed = Feed(self.match)
        self._teacher = teacher_of(self.match.game)
        self._board = Scoreboard(setup.side_of)
        self._house: dict[int, InProcessBot] = {}
        self._records: list[Record] = []
        self._log: list[str] = []
        self.scenes: list[dict[str, Any]] = []
        """Since they were last taken."""
        self._begin_game()
        for step in history:
            self.apply(step)

    def _begin_game(self) -> None:
        self._painter = SceneBuilder(Announcer(self._setup, self.names, YOU), self._board)
        self._log.append(f"Game {self.match.number}")
        self._paint(0)

    def _paint(self, told: int) -> None:
        match = self.match
        record = self._feed.finish_game() if match.to_move == NOBODY else None
        self._scene = self._painter.scene(frame(match, YOU, match.events[told:]), record)
        self.scenes.append(self._scene)
        self._log += self._scene["said"]
        if record:
            self._log.append(self._scene["verdict"])
            self._records.append(record)
            self._board.add(record.places, record.scores)

    @property
    def has_next(self) -> bool:
        is_over = self.match.to_move == NOBODY
        return is_over and not self._setup.is_last_of_match(self._records[-1])

    def apply(self, step: str) -> None:
        """Raises `ValueError` if it cannot come next."""
        match, seat, told = self.match, self.match.to_move, len(self.match.events)
        if step == NEXT and self.has_next:
            match.next_game()
            self._begin_game()
        elif step.startswith(FORFEIT) and seat > YOU:
            match.forfeit(step.removeprefix(FORFEIT))
        elif seat != NOBODY and (move := match.find(step)):
            match.play(move)
            self._paint(told)
        else:
            raise ValueError(step)
        self.history.append(step)

    def read(self, texts: Sequence[str]) -> list[str]:
        """Return the moves that the person has named, or none unless they may make them all."""
        if self.match.to_move != YOU or len(texts) > self._at_once():
            return []
        moves = [move.text for text in texts if (move := self.match.read(text))]
        return moves if len(set(moves)) == len(texts) else []

    def play_on(self, house: bool, skip: bool = False) -> None:
        """Play on until the person or a bot from the ladder is to move.

        With `skip`, also play the person's forced moves.
        """
        while (seat := (match := self.match).to_move) != NOBODY:
            moves = match.legal_moves()
            forced = len(moves) == 1 and not isinstance(moves[0], RangedMove)
            if (forced and skip) or (seat != YOU and (forced or seat in match.forfeited)):
                self.apply(match.passive_move().text)
            elif house and seat != YOU:
                if seat not in self._house:
                    self._house[seat] = InProcessBot(
                        self.rival, welcome(self._setup.table_settings()), _SAMPLES
                    )
                self.apply(settled(self._house[seat].choose(self._feed)).text)
            else:
                return

    def so_far(self) -> Fixture:
        """Return the match so far, for asking a bot that plays elsewhere."""
        match = self.match
        begun = Record(1, match.number, 1, "", (), match.hands, match.movers, match.moves, ())
        return replace(match.fixture, done=(*self._records, begun))

    def _at_once(self) -> int:
        with blaming(self.match.game.name):
            return int(self._teacher.at_once(self.match.view(YOU), YOU))

    def objection(self, cards: Sequence[str]) -> str:
        view = self.match.view(YOU)
        held = [
            card for p in view.piles if p[:2] == ("hand", YOU) for card in p.cards if card in cards
        ]
        if self.match.to_move != YOU or not held:
            return ""
        with blaming(self.match.game.name):
            return as_drawn(self._teacher.objection(self._ruleset.rules, view, YOU, tuple(held)))

    def shown(self) -> dict[str, Any]:
        match, mine = self.match, self.match.to_move == YOU
        moves, view = match.legal_moves() if mine else [], match.view(YOU)
        with blaming(match.game.name):
            prompt = self._teacher.prompt(view, YOU, moves) if mine else ""
            offered = [self._offered(view, move) for move in moves]
        scenes, self.scenes = self.scenes[-60:] or [self._scene], []
        return {
            "bots": self.names,
            **table_of(self._setup),
            "scenes": scenes,
            "step": len(self.history),
            "moves": offered,
            "prompt": with_names(as_drawn(prompt), self.names),
            "atOnce": self._at_once() if mine else 1,
            "isOver": match.to_move == NOBODY,
            "hasNext": self.has_next,
            "log": self._log,
        }

    def _offered(self, view: View, move: Move) -> dict[str, Any]:
        label = self._teacher.label(view, YOU, move)
        offered: dict[str, Any] = {"text": move.text, "cards": move.cards, "label": label}
        if isinstance(move, RangedMove):
            amounts = self._teacher.amounts(view, YOU, move)
            return offered | {"range": move.bounds, "amounts": list(amounts.items())}
        return offered
