"""The pages of every final and every earlier season: the result, the games and the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from tournaments.contest.finals.results import Result, Season
from tournaments.contest.ladder.live_ratings import Snapshot
from tournaments.records import publishing
from tournaments.records.rivalry import GAMES
from tournaments.store.naming import ShownStore, open_shown
from tournaments.store.reader import open_store
from tournaments.web.context.site import site_of, whole_number
from tournaments.web.drawing.rendering import HeatMap, leaderboard, render
from tournaments.web.public import games

_PREFIXES = ("/final", "/seasons/{season}/finals/{final}", "/seasons/{season}/ladder")
_publishing = Lock()


def _season(request: Request, number: int) -> Season:
    site = site_of(request)
    notices = site.notices
    if number == notices.season:
        return Season(number, site.settings.title, notices.finals, None)
    if not 1 <= number < notices.season:
        raise HTTPException(404, "There is no such season.")
    names, season = site.earlier_seasons.get(number, (None, None))
    if not season or names != notices.naming.entrants:
        season = Season.read(site.folder, number)
        site.earlier_seasons[number] = notices.naming.entrants, season
    return season


def _find(request: Request) -> tuple[Result | None, str]:
    """Return the result that the address names, and the start of its pages' addresses."""
    if "season" not in request.path_params:
        return site_of(request).notices.final, "/final"
    season = _season(request, whole_number(request, "season"))
    if "final" not in request.path_params and season.ladder:
        return season.ladder, f"/seasons/{season.number}/ladder"
    if not 1 <= (number := whole_number(request, "final")) <= len(season.finals):
        raise HTTPException(404, "There is no such final.")
    return season.finals[number - 1], f"/seasons/{season.number}/finals/{number}"


def _finished(request: Request) -> Result:
    if not (result := _find(request)[0]) or not result.headline:
        raise HTTPException(404, "That final has not been played to its end.")
    return result


@contextmanager
def _open(request: Request) -> Iterator[ShownStore]:
    result = _finished(request)
    with open_shown(result.place, naming=result.naming) as store:
        yield store


async def page(request: Request) -> Response:
    site = site_of(request)
    _, base = await trio.to_thread.run_sync(_find, request)

    def make(_snapshot: Snapshot) -> str:
        if not (result := _find(request)[0]):
            return site.html("final", result=None, automatic=site.settings.final)
        values: dict[str, object] = {"setup": result.setup}
        if ranking := result.ranking:
            values["board"] = leaderboard(ranking.rows, result.setup)
            values["heat"] = HeatMap.of(ranking, result.setup)
            with _open(request) as store:
                leader, struck = ranking.rows[:1], store.struck_bots()
                own = store.games_played_by(leader[0].bot, 60, struck) if leader else []
                values["records"] = [store.match(match, number)[-1] for match, number in own[::10]]
        return site.html("final", base=base, result=result, **values)

    return HTMLResponse(await site.kept_ready(base, make, follows_ladder=False))


async def seasons(request: Request) -> Response:
    site = site_of(request)

    def make(_snapshot: Snapshot) -> str:
        numbers = range(site.notices.season, 0, -1)
        return site.html("seasons", seasons=[_season(request, number) for number in numbers])

    return HTMLResponse(await site.kept_ready("seasons", make, follows_ladder=False))


def bracket(request: Request) -> Response:
    """The page has no status line, since that would name the winner too soon."""
    result = _finished(request)
    if not (rounds := result.bracket):
        raise HTTPException(404, "That final had no knock-out.")
    values = {"title": site_of(request).settings.title, "home": _find(request)[1], "root": "/"}
    return HTMLResponse(render("bracket", bracket=rounds, setup=result.setup, live=False, **values))


def one_round(request: Request) -> Response:
    result, number = _finished(request), whole_number(request, "round")
    if not 1 <= number <= len(result.rounds):
        raise HTTPException(404, "There is no such round.")
    found = result.rounds[number - 1]
    values = {"round": found, "rounds": result.rounds, "records": (), "base": _find(request)[1]}
    board = leaderboard(found.standings, result.setup)
    return HTMLResponse(site_of(request).html("round", setup=result.setup, board=board, **values))


def file(request: Request) -> Response:
    result = _finished(request)
    with open_store(result.place) as store:
        games.check_names_may_be_seen(request, result.has_real_names)
        with _publishing:
            if not (path := result.place / f"published-{store.count()}.jsonl.gz").exists():
                publishing.publish(store, path)
    return FileResponse(path, media_type="application/gzip", filename=result.file_name)


def versus(request: Request) -> Response:
    one, other = whole_number(request, "bot"), whole_number(request, "rival")
    with _open(request) as store:
        if one == other or not {one, other} <= store.names().keys():
            raise HTTPException(404, "Choose two bots.")
        records, setup = store.games_between(one, other, GAMES), store.setup
        values = games.rivalry(store, _finished(request).ranking, records, one, other)
    base = _find(request)[1]
    return HTMLResponse(site_of(request).html("versus", base=base, setup=setup, **values))


def routes() -> list[Route]:
    found = [Route("/seasons", seasons)]
    for prefix in _PREFIXES:
        found += [
            Route(prefix, page),
            Route(f"{prefix}/bracket", bracket),
            Route(f"{prefix}/{'ladder' if 'ladder' in prefix else 'final'}.jsonl.gz", file),
            Route(prefix + "/versus/{bot}/{rival}", versus),
            Route(prefix + "/rounds/{round}", one_round),
            *games.replay_routes(prefix, _open, lambda request: _finished(request).rounds),
        ]
    return found
