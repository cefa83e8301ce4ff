"""The JSON API. docs/reference/contest-api.md describes it."""

import json
from dataclasses import asdict
from typing import Any

import trio
from starlette.datastructures import URL
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from referee.service.server import PING
from tournaments.contest.ladder.live_ratings import Snapshot
from tournaments.contest.ladder.status import State
from tournaments.contest.submissions import uploads
from tournaments.contest.submissions.deadlines import Deadlines
from tournaments.store.contest.submissions import Submission
from tournaments.web.context import queries
from tournaments.web.context.site import Site, site_of, whole_number
from tournaments.web.public.games import game_json


async def standings(request: Request) -> Response:
    def make(snapshot: Snapshot) -> str:
        return json.dumps({"standings": [row.to_json() for row in snapshot.ranking.rows]})

    return Response(
        await site_of(request).kept_ready("standings", make), media_type="application/json"
    )


async def cross(request: Request) -> Response:
    def make(snapshot: Snapshot) -> str:
        playing = [
            bot for name, bot in snapshot.ranking.ids.items() if name in snapshot.status.playing
        ]
        return json.dumps(
            {
                "cross_table": [
                    vars(c) for c in snapshot.ranking.cross.cells(snapshot.ranking.names, playing)
                ]
            }
        )

    return Response(
        await site_of(request).kept_ready("cross-table", make), media_type="application/json"
    )


def _referee(request: Request) -> dict[str, object] | None:
    """Return where remote bots connect, if they can."""
    if not (site := site_of(request)).bots_port:
        return None
    if site.tls or not site.proxied_to:
        return {"port": site.bots_port, "tls": site.tls, "ping": PING}
    url = URL(site.url(request))
    tls = url.scheme == "https"
    # A proxy does not pass the referee's pings on, so a silence of any length is no fault.
    return {"port": url.port or (443 if tls else 80), "tls": tls, "ping": 10**8}


def contest(request: Request) -> Response:
    site = site_of(request)
    with site.reading() as store:
        window, news = Deadlines.of(store), store.news.all()
    shown = (
        "game",
        "seats",
        "games",
        "move_time",
        "start_time",
        "time_bank",
        "limits",
        "sides",
        "unit",
        "rank_by",
    )
    return JSONResponse(
        {
            "title": site.settings.title,
            **{key: site.setup.to_json()[key] for key in shown},
            "rules": dict(site.setup.ruleset().rules),
            "season": site.notices.season,
            "open": window.state == "open",
            "opens": window.opens,
            "closes": window.closes,
            "announcements": [each._asdict() for each in news],
            "upload": site.settings.upload,
            "referee": _referee(request),
        }
    )


async def bots(request: Request) -> Response:
    snapshot = site_of(request).snapshot
    listed = [
        {"id": b, "bot": n, "playing": n in snapshot.status.playing, **_told(snapshot.state(n))}
        for n, b in snapshot.ranking.ids.items()
    ]
    return JSONResponse({"bots": listed})


def bot(request: Request) -> Response:
    with site_of(request).reading() as store:
        profile = queries.profile(store, request)
        records = store.ladder.games_of(
            profile.id, whole_number(request, "before", queries.NEWEST), queries.PAGE
        )
    return JSONResponse(
        {
            "id": profile.id,
            "bot": profile.name,
            "versions": [{"id": key, "bot": name} for key, name in profile.versions.items()],
            "history": [point._asdict() for point in profile.history],
            "games": [
                {key: getattr(r, key) for key in ("match", "number", "bots", "places", "scores")}
                for r in records
            ],
            "before": store.game_id(records[-1].match, records[-1].number) if records else None,
        }
    )


def game(request: Request) -> Response:
    with site_of(request).reading() as store:
        return JSONResponse(game_json(request, store))


def _told(state: State) -> dict[str, str]:
    return {"state": state.word, "reason": state.reason}


def _shown(site: Site, submission: Submission) -> dict[str, Any]:
    snapshot = site.snapshot
    entrant = snapshot.naming.entrants.get(submission.entrant, submission.entrant)
    names = {"entrant": entrant, "bot": snapshot.name_of(submission)}
    return asdict(submission) | names | _told(snapshot.state_of(submission))


def me(request: Request) -> Response:
    site = site_of(request)
    entrant = (person := site.person_by_header(request)).entrant
    with site.reading() as store:
        own = [_shown(site, each) | {"output": None} for each in store.submissions.all(entrant)]
    refusal = queries.refusal(site, entrant)
    shown = site.notices.naming.entrants.get(entrant, entrant)
    body = {"entrant": shown, "name": person.name, "refusal": refusal and str(refusal)}
    return JSONResponse(body | {"submissions": own}, headers=queries.PRIVATE)


async def submit(request: Request) -> Response:
    site = site_of(request)
    person = await trio.to_thread.run_sync(site.person_by_header, request)
    await queries.admit_upload(site, person.entrant)
    return JSONResponse(
        _shown(site, await queries.take_upload(site, person, await request.body())), 202
    )


def _own(request: Request) -> Submission:
    entrant = (site := site_of(request)).person_by_header(request).entrant
    with site.reading() as store:
        return queries.own_submission(store, request, entrant)


def submission(request: Request) -> Response:
    return JSONResponse(_shown(site_of(request), _own(request)), headers=queries.PRIVATE)


async def choose(request: Request) -> Response:
    site = site_of(request)
    person = await trio.to_thread.run_sync(site.person_by_header, request)
    own = await trio.to_thread.run_sync(_own, request)
    site.uploads.take(person.entrant, "changes")
    await site.writer.change(lambda store: uploads.choose(store, person, str(own.version)))
    return JSONResponse(_shown(site, own), headers=queries.PRIVATE)


def source(request: Request) -> Response:
    with site_of(request).reading() as store:
        return queries.zip_response(store, _own(request))


def log(request: Request) -> Response:
    entrant = (site := site_of(request)).person_by_header(request).entrant
    with site.reading() as store:
        return PlainTextResponse(queries.own_log(store, request, entrant), headers=queries.PRIVATE)


ROUTES = [
    Route("/contest", contest),
    Route("/standings", standings),
    Route("/cross-table", cross),
    Route("/bots", bots),
    Route("/bots/{bot}", bot),
    Route("/bots/{bot}/log", log),
    Route("/games/{match}/{game}", game),
    Route("/me", me),
    Route("/submissions", submit, methods=["POST"]),
    Route("/submissions/{submission}", submission),
    Route("/submissions/{submission}/source", source),
    Route("/submissions/{submission}/choose", choose, methods=["POST"]),
]
