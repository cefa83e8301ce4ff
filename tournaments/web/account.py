"""An entrant's own pages: signing in, uploading, and their source and logs."""

import secrets

import trio
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from referee.service.server import token_hash
from tournaments.results.ratings.wording import Measure, Wording
from tournaments.store.contest import reading
from tournaments.web import queries
from tournaments.web.site import COOKIE, own_form, site_of

PRIVATE = {"Cache-Control": "no-store"}


def account(request: Request) -> Response:
    site = site_of(request)
    entrant = site.entrant_by_cookie(request)
    if entrant is None:
        return site.page(request, "sign_in")
    with reading(site.folder) as store:
        own, closed = store.submissions(entrant), store.fact("closed")
        disabled = entrant in store.disabled()
    return site.page(
        request,
        "account",
        entrant=entrant,
        submissions=own,
        closed=closed,
        disabled=disabled,
        snapshot=site.board.snapshot,
        wording=Wording(site.board.snapshot.standings, Measure.of(site.setup)),
        settings=site.settings,
        url=site.url(request),
    )


async def sign_in(request: Request) -> Response:
    site, token = site_of(request), str((await own_form(request)).get("token", ""))
    entrant = await trio.to_thread.run_sync(site.entrant_by_token, request, token)
    cookie = secrets.token_hex(20)
    await site.writer.change(lambda store: store.open_session(entrant, token_hash(cookie)))
    response = RedirectResponse("/account", 303)
    site.set_cookie(request, response, cookie)
    return response


async def sign_out(request: Request) -> Response:
    await own_form(request)
    hashed = token_hash(request.cookies[COOKIE])
    await site_of(request).writer.change(lambda store: store.close_session(hashed))
    return RedirectResponse("/account", 303)


async def upload(request: Request) -> Response:
    site = site_of(request)
    entrant = await trio.to_thread.run_sync(site.entrant_by_cookie, request)
    if entrant is None:
        raise HTTPException(403, "Sign in first.")
    form = await own_form(request)
    try:
        if not isinstance(file := form.get("bot"), UploadFile):
            raise HTTPException(400, "Choose a zip file of your bot's folder.")
        await queries.admit_upload(site, entrant)
        await queries.take_upload(site, entrant, await file.read())
    finally:
        await form.close()
    return RedirectResponse("/account", 303)


def source_response(request: Request, entrant: str | None) -> Response:
    with reading(site_of(request).folder) as store:
        submission = queries.own_submission(store, request, entrant)
        data = store.archive_of(submission)
    saved_as = {"Content-Disposition": f'attachment; filename="bot-v{submission.version}.zip"'}
    return Response(data, headers=PRIVATE | saved_as, media_type="application/zip")


def log_response(request: Request, entrant: str | None) -> Response:
    with reading(site_of(request).folder) as store:
        return PlainTextResponse(queries.own_log(store, request, entrant), headers=PRIVATE)


def source(request: Request) -> Response:
    return source_response(request, site_of(request).entrant_by_cookie(request))


def log(request: Request) -> Response:
    return log_response(request, site_of(request).entrant_by_cookie(request))


ROUTES = [
    Route("/account", account),
    Route("/account/sign-in", sign_in, methods=["POST"]),
    Route("/account/sign-out", sign_out, methods=["POST"]),
    Route("/account/upload", upload, methods=["POST"]),
    Route("/account/source/{submission}", source),
    Route("/account/log/{bot}", log),
]
