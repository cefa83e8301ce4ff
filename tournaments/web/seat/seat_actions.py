"""What a person can do at their seat, wherever the match is kept and whoever plays the rest."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tournaments.web.context import queries
from tournaments.web.seat.guest_match import NEXT, GuestMatch


@dataclass
class Seat:
    game: GuestMatch
    lock: trio.Lock = field(default_factory=trio.Lock, kw_only=True)


S = TypeVar("S", bound=Seat)


class SeatActions(ABC, Generic[S]):
    @abstractmethod
    async def find(self, request: Request) -> S:
        """The address is the only key to a seat, and cannot be guessed."""

    @abstractmethod
    async def play_on(self, request: Request, seat: S, skip: bool = False) -> dict[str, Any]:
        """Let the bots move, and return what the person is to be shown."""

    @abstractmethod
    def page(self, request: Request, shown: dict[str, Any]) -> Response: ...

    def routes(self) -> list[Route]:
        return [
            Route("/play/{key}", self.table),
            Route("/play/{key}", self.move, methods=["POST"]),
            Route("/play/{key}/position", self.table),
            Route("/play/{key}/why", self.why_not),
        ]

    async def table(self, request: Request) -> Response:
        seat = await self.find(request)
        async with seat.lock:
            shown = await self.play_on(request, seat)
        if request.url.path.endswith("/position"):
            return JSONResponse(shown, headers=queries.PRIVATE)
        return self.page(request, shown)

    async def move(self, request: Request) -> Response:
        """`step` is where it was chosen. If that is past, the reply is the true one."""
        seat, asked = await self.find(request), await _json(request)
        given, game = asked.get("move"), seat.game
        texts = [str(each) for each in (given[:20] if isinstance(given, list) else [given])]
        async with seat.lock:
            steps = [NEXT] * game.has_next if asked.get("next") else game.read(texts)
            is_stale = asked.get("step") != len(game.history)
            if is_stale or not (steps or asked.get("skip")):
                why = "The game had moved on. This is where it stands."
                refusal = {"error": why if is_stale else "That is not one of your legal moves."}
                return JSONResponse(await self.play_on(request, seat) | refusal, 409)
            game.scenes.clear()
            for step in steps:
                game.apply(step)
            with trio.CancelScope(shield=True):
                shown = await self.play_on(request, seat, bool(asked.get("skip")))
        return JSONResponse(shown)

    async def why_not(self, request: Request) -> Response:
        seat = await self.find(request)
        async with seat.lock:
            why = seat.game.objection(request.query_params.getlist("card"))
        return JSONResponse({"why": why}, headers=queries.PRIVATE)


async def _json(request: Request) -> dict[str, Any]:
    try:
        asked = await request.json()
    except (ValueError, RecursionError):
        asked = None
    if not isinstance(asked, dict):
        raise HTTPException(400, 'Send {"move": TEXT, "step": NUMBER}.')
    return asked
