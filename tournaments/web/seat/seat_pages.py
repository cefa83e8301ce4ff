"""A seat for a person, against house bots or an entrant's. These games are not rated."""

import secrets
from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from referee.dispatch.bot_status import Trouble
from referee.game import NOBODY
from tournaments.contest.submissions.uploads import Refused
from tournaments.house import HOUSE_BOTS, house_bots_for
from tournaments.house.bot import house
from tournaments.model.bots import Bot
from tournaments.store.contest.submissions import Submission
from tournaments.store.contest.unrated import SavedMatch
from tournaments.web.context.rate_limits import RateLimit
from tournaments.web.context.site import Site, own_form, site_of, typed, visitor
from tournaments.web.seat.guest_match import FORFEIT, YOU, GuestMatch
from tournaments.web.seat.seat_actions import Seat, SeatActions

IN_MEMORY = 200


@dataclass
class _Seat(Seat):
    key: str
    bot: Submission | Bot | None
    """The contest's bot in the other seats, unless a house bot plays them in this process."""
    stored: int = -1


class _Seats(SeatActions[_Seat]):
    def __init__(self) -> None:
        self._seats: OrderedDict[str, _Seat] = OrderedDict()
        self._deals, self._thread = RateLimit(120, 60), trio.CapacityLimiter(1)

    async def find(self, request: Request) -> _Seat:
        site, key = site_of(request), request.path_params["key"]

        def load() -> _Seat:
            with site.reading() as store:
                if not (kept := store.guest_matches.get(key)):
                    raise HTTPException(404, "There is no such match. Take a new seat.")
                version = store.submissions.get(kept.version) if kept.version else None
            if (
                not (bot := version or _contests_bots(site).get(kept.rival))
                and kept.rival not in HOUSE_BOTS
            ):
                raise HTTPException(404, "That match's bot has left the contest. Take a new seat.")
            game = GuestMatch(site.setup, kept.rival, bytes.fromhex(kept.secret), kept.history)
            game.scenes.clear()
            return _Seat(game, key, bot, len(game.history))

        return self._hold(
            self._seats.get(key) or await trio.to_thread.run_sync(load, limiter=self._thread)
        )

    def _hold(self, seat: _Seat) -> _Seat:
        seat = self._seats.setdefault(seat.key, seat)
        self._seats.move_to_end(seat.key)
        if len(self._seats) > IN_MEMORY:
            self._seats.popitem(last=False)
        return seat

    async def play_on(self, request: Request, seat: _Seat, skip: bool = False) -> dict[str, Any]:
        """Let the bots move, store the match, and return what the person is to be shown."""
        site, game, problem = site_of(request), seat.game, {}
        while True:
            await trio.to_thread.run_sync(game.play_on, not seat.bot, skip, limiter=self._thread)
            if not seat.bot or (mover := game.match.to_move) in (YOU, NOBODY):
                break
            try:
                answer = await site.opponents.ask(seat.bot, game.so_far(), mover)
            except Refused as reason:
                problem = {"prompt": str(reason)}
                break
            game.apply(FORFEIT + answer.kind if isinstance(answer, Trouble) else answer)
        if seat.stored != len(game.history):
            kept = SavedMatch(
                rival=game.rival,
                version=seat.bot.id if isinstance(seat.bot, Submission) else None,
                secret=game.secret.hex(),
                history=game.history,
                over=game.match.to_move == NOBODY and not game.has_next,
            )
            await site.writer.change(
                lambda store: store.guest_matches.save(seat.key, visitor(request), kept)
            )
            seat.stored = len(game.history)
        return game.shown() | problem

    def lobby(self, request: Request) -> Response:
        site = site_of(request)
        with site.reading() as store:
            mine = store.guest_matches.of_visitor(visitor(request)) if visitor(request) else []
        unfinished = [(key, time, kept.rival) for key, time, kept in mine if not kept.over]
        values = {"unfinished": unfinished, "wanted": request.query_params.get("rival")}
        entrants = sorted(_contests_bots(site))
        rivals = {
            n: does
            for n, does in house_bots_for(site.setup.load_game()).items()
            if n not in entrants
        }
        return site.page(request, "lobby", rivals=rivals, entrants=entrants, **values)

    async def sit(self, request: Request) -> Response:
        site, form = site_of(request), await own_form(request)
        rival = typed(form, "rival") or typed(form, "entrant")
        if rival not in house_bots_for(site.setup.load_game()) | _contests_bots(site):
            raise HTTPException(400, "Choose a house bot, or one that is on the ladder.")
        self._deals.take(site.address(request), "deals")
        game = GuestMatch(site.setup, rival, secrets.token_bytes(32))
        seat = self._hold(_Seat(game, secrets.token_urlsafe(16), _contests_bots(site).get(rival)))
        async with seat.lock:
            game.scenes = (await self.play_on(request, seat))["scenes"]
        return site.go_on(request, f"/play/{seat.key}")

    def page(self, request: Request, shown: dict[str, Any]) -> Response:
        return site_of(request).page(request, "seat", data=shown)


def _contests_bots(site: Site) -> dict[str, Submission | Bot]:
    """Return those on the ladder, by name, but for the house bots that the lobby offers anyway.

    A model is left out too, since any visitor could spend its budget.
    """
    snapshot, offered = site.snapshot, house_bots_for(site.setup.load_game())
    found: dict[str, Submission | Bot] = {
        bot.name: bot
        for bot in site.contest.own_bots
        if not (bot.is_paid or (bot.name in offered and bot == house(bot.name, bot.name)))
    }
    found |= {snapshot.name_of(each): each for each, _ in list(site.contest.builds.ready.values())}
    return {name: each for name, each in found.items() if name in snapshot.status.playing}


def routes() -> list[Route]:
    seats = _Seats()
    return [
        Route("/play", seats.lobby),
        Route("/play", seats.sit, methods=["POST"]),
        *seats.routes(),
    ]
