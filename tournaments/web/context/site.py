"""What every route shares: the contest, who is asking, and pages kept ready."""

import hmac
import logging
import secrets
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import trio
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from referee.service.server import token_hash
from tournaments.contest.finals.results import Season
from tournaments.contest.hosting import Contest
from tournaments.contest.ladder.live_ratings import Snapshot
from tournaments.model.formats import Stage
from tournaments.model.people import tidied
from tournaments.store.contest import reading
from tournaments.store.contest.people import Person
from tournaments.store.contest.sessions import SESSION_SECONDS
from tournaments.store.naming import ShownContest, reading_shown
from tournaments.web.context.notices import Notices
from tournaments.web.context.rate_limits import RateLimit, Reads
from tournaments.web.drawing.rendering import render

log = logging.getLogger("croupier")

T = TypeVar("T")

COOKIE = "croupier"
"""It holds a session, and is new at every sign-in."""
_VISITOR = "croupier-visitor"
"""It outlasts a sign-in, so that the forms in other tabs stay good."""
FAILED_LOGINS_A_MINUTE = 10


class Flash(NamedTuple):
    """Shown once, on the page after a form."""

    text: str
    secret: str = ""
    bad: bool = False

    @classmethod
    def refusing(cls, why: object) -> "Flash":
        return cls(f"{str(why)[:1].upper()}{str(why)[1:]}", bad=True)


@dataclass
class Site:
    contest: Contest
    bots_port: int
    tls: bool
    proxied_to: str | None
    """Behind a proxy, the `host:port` that the proxy calls. Only then are its headers trusted."""
    public_url: str | None
    final_stages: Sequence[Stage] = ()
    _warned: bool = False
    logins: RateLimit = field(default_factory=lambda: RateLimit(FAILED_LOGINS_A_MINUTE, 60))
    _ready: dict[str, tuple[Snapshot, Notices, bytes]] = field(default_factory=dict)
    _making: dict[str, trio.Lock] = field(default_factory=dict)
    _flashes: OrderedDict[str, Flash] = field(default_factory=OrderedDict)

    def __post_init__(self) -> None:
        contest = self.contest
        self.folder, self.settings = contest.folder, contest.settings
        self.setup, self.ratings, self.writer = contest.setup, contest.ratings, contest.writer
        self.opponents, self.auditor = contest.opponents, contest.auditor
        # Refused uploads count here too, since unpacking them is work.
        self.uploads = RateLimit(3 * self.settings.submissions_per_hour, 3600)
        self.reads = Reads(self.settings.reads_per_minute)
        self.heavy = trio.CapacityLimiter(1)
        """Limits how much work that takes a good part of a second is done at once."""
        self.notices = Notices.read(self.folder, None)
        self.earlier_seasons: dict[int, tuple[Mapping[str, str], Season]] = {}
        """Each with the display names that it was read with."""
        self._shown = self.ratings.snapshot, self.ratings.snapshot.shown(self.notices.naming)

    @property
    def snapshot(self) -> Snapshot:
        """The ladder's ratings, under the names that the public may see."""
        (source, shown), latest, naming = self._shown, self.ratings.snapshot, self.notices.naming
        if source is not latest or shown.naming is not naming:
            self._shown = latest, (shown := latest.shown(naming))
        return shown

    def reading(self) -> AbstractContextManager[ShownContest]:
        """Open the store, under the names that the public may see."""
        return reading_shown(self.folder, self.notices.naming)

    def host_at(self, request: Request) -> str:
        """Return the host's name for the record of who did what."""
        return f"the host, from {self.address(request)}"

    async def refresh_notices(self) -> None:
        self.notices = await trio.to_thread.run_sync(Notices.read, self.folder, self.notices)

    async def keep_notices(self) -> None:
        while True:
            await trio.sleep(1)
            await self.refresh_notices()

    def html(self, template: str, **values: object) -> str:
        shared = {"title": self.settings.title, "setup": self.setup, "notices": self.notices}
        return render(template, **{"live": True, "base": "", **shared, **values})

    def page(
        self, request: Request, template: str, status: int = 200, /, **values: object
    ) -> Response:
        """Return a page for one visitor, which may hold forms."""
        cookie = request.cookies.get(_VISITOR) or secrets.token_hex(20)
        flash = (
            None if "x-refresh" in request.headers else self._flashes.pop(visitor(request), None)
        )
        page = self.html(template, **{"csrf": _csrf(cookie), "flash": flash, **values})
        response = HTMLResponse(page, status, {"Cache-Control": "no-store"})
        if _VISITOR not in request.cookies:
            self.set_cookie(request, response, cookie, _VISITOR)
        return response

    def go_on(self, request: Request, to: str, flash: Flash | None = None) -> Response:
        """Redirect the visitor after a form."""
        if flash and visitor(request):
            self._flashes[visitor(request)] = flash
            if len(self._flashes) > 1000:
                self._flashes.popitem(last=False)
        return RedirectResponse(to, 303)

    def set_cookie(
        self, request: Request, response: Response, value: str, name: str = COOKIE
    ) -> None:
        secure = self.url(request).startswith("https")
        response.set_cookie(name, value, SESSION_SECONDS, secure=secure, httponly=True)

    async def kept_ready(
        self, key: str, make: Callable[[Snapshot], str], follows_ladder: bool = True
    ) -> bytes:
        """Return a page that is made once for each change.

        While it is being made, others get the one before.
        """

        def is_stale() -> bool:
            snapshot, notices, _ = self._ready[key]
            return (follows_ladder and snapshot is not self.snapshot) or notices is not self.notices

        lock = self._making.setdefault(key, trio.Lock())
        if key not in self._ready or (is_stale() and not lock.locked()):
            async with lock:
                if key not in self._ready or is_stale():
                    snapshot, notices = self.snapshot, self.notices
                    made = await trio.to_thread.run_sync(make, snapshot)
                    self._ready[key] = snapshot, notices, made.encode()
        return self._ready[key][2]

    def url(self, request: Request) -> str:
        """Return the site's address, as this visitor knows it."""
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

    def refuse_login(self, request: Request, why: str) -> HTTPException:
        self.logins.count(self.address(request))
        log.warning("a wrong token or code from %s", self.address(request))
        return HTTPException(401, why, {"WWW-Authenticate": "Bearer"})

    def person_by_token(self, request: Request, token: str, or_host: bool = False) -> Person | None:
        """Return the person whose token this is, or None if it is the host's."""
        self.logins.check(self.address(request), "wrong tokens")
        with reading(self.folder) as store:
            person = store.people.with_token(hashed := token_hash(token.strip()))
            if not person and not (or_host and store.facts.host_token == hashed):
                raise self.refuse_login(request, "That token is wrong, or has been revoked.")
        return person

    def person_by_header(self, request: Request) -> Person:
        """Return the person whose token the request carries.

        The API takes no cookies, so no other site can act through a signed-in browser.
        """
        token = request.headers.get("authorization", "").partition(" ")[2]
        person = self.person_by_token(request, token)
        assert person
        return person

    def person_by_cookie(self, request: Request) -> Person | None:
        with reading(self.folder) as store:
            return store.people.get(store.sessions.holder(session(request)))

    def entrant_by_cookie(self, request: Request) -> str | None:
        person = self.person_by_cookie(request)
        return person.entrant if person else None

    def is_host(self, request: Request) -> bool:
        with reading(self.folder) as store:
            return store.sessions.is_hosts(session(request))


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def session(request: Request) -> str:
    return token_hash(request.cookies.get(COOKIE, ""))


def visitor(request: Request) -> str:
    """Return an id that is the same for one browser. It is empty if that keeps no cookies."""
    return token_hash(cookie) if (cookie := request.cookies.get(_VISITOR)) else ""


def _csrf(cookie: str) -> str:
    return token_hash(f"form {cookie}")


async def own_form(request: Request) -> FormData:
    """Return a posted form, if it came from one of this site's own pages.

    The browser may vouch for that. Otherwise the form must hold what its page was given.
    """
    refusal = HTTPException(403, "That form did not come from this site. Try it again here.")
    source, cookie = request.headers.get("sec-fetch-site", "none"), request.cookies.get(_VISITOR)
    vouched = source == "same-origin" or request.headers.get("origin") == site_of(request).url(
        request
    )
    if source not in ("none", "same-origin") or not (vouched or cookie):
        raise refusal
    form = await request.form(max_files=1, max_fields=10)
    given = str(form.get("csrf")).encode(errors="replace")
    if not (vouched or hmac.compare_digest(given, _csrf(cookie or "").encode())):
        await form.close()
        raise refusal
    return form


def typed(form: FormData, name: str) -> str:
    return tidied(value) if isinstance(value := form.get(name), str) else ""


def whole_number(request: Request, name: str, default: int = 0) -> int:
    """Return a number from the path or the query. It fits SQLite's integers."""
    given = str(request.path_params.get(name, request.query_params.get(name) or default))
    if not (given.isascii() and given.isdigit() and len(given) < 18):
        raise HTTPException(404, f"There is no such {name}.")
    return int(given)
