"""A seat for a person, against house bots. These games are not stored or rated."""

import secrets
from collections import OrderedDict
from typing import Any

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from referee.game import NOBODY, Move, RangedMove
from referee.records import Fixture
from referee.service.referee import welcome
from referee.table import Table
from tournaments.house import HOUSE_BOTS
from tournaments.house.in_process import InProcessBot
from tournaments.model.setup import Setup
from tournaments.results.replaying import bare_caption, frame
from tournaments.web.scenes import scene
from tournaments.web.site import RateLimit, own_form, site_of

MAX_SEATS = 1000
"""Games kept at once. The one that has been idle longest makes way."""
_SAMPLES = 16  # The searcher thinks briefly here, as it shares the site's processor.
YOU = 0


class Practice:
    """One game. All that leaves it is built from the person's own view."""

    def __init__(self, setup: Setup, rival: str) -> None:
        self.names = ["Guest", *(f"{rival} {seat}" for seat in range(1, setup.seats))]
        fixture = Fixture.friendly(self.names, secrets.token_bytes(32))
        self._table = Table(setup.ruleset(), fixture)
        self._rivals = [
            InProcessBot(rival, welcome(setup.terms()), _SAMPLES) for _ in range(setup.seats)
        ]
        self._scenes = [self._scene(0)]
        self._let_rivals_play()

    def _scene(self, told: int) -> dict[str, Any]:
        table = self._table
        return scene(table.game, frame(table, YOU, table.events[told:]), self.names)

    def _play(self, move: Move) -> None:
        seat, told = self._table.to_move, len(self._table.events)
        self._table.play(move)
        self._scenes.append(shown := self._scene(told))
        shown["said"] = shown["said"] or [
            bare_caption(self.names, seat, self._table.moves[-1], YOU)
        ]

    def _let_rivals_play(self) -> None:
        while (seat := self._table.to_move) not in (YOU, NOBODY):
            self._play(self._rivals[seat].choose(self._table))

    def move(self, text: object, step: object) -> None:
        """`step` says which position the move was chosen in, so a second click does nothing."""
        table = self._table
        move = table.find(str(text)) if table.to_move == YOU else None
        if move is None or step != len(table.moves):
            raise HTTPException(409, "That move cannot be played now. Reload the page.")
        self._scenes = []
        self._play(move)
        self._let_rivals_play()

    def shown(self) -> dict[str, Any]:
        over = self._table.to_move == NOBODY
        return {
            "bots": self.names,
            "scenes": self._scenes,
            "step": len(self._table.moves),
            "moves": [] if over else list(map(_offered, self._table.legal_moves())),
            "places": self._table.places() if over else None,
            "scores": self._table.scores() if over else None,
        }


def _offered(move: Move) -> dict[str, Any]:
    ends = (move.least, move.most) if isinstance(move, RangedMove) else None
    return {"text": move.text, "cards": move.cards, "kind": move.kind, "range": ends}


def routes() -> list[Route]:
    games: OrderedDict[str, Practice] = OrderedDict()
    deals, one_at_a_time = RateLimit(120, 60), trio.CapacityLimiter(1)

    def find(request: Request) -> Practice:
        """The address is the only key to a seat, and cannot be guessed."""
        key = request.path_params["key"]
        if key not in games:
            raise HTTPException(404, "That game is over, or was left too long. Deal a new one.")
        games.move_to_end(key)
        return games[key]

    async def lobby(request: Request) -> Response:
        site = site_of(request)
        if request.method != "POST":
            return site.page(request, "lobby", rivals=HOUSE_BOTS)
        rival = str((await own_form(request)).get("rival"))
        if rival not in HOUSE_BOTS:
            raise HTTPException(400, "Choose one of the house bots.")
        deals.check(site.address(request), "deals")
        deals.count(site.address(request))
        key = secrets.token_urlsafe(16)
        games[key] = await trio.to_thread.run_sync(
            Practice, site.setup, rival, limiter=one_at_a_time
        )
        if len(games) > MAX_SEATS:
            games.popitem(last=False)
        return RedirectResponse(f"/play/{key}", 303)

    async def table(request: Request) -> Response:
        game = find(request)
        try:
            asked = await request.json() if request.method == "POST" else None
        except (ValueError, RecursionError):
            asked = []
        if asked is not None and not isinstance(asked, dict):
            raise HTTPException(400, 'Send {"move": TEXT, "step": NUMBER}.')

        def step() -> dict[str, Any]:
            if asked is not None:
                game.move(asked.get("move"), asked.get("step"))
            return game.shown()

        shown = await trio.to_thread.run_sync(step, limiter=one_at_a_time)
        return (
            site_of(request).page(request, "seat", data=shown)
            if asked is None
            else JSONResponse(shown)
        )

    return [
        Route("/play", lobby, methods=["GET", "POST"]),
        Route("/play/{key}", table, methods=["GET", "POST"]),
    ]
