"""The site's routes and its error pages."""

import logging

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from referee.errors import RefereeError
from tournaments.contest.submissions.uploads import Refused
from tournaments.contest.supervision import describe_error
from tournaments.model.errors import Failure
from tournaments.store.contest import reading
from tournaments.web.context.site import Site, site_of
from tournaments.web.drawing.rendering import STATIC
from tournaments.web.host import host_pages
from tournaments.web.members import account, sign_in
from tournaments.web.public import api, games, pages, results, starters
from tournaments.web.seat import seat_pages
from tournaments.web.server.middleware import Guards

log = logging.getLogger("croupier")


async def _error(request: Request, error: Exception) -> Response:
    headers, section = None, request.url.path.split("/")[1]
    reloaded = request.method == "GET" and getattr(error, "status_code", 0) == 405
    if reloaded and section in ("account", "host"):  # It is the address that a form was sent to.
        return RedirectResponse(f"/{section}", 303)
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, Refused | ClientDisconnect):
        status, message = getattr(error, "status", 400), str(error)
    else:
        log.error("%s %s: %s", request.method, request.url.path, describe_error(error))
        status, message = 500, "Something went wrong with this page. The host's log says what."
        if isinstance(error, Failure | OSError):
            status, message = 503, "The contest's store cannot be used just now. Tell the host."
    if request.url.path.startswith("/api/") or "json" in request.headers.get("content-type", ""):
        return JSONResponse({"error": message}, status, headers)
    page = site_of(request).html("error", status=status, message=message)
    return HTMLResponse(page, status, headers)


def _health(request: Request) -> Response:
    with reading(site_of(request).folder):
        problems = site_of(request).contest.problems()
    return PlainTextResponse("\n".join(problems or ["ok"]) + "\n", 503 if problems else 200)


def make_app(site: Site) -> Starlette:
    routes = [
        *pages.ROUTES,
        *games.ROUTES,
        *results.routes(),
        *starters.ROUTES,
        *sign_in.ROUTES,
        *account.routes(),
        *host_pages.routes(),
        *seat_pages.routes(),
        Mount("/api/v1", routes=api.ROUTES),
        Route("/healthz", _health),
        Mount("/static", StaticFiles(directory=STATIC)),
    ]
    handled = (HTTPException, Failure, ClientDisconnect, OSError, RefereeError, Exception)
    app = Starlette(
        routes=routes,
        middleware=[Middleware(Guards, site=site, refuse=_error)],
        exception_handlers=dict.fromkeys(handled, _error),
    )
    app.state.site = site
    return app
