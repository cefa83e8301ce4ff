"""The final's pages: its progress, its winner, its games and its file."""

from contextlib import AbstractContextManager
from itertools import islice
from threading import Lock

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from tournaments.contest.board import Snapshot
from tournaments.results import publishing
from tournaments.results.ratings.stored import tally_store
from tournaments.results.rivalry import GAMES
from tournaments.store.reader import Store, open_store
from tournaments.web import games
from tournaments.web.notices import Final
from tournaments.web.rendering import HeatMap, leaderboard
from tournaments.web.site import site_of, whole_number

_publishing = Lock()


def _finished(request: Request) -> Final:
    if not (final := site_of(request).notices.final) or not final.rows:
        raise HTTPException(404, "No final has been played to its end.")
    return final


def _open(request: Request) -> AbstractContextManager[Store]:
    return open_store(_finished(request).place)


async def page(request: Request) -> Response:
    site = site_of(request)

    def make(_snapshot: Snapshot) -> str:
        if not (final := site.notices.final):
            return site.html("final", final=None, automatic=site.settings.final)
        with open_store(final.place) as store:
            names, values = list(store.names().values()), dict[str, object]()
            if final.rows:
                values["board"] = leaderboard(final.rows, store.setup)
                values["heat"] = HeatMap.of(final.rows, tally_store(store).pairs(), names, 0, 10)
                own = islice(store.games_played_by(final.rows[0].bot, 60), 0, None, 10)
                values["records"] = [store.match(match)[number - 1] for match, number in own]
            pledges = [stretch.commitment for stretch in store.stretches()]
        return site.html(
            "final", base="/final", final=final, bots=len(names), pledges=pledges, **values
        )

    return HTMLResponse(await site.kept_ready("final", make, follows_ladder=False))


def file(request: Request) -> Response:
    final = _finished(request)
    with _publishing:
        if not (path := final.place / f"published-{final.games}.jsonl.gz").exists():
            with open_store(final.place) as store:
                publishing.publish(store, path)
    return FileResponse(path, media_type="application/gzip", filename="final.jsonl.gz")


def versus(request: Request) -> Response:
    with _open(request) as store:
        one, other, names = (
            whole_number(request, "bot"),
            whole_number(request, "rival"),
            store.names(),
        )
        if one == other or not {one, other} <= names.keys():
            raise HTTPException(404, "Choose two bots.")
        values = games.rivalry(
            store, store.games_between(one, other, GAMES), names[one], names[other]
        )
    return HTMLResponse(site_of(request).html("versus", base="/final", cell=None, **values))


ROUTES = [
    Route("/final", page),
    Route("/final/final.jsonl.gz", file),
    Route("/final/versus/{bot}/{rival}", versus),
    *games.replay_routes("/final", _open),
]
