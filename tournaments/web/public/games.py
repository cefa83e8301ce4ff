"""Replays, the search for games, and two bots head to head."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeAlias
from urllib.parse import urlencode

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from referee.engine.records import Record
from tournaments.model import text
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.wording import Measure, PairWording
from tournaments.records import game_file
from tournaments.records import rivalry as rivalries
from tournaments.records.chances import chances
from tournaments.records.ranking import ranking_of
from tournaments.records.replaying import Excerpt, remarks_of
from tournaments.records.rounds import Round, round_with
from tournaments.store.contest.ladder import Search
from tournaments.store.naming import ShownStore
from tournaments.web.context import queries
from tournaments.web.context.site import site_of, whole_number
from tournaments.web.drawing.scenes import replay_data, with_twins

Opener: TypeAlias = Callable[[Request], AbstractContextManager[ShownStore]]

_KEPT = 2_000


def check_names_may_be_seen(request: Request, has_real_names: bool) -> None:
    site = site_of(request)
    if has_real_names and not (site.person_by_cookie(request) or site.is_host(request)):
        raise HTTPException(403, "That file holds students' names, so sign in to get it.")


def game_json(request: Request, store: ShownStore) -> dict[str, Any]:
    """Return the game that the address names, as a file that can be verified."""
    excerpt = queries.public_match(store, request)[0]
    named = [store.naming.is_exposed(name) for name in store.setup.bots]
    check_names_may_be_seen(request, any(named))
    return game_file.as_json(store, excerpt)


def replay_routes(
    prefix: str, opener: Opener, rounds: Callable[[Request], Sequence[Round]] = lambda _: ()
) -> list[Route]:
    """Return the routes for the games of one store."""
    worked_out: dict[str, Any] = {}

    def replay(request: Request) -> Response:
        site, base = site_of(request), request.url.path.rpartition("/games/")[0]
        entrant, families = site.entrant_by_cookie(request), site.snapshot.status.families
        with opener(request) as store:
            excerpt, games = queries.public_match(store, request)
            record, twins = excerpt.last, excerpt.twins(store)
            own = [
                s for s, bot in enumerate(record.bots) if entrant and families.get(bot) == entrant
            ]
            remarks = {
                seat: {
                    move: text.harmless(said)
                    for move, said in remarks_of(store, record, seat).items()
                }
                for seat in own
            }
        links = {
            each.last.match: f"{base}/games/{each.last.match}/{record.number}" for each in twins
        }
        data = with_twins(excerpt, twins, links) | {"remarks": remarks}
        data["chances"] = f"{base}/games/{record.match}/{record.number}/chances"
        near = range(max(record.number - 2, 1), min(record.number + 3, games + 1))
        values = {"record": record, "data": data, "numbers": sorted({1, games, *near})}
        return site.page(
            request, "replay", base=base, round=round_with(rounds(request), record.block), **values
        )

    async def prospects(request: Request) -> Response:
        def find() -> Excerpt:
            with opener(request) as store:
                return queries.public_match(store, request)[0]

        excerpt = await trio.to_thread.run_sync(find)
        if (key := excerpt.last.check) not in worked_out:
            if len(worked_out) >= _KEPT:
                del worked_out[next(iter(worked_out))]
            worked_out[key] = await trio.to_thread.run_sync(
                chances, excerpt, limiter=site_of(request).heavy
            )
        return JSONResponse(worked_out[key])

    def download(request: Request) -> Response:
        with opener(request) as store:
            game = game_json(request, store)
        return JSONResponse(game, headers=queries.saved_as("game.json"))

    path = prefix + "/games/{match}/{game}"
    return [
        Route(path, replay),
        Route(f"{path}/chances", prospects),
        Route(f"{path}/game.json", download),
    ]


def _bot(request: Request, name: str) -> int | None:
    if not request.query_params.get(name) and name not in request.path_params:
        return None
    if (bot := whole_number(request, name)) >= len(site_of(request).snapshot.ranking.names):
        raise HTTPException(404, "There is no such bot.")
    return bot


def search(request: Request) -> Response:
    site, asked = site_of(request), request.query_params
    bot, rival = _bot(request, "bot"), _bot(request, "opponent")
    rival = None if rival == bot else rival
    result = asked["result"] if asked.get("result") in ("won", "lost") else ""
    wanted = Search(rival, result if (bot, rival) != (None, None) else "", "fault" in asked)
    before = whole_number(request, "before", queries.NEWEST)
    with site.reading() as store:
        if bot is None and rival is not None:  # A game is won against it if it was not first.
            its_own = Search(None, {"won": "lost", "lost": "won"}.get(result, ""), wanted.faulted)
            records = store.ladder.games_of(rival, before, queries.PAGE, its_own)
        else:
            records = store.ladder.games_of(bot, before, queries.PAGE, wanted)
        last = len(records) == queries.PAGE and store.game_id(records[-1].match, records[-1].number)
    more = last and urlencode({**asked, "before": last})
    names = site.snapshot.ranking.names
    return HTMLResponse(
        site.html("games", records=records, more=more, names=names, bot=bot, wanted=wanted)
    )


def rivalry(
    store: ShownStore, ranking: Ranking | None, records: Sequence[Record], one: int, other: int
) -> dict[str, Any]:
    """Return what the page of two bots needs. Every figure in it comes from the one cross-table."""
    names, cross = list(store.names().values()), (ranking or ranking_of(store)).cross
    bot, rival, cells = names[one], names[other], cross.cells(names, [one, other])
    return {
        "bot": bot,
        "rival": rival,
        "cell": next((cell for cell in cells if cell.bot == bot), None),
        "wording": PairWording(cells, Measure.of(store.setup)),
        "placings": cross.placings(one, other),
        "rivalry": rivalries.Rivalry.of(
            records, bot, rival, store.setup.ranking.rank_by != "places"
        ),
    }


def versus(request: Request) -> Response:
    site = site_of(request)
    one, other = _bot(request, "bot"), _bot(request, "rival")
    if one is None or other is None or one == other:
        raise HTTPException(404, "Choose two bots.")
    with site.reading() as store:
        records = store.ladder.games_of(one, queries.NEWEST, rivalries.GAMES, Search(other))
        values = rivalry(store, site.snapshot.ranking, records, one, other)
    return HTMLResponse(site.html("versus", ids=(one, other), **values))


def on_air(request: Request) -> Response:
    """Give the projector one of the latest games, which `turn` counts through."""
    with site_of(request).reading() as store:
        latest = store.ladder.games_of(None, queries.NEWEST, 60)
        record = latest[whole_number(request, "turn") * 7 % len(latest)] if latest else None
        excerpt = Excerpt.of(store, record.match, record.number) if record else None
    return JSONResponse(excerpt and replay_data(excerpt, every_view=False))


ROUTES = [
    Route("/games", search),
    Route("/versus/{bot}/{rival}", versus),
    Route("/tv/game", on_air),
    *replay_routes("", lambda request: site_of(request).reading()),
]
