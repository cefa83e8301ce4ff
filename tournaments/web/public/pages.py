"""The pages that anyone can read."""

from collections.abc import Sequence
from statistics import median

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from referee.options import rule_text
from referee.protocol.prompt import lesson
from referee.teaching import teacher_of
from tournaments.bots import wheel
from tournaments.bots.starters import game_line
from tournaments.bots.toolchains import LANGUAGES
from tournaments.contest.ladder.live_ratings import Snapshot
from tournaments.ratings.wording import Measure, Wording
from tournaments.records import rules_text
from tournaments.store.contest.ladder import Point, Search
from tournaments.web.context import queries
from tournaments.web.context.site import Site, site_of, whole_number
from tournaments.web.drawing.rendering import HeatMap, leaderboard
from tournaments.web.public import starters


def _board(site: Site, snapshot: Snapshot, every: bool = False) -> dict[str, object]:
    rows = (snapshot.ranking if every else snapshot.current).rows
    return {
        "board": leaderboard(rows, site.setup),
        "snapshot": snapshot,
        "games": snapshot.ranking.games,
    }


async def front(request: Request) -> Response:
    site, every = site_of(request), "all" in request.query_params

    def make(snapshot: Snapshot) -> str:
        with site.reading() as store:
            records = store.ladder.games_of(None, queries.NEWEST, 6)
        heat = HeatMap.of(snapshot.current, site.setup)
        more = {
            "every": every,
            "seats": (),
            "commitments": (),
            "amendments": (),
            "disqualified": snapshot.naming.disqualified,
        }
        return site.html(
            "leaderboard", heat=heat, records=records, **_board(site, snapshot, every), **more
        )

    return HTMLResponse(await site.kept_ready(f"leaderboard {every}", make))


async def projector(request: Request) -> Response:
    site = site_of(request)

    def make(snapshot: Snapshot) -> str:
        values = _board(site, snapshot)
        if (final := site.notices.final) and final.ranking:
            values["board"] = leaderboard(final.ranking.rows, site.setup)
        return site.html("tv", **values)

    return HTMLResponse(await site.kept_ready("tv", make))


async def status(request: Request) -> Response:
    """Serve a page whose only live part is the line that every page has."""
    site = site_of(request)
    return HTMLResponse(await site.kept_ready("status", lambda _: site.html("base"), False))


async def cross(request: Request) -> Response:
    site, start = site_of(request), whole_number(request, "page")
    if start not in HeatMap.starts(site.snapshot.current.rows):
        raise HTTPException(404, "There is no such page.")

    def make(snapshot: Snapshot) -> str:
        rows = snapshot.current.rows
        heat = HeatMap.of(snapshot.current, site.setup, start)
        return site.html("cross", heat=heat, starts=HeatMap.starts(rows))

    return HTMLResponse(await site.kept_ready(f"cross {start}", make))


def _chart(history: Sequence[Point]) -> dict[str, object] | None:
    """Return the points for a 1000 by 100 drawing of the rating and its interval over time."""
    if len(history) < 2:
        return None
    first, last = history[0][0], history[-1][0]
    # The first, widest intervals are cut short.
    reach = 2 * median(point.high - point.elo for point in history) or 1
    low = min(max(point.low, point.elo - reach) for point in history)
    high = max(min(point.high, point.elo + reach) for point in history) + reach / 100

    def line(column: int) -> list[str]:
        return [
            f"{1000 * (p[0] - first) / (last - first):.1f},"
            f"{100 * (high - p[column]) / (high - low):.1f}"
            for p in history
        ]

    band = [*line(3), *reversed(line(4))]
    return {"line": line(2), "band": band, "low": low, "high": high, "first": first, "last": last}


def bot(request: Request) -> Response:
    site = site_of(request)
    before = whole_number(request, "before", queries.NEWEST)
    with site.reading() as store:
        profile = queries.profile(store, request)
        records = store.ladder.games_of(profile.id, before, queries.PAGE)
        forfeits = store.ladder.games_of(profile.id, queries.NEWEST, 10, Search(faulted=True))
    more = len(records) == queries.PAGE and store.game_id(records[-1].match, records[-1].number)
    return site.page(
        request,
        "bot",
        profile=profile,
        snapshot=site.snapshot,
        wording=Wording(site.snapshot.ranking.rows, Measure.of(site.setup)),
        chart=_chart(profile.history),
        records=records,
        more=more,
        forfeits=forfeits,
        mine=site.entrant_by_cookie(request) == profile.family or site.is_host(request),
        host=site.is_host(request),
    )


def rules(request: Request) -> Response:
    site = site_of(request)
    ruleset, values = site.setup.ruleset(), {"settings": site.settings, "url": site.url(request)}
    preset, changed = rules_text.nearest_preset(ruleset)
    unused = teacher_of(ruleset.game).unused_options(ruleset.rules)
    page = site.html(
        "rules",
        game=ruleset.game,
        lesson=lesson(ruleset),
        options={
            name: rule_text(value) for name, value in ruleset.rules.items() if name not in unused
        },
        preset=preset,
        changed=changed,
        game_line=game_line(ruleset.game),
        table=starters.table_lines(site.setup),
        languages=LANGUAGES,
        wheel=wheel.FILE_NAME,
        remote=site.bots_port,
        **values,
    )
    return HTMLResponse(page)


ROUTES = [
    Route("/", front),
    Route("/cross", cross),
    Route("/bots/{bot}", bot),
    Route("/rules", rules),
    Route("/tv", projector),
    Route("/status", status),
]
