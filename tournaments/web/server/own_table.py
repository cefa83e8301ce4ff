"""Serves one seat on loopback, at which an author plays against their own bot."""

import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from referee.dispatch.settings import Capacity
from referee.engine.records import Notice, Output
from referee.game import NOBODY
from tournaments.bots.preparing import prepare_all, require_sandbox, take_snapshots
from tournaments.config.bots import check_bots
from tournaments.execution.event_loop import run_to_end
from tournaments.execution.sessions import BotSession, bot_session
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.model.tournament import Tournament
from tournaments.web.drawing.rendering import STATIC, render
from tournaments.web.seat.guest_match import FORFEIT, YOU, GuestMatch
from tournaments.web.seat.seat_actions import Seat, SeatActions
from tournaments.web.server.hypercorn_adapter import serve_http

_MOST_OUTPUT = 16_000
"""The characters of what the bot printed that are shown for one move."""


def serve_own_table(
    tournament: Tournament, port: int, announce: Callable[[str], None], say: Callable[[str], None]
) -> None:
    """Serve until Ctrl-C. The tournament's first bot takes every seat but the person's."""
    setup = tournament.setup
    require_sandbox(tournament.bots[:1], setup)
    check_bots(bots := take_snapshots(tournament.bots[:1], setup), setup)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}") from None

    async def serve() -> None:
        built, table = await prepare_all(setup, bots, say), _OwnTable(tournament)
        capacity = Capacity(1, setup.seats * setup.seats)
        async with bot_session(setup, built, capacity, table.hear) as table.session:
            routes = [*table.routes(), Route("/play/{key}/again", table.again)]
            app = Starlette(routes=[*routes, Mount("/static", StaticFiles(directory=STATIC))])
            announce(f"http://127.0.0.1:{listener.getsockname()[1]}{table.address}")
            await serve_http(app, listener, None)

    with listener, suppress(KeyboardInterrupt):
        run_to_end(serve)


class _OwnTable(SeatActions[Seat]):
    session: BotSession

    def __init__(self, tournament: Tournament) -> None:
        self._setup, self._bot, self._seed = (
            tournament.setup,
            tournament.bots[0].name,
            tournament.seed,
        )
        self._key, self._tables, self._matches = secrets.token_urlsafe(16), count(1), count(1)
        self.address = f"/play/{self._key}"
        self._printed = b""
        self._deal()

    def _deal(self) -> None:
        seeded = f"{self._seed}/{next(self._matches)}".encode()
        secret = secrets.token_bytes(32) if self._seed is None else seeded
        self._seat = Seat(GuestMatch(self._setup, self._bot, secret))
        self._remarks: dict[int, list[str]] = {}
        """What the bot has noted and printed, by game."""

    def hear(self, news: Notice | Output) -> None:
        if isinstance(news, Output):
            self._printed += news.data

    async def find(self, request: Request) -> Seat:
        if not secrets.compare_digest(request.path_params["key"].encode(), self._key.encode()):
            raise HTTPException(404, "There is no such seat. Use the address that was printed.")
        return self._seat

    async def again(self, request: Request) -> Response:
        await self.find(request)
        self._deal()
        return RedirectResponse(self.address, 303)

    async def play_on(self, request: Request, seat: Seat, skip: bool = False) -> dict[str, Any]:
        game, match = seat.game, seat.game.match
        game.play_on(False, skip)
        while match.to_move not in (YOU, NOBODY):
            await self._ask_bot(game)
            game.play_on(False, skip)
        # They can give its hand away, so they wait for the game's end.
        remarks = self._remarks.get(match.number, []) if match.to_move == NOBODY else []
        return game.shown() | {"remarks": remarks}

    async def _ask_bot(self, game: GuestMatch) -> None:
        match = game.match
        fixture = replace(game.so_far(), match=next(self._tables), rotation=match.to_move)
        answers = await self.session.ask(self._bot, fixture, len(match.moves))
        self.session.executor.pass_on_output()
        printed, self._printed = self._printed.decode(errors="replace")[-_MOST_OUTPUT:], b""
        outcome = f"forfeits: {answers.fault.detail}" if answers.fault else answers.last
        if answers.fault or answers.note or printed:
            heading = f"Move {len(match.moves) + 1}, {game.names[match.to_move]}: {outcome}"
            said = "\n".join(filter(None, (heading, answers.note, printed.rstrip())))
            self._remarks.setdefault(match.number, []).append(text.harmless(said))
        game.apply(FORFEIT + answers.fault.kind if answers.fault else answers.last)

    def page(self, request: Request, shown: dict[str, Any]) -> Response:
        values = {"title": f"You against {self._bot}", "home": self.address, "root": "/"}
        page = render("seat", data=shown, live=False, **values)
        return HTMLResponse(page, headers={"Content-Security-Policy": "default-src 'self'"})
