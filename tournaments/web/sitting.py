"""A person's match. All that leaves it is built from their own view."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from referee.errors import blaming
from referee.game import NOBODY, Move, RangedMove
from referee.match import find, settled
from referee.records import Fixture, Record
from referee.service.referee import welcome
from referee.table import Table
from referee.teaching import teacher_of
from tournaments.house.in_process import InProcessBot
from tournaments.model.setup import Setup
from tournaments.results.replaying import frame
from tournaments.results.wording import as_drawn
from tournaments.web.scenes import Painter, table_of

YOU = 0
MOST_GAMES = 100
NEXT, FORFEIT = "\nnext", "\nforfeit "
"""In a history, beside moves, which are one line each."""
_SAMPLES = 16  # The searcher thinks briefly here, as it shares the site's processor.


class Sitting:
    def __init__(
        self, setup: Setup, rival: str, secret: bytes, history: Sequence[str] = ()
    ) -> None:
        self._setup, self._ruleset = setup, setup.ruleset().keeping(True, luck=False)
        self.rival, self.secret, self.history = rival, secret, list[str]()
        self.names = ["Guest", *(f"{rival} [{seat}]" for seat in range(1, setup.seats))]
        self.names[1:] = [rival] if setup.seats == 2 else self.names[1:]
        self.table = Table(self._ruleset, Fixture.friendly(self.names, secret))
        self._teacher, self._games = teacher_of(self.table.game), min(setup.games, MOST_GAMES)
        self._house: dict[int, InProcessBot] = {}
        self._records: list[Record] = []
        self._log: list[str] = []
        self.scenes: list[dict[str, Any]] = []
        """Since they were last taken."""
        self._begin_game()
        for step in history:
            self.apply(step)

    def _begin_game(self) -> None:
        self._painter = Painter(self._ruleset, self.names, YOU)
        self._log.append(f"Game {self.table.number}")
        self._paint(0)

    def _paint(self, told: int, move: tuple[int, str] | None = None) -> None:
        table = self.table
        self._scene = self._painter.scene(frame(table, YOU, table.events[told:]), move)
        self.scenes.append(self._scene)
        self._log += self._scene["said"]
        if table.to_move == NOBODY:
            self._records.append(table.end_game())

    @property
    def has_next(self) -> bool:
        table = self.table
        return (
            table.to_move == NOBODY
            and table.number < self._games
            and not self._records[-1].ends_match
        )

    def apply(self, step: str) -> None:
        """Raises `ValueError` if it cannot come next."""
        table, seat, told = self.table, self.table.to_move, len(self.table.events)
        if step == NEXT and self.has_next:
            table.next_game()
            self._begin_game()
        elif step.startswith(FORFEIT) and seat > YOU:
            table.forfeit(kind := step.removeprefix(FORFEIT))
            self._log.append(f"{self.names[seat]} forfeits ({kind}); the referee plays on")
        elif seat != NOBODY and (move := table.find(step)):
            table.play(move)
            self._paint(told, (seat, step))
        else:
            raise ValueError(step)
        self.history.append(step)

    def allows(self, texts: Sequence[str]) -> bool:
        """Whether the person may make these moves, one after another."""
        if (
            self.table.to_move != YOU
            or len(texts) > self._at_once()
            or len(set(texts)) < len(texts)
        ):
            return False
        return bool(texts) and all(find(self.table.legal_moves(), text) for text in texts)

    def play_on(self, house: bool, skip: bool = False) -> None:
        """Until the person or an entrant's bot is to move. With `skip`, also their forced moves."""
        while (seat := (table := self.table).to_move) != NOBODY:
            moves = table.legal_moves()
            forced = len(moves) == 1 and not isinstance(moves[0], RangedMove)
            if (forced and skip) or (seat != YOU and (forced or seat in table.forfeited)):
                self.apply(table.passive_move().text)
            elif house and seat != YOU:
                if seat not in self._house:
                    self._house[seat] = InProcessBot(
                        self.rival, welcome(self._setup.terms()), _SAMPLES
                    )
                self.apply(settled(self._house[seat].choose(table)).text)
            else:
                return

    def so_far(self) -> Fixture:
        """For asking a bot that plays elsewhere."""
        table = self.table
        begun = Record(1, table.number, 1, "", (), table.hands, table.movers, table.moves, ())
        return replace(table.fixture, done=(*self._records, begun))

    def _at_once(self) -> int:
        with blaming(self.table.game.name):
            return int(self._teacher.at_once(self.table.view(YOU), YOU))

    def objection(self, cards: Sequence[str]) -> str:
        view = self.table.view(YOU)
        held = [
            card for p in view.piles if p[:2] == ("hand", YOU) for card in p.cards if card in cards
        ]
        if self.table.to_move != YOU or not held:
            return ""
        with blaming(self.table.game.name):
            return as_drawn(self._teacher.objection(self._ruleset.rules, view, YOU, tuple(held)))

    def shown(self) -> dict[str, Any]:
        table, mine = self.table, self.table.to_move == YOU
        last = self._records[-1] if table.to_move == NOBODY else None
        moves = table.legal_moves() if mine else []
        with blaming(table.game.name):
            prompt = self._teacher.prompt(table.view(YOU), YOU, moves) if mine else ""
        scenes, self.scenes = self.scenes[-60:] or [self._scene], []
        return {
            "bots": self.names,
            **table_of(self._ruleset),
            "scenes": scenes,
            "step": len(self.history),
            "moves": list(map(_offered, moves)),
            "prompt": as_drawn(prompt),
            "atOnce": self._at_once() if mine else 1,
            "places": last and last.places,
            "scores": last and last.scores,
            "number": table.number,
            "games": self._games,
            "hasNext": self.has_next,
            "results": [record.scores or record.places for record in self._records],
            "byScores": bool(self._setup.unit),
            "log": self._log,
        }


def _offered(move: Move) -> dict[str, Any]:
    ends = (move.least, move.most) if isinstance(move, RangedMove) else None
    return {"text": move.text, "cards": move.cards, "kind": move.kind, "range": ends}
