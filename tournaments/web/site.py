"""What every route shares: the contest, who is asking, and pages kept ready."""

import hmac
import logging
import secrets
import time
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock

import trio
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from referee.service.server import token_hash
from tournaments.contest.board import Snapshot
from tournaments.contest.ladder import Contest
from tournaments.model.setup import Setup
from tournaments.store.contest import SESSION_SECONDS, reading
from tournaments.web.rendering import render

log = logging.getLogger("croupier")

COOKIE = "croupier"
FAILED_LOGINS_A_MINUTE = 10


class RateLimit:
    """At most `count` events in any `seconds`, for each key."""

    def __init__(self, count: int, seconds: float) -> None:
        self._count, self._seconds = count, seconds
        self._times: OrderedDict[str, deque[float]] = OrderedDict()
        self._lock = Lock()

    def check(self, key: str, what: str) -> None:
        with self._lock:
            times = self._times.get(key, deque())
            wait = times[0] + self._seconds - time.monotonic() if len(times) == self._count else 0
        if wait > 0:
            seconds = str(int(wait) + 1)
            raise HTTPException(
                429, f"Too many {what}. Try again in {seconds} s.", {"Retry-After": seconds}
            )

    def count(self, key: str) -> None:
        with self._lock:
            self._times.setdefault(key, deque(maxlen=self._count)).append(time.monotonic())
            self._times.move_to_end(key)
            if len(self._times) > 10_000:
                self._times.popitem(last=False)


@dataclass
class Site:
    contest: Contest
    setup: Setup
    bots_port: int
    tls: bool
    proxied_to: str | None
    """Behind a proxy, the `host:port` that the proxy calls. Only then are its headers trusted."""
    public_url: str | None
    _warned: bool = False
    _logins: RateLimit = field(default_factory=lambda: RateLimit(FAILED_LOGINS_A_MINUTE, 60))
    _ready: dict[str, tuple[Snapshot, bytes]] = field(default_factory=dict)
    _making: dict[str, trio.Lock] = field(default_factory=dict)

    def __post_init__(self) -> None:
        contest = self.contest
        self.folder, self.settings = contest.folder, contest.settings
        self.board, self.writer = contest.board, contest.writer
        # Refused uploads count here too, since unpacking them is work.
        self.uploads = RateLimit(3 * self.settings.submissions_per_hour, 3600)

    def html(self, template: str, **values: object) -> str:
        return render(template, live=True, title=self.settings.title, setup=self.setup, **values)

    def page(
        self, request: Request, template: str, status: int = 200, **values: object
    ) -> Response:
        """A page for one visitor, which may hold forms."""
        cookie = request.cookies.get(COOKIE) or secrets.token_hex(20)
        page = self.html(template, csrf=_csrf(cookie), **values)
        response = HTMLResponse(page, status, {"Cache-Control": "no-store"})
        if COOKIE not in request.cookies:
            self.set_cookie(request, response, cookie)
        return response

    def set_cookie(self, request: Request, response: Response, value: str) -> None:
        secure = self.url(request).startswith("https")
        response.set_cookie(COOKIE, value, SESSION_SECONDS, secure=secure, httponly=True)

    async def kept_ready(self, key: str, make: Callable[[Snapshot], str]) -> bytes:
        """Made once for each snapshot. While it is being made, others get the one before."""
        lock = self._making.setdefault(key, trio.Lock())
        if key not in self._ready or (
            self._ready[key][0] is not self.board.snapshot and not lock.locked()
        ):
            async with lock:
                snapshot = self.board.snapshot
                if key not in self._ready or self._ready[key][0] is not snapshot:
                    self._ready[key] = (
                        snapshot,
                        (await trio.to_thread.run_sync(make, snapshot)).encode(),
                    )
        return self._ready[key][1]

    def url(self, request: Request) -> str:
        """The site's address, as this visitor knows it."""
        if self.public_url:
            return self.public_url
        scheme, host = "https" if self.tls else "http", request.headers.get("host", "")
        if self.proxied_to:
            given = [request.headers.get(f"x-forwarded-{part}", "") for part in ("proto", "host")]
            first_scheme, first_host = (each.partition(",")[0].strip() for each in given)
            scheme, host = "https" if first_scheme == "https" else scheme, first_host or host
            if host in (self.proxied_to, f"localhost:{self.proxied_to.rpartition(':')[2]}"):
                host = "THIS-SITE"  # Better than an address that no entrant can reach.
                if not self._warned:
                    log.warning(
                        "the proxy does not pass on `Host`: mend that, or give --public-url"
                    )
                self._warned = True
        return f"{scheme}://{host}"

    def address(self, request: Request) -> str:
        forwarded = ",".join(request.headers.getlist("x-forwarded-for")) if self.proxied_to else ""
        return forwarded.rpartition(",")[2].strip()[:60] or (
            request.client.host if request.client else ""
        )

    def entrant_by_token(self, request: Request, token: str) -> str:
        address = self.address(request)
        self._logins.check(address, "wrong tokens")
        with reading(self.folder) as store:
            entrant = store.entrant_with_token(token_hash(token.strip()))
        if entrant is None:
            self._logins.count(address)
            log.warning("a wrong token from %s", address)
            raise HTTPException(
                401, "That token is wrong, or has been revoked.", {"WWW-Authenticate": "Bearer"}
            )
        return entrant

    def entrant_by_header(self, request: Request) -> str:
        """The API takes no cookies, so no other site can act through a signed-in browser."""
        token = request.headers.get("authorization", "").partition(" ")[2]
        return self.entrant_by_token(request, token)

    def entrant_by_cookie(self, request: Request) -> str | None:
        with reading(self.folder) as store:
            return store.entrant_with_session(token_hash(request.cookies.get(COOKIE, "")))


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def _csrf(cookie: str) -> str:
    return token_hash(f"form {cookie}")


async def own_form(request: Request) -> FormData:
    """A posted form, if it came from one of this site's own pages."""
    refusal = HTTPException(403, "That form did not come from this site. Reload it and try again.")
    cookie = request.cookies.get(COOKIE)
    if not cookie or request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise refusal
    form = await request.form(max_files=1, max_fields=10)
    if not hmac.compare_digest(
        str(form.get("csrf")).encode(errors="replace"), _csrf(cookie).encode()
    ):
        await form.close()
        raise refusal
    return form


def whole_number(request: Request, name: str, default: int = 0) -> int:
    """From the path or the query. It fits SQLite's integers."""
    given = str(request.path_params.get(name, request.query_params.get(name, default)))
    if not (given.isascii() and given.isdigit() and len(given) < 18):
        raise HTTPException(404, f"There is no such {name}.")
    return int(given)
