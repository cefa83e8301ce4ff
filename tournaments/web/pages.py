"""The pages that anyone can read."""

import shlex
from collections.abc import Sequence
from statistics import median

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from referee.options import rule_text
from tournaments.contest.board import Snapshot
from tournaments.results.ratings.wording import Measure, Wording
from tournaments.store.contest import Point, reading
from tournaments.web import queries
from tournaments.web.rendering import HEAT_BOTS, HeatMap, Scale
from tournaments.web.scenes import replay_data
from tournaments.web.site import site_of, whole_number


async def leaderboard(request: Request) -> Response:
    site = site_of(request)

    def make(snapshot: Snapshot) -> str:
        rows = snapshot.current
        with reading(site.folder) as store:
            records = store.match((store.last_block(public=True) - 1) * site.setup.group_size + 1)
        return site.html(
            "leaderboard",
            rows=rows,
            ids=snapshot.ids,
            scale=Scale.of(rows),
            wording=Wording(rows, Measure.of(site.setup)),
            games=snapshot.games,
            heat=HeatMap.of(rows, snapshot.pairs, snapshot.names, 0, 10),
            records=records[:6],
            seats=(),
            commitments=(),
            amendments=(),
        )

    return HTMLResponse(await site.kept_ready("leaderboard", make))


async def cross(request: Request) -> Response:
    site, start = site_of(request), whole_number(request, "page")
    if start not in HeatMap.starts(site.board.snapshot.current):
        raise HTTPException(404, "There is no such page.")

    def make(snapshot: Snapshot) -> str:
        rows = snapshot.current
        heat = HeatMap.of(rows, snapshot.pairs, snapshot.names, start, HEAT_BOTS)
        return site.html("cross", heat=heat, starts=HeatMap.starts(rows))

    return HTMLResponse(await site.kept_ready(f"cross {start}", make))


def _chart(history: Sequence[Point]) -> dict[str, object] | None:
    """Points for a 1000 by 100 drawing of the rating and its interval over time."""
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
    with reading(site.folder) as store:
        profile = queries.profile(store, request)
        records = store.games_of(profile.id, before, queries.PAGE)
        forfeits = store.games_of(profile.id, queries.NEWEST, 10, faulted=True)
    more = len(records) == queries.PAGE and store.game_id(records[-1].match, records[-1].number)
    return site.page(
        request,
        "bot",
        profile=profile,
        snapshot=site.board.snapshot,
        wording=Wording(site.board.snapshot.standings, Measure.of(site.setup)),
        chart=_chart(profile.history),
        records=records,
        more=more,
        forfeits=forfeits,
        mine=site.entrant_by_cookie(request) == profile.family,
    )


def replay(request: Request) -> Response:
    site = site_of(request)
    with reading(site.folder) as store:
        excerpt, games = queries.public_match(store, request)
    data, near = replay_data(excerpt), range(excerpt.last.number - 3, excerpt.last.number + 4)
    numbers = sorted({1, games, *(number for number in near if 1 <= number <= games)})
    return HTMLResponse(site.html("replay", record=excerpt.last, data=data, numbers=numbers))


def rules(request: Request) -> Response:
    site = site_of(request)
    game, given = (ruleset := site.setup.ruleset()).game, ruleset.rules
    options = [(o.name, rule_text(given[o.name]), o.help) for o in game.options]
    changed = {name: value for name, value in given.items() if value != game.rules()[name]}
    words = ["--game", game.name, "--seats", str(ruleset.seats)]
    words += [
        w for name, value in changed.items() for w in ("--rule", f"{name}={rule_text(value)}")
    ]
    values = {"settings": site.settings, "url": site.url(request), "remote": site.bots_port}
    return HTMLResponse(
        site.html("rules", game=game, options=options, flags=shlex.join(words), **values)
    )


ROUTES = [
    Route("/", leaderboard),
    Route("/cross", cross),
    Route("/bots/{bot}", bot),
    Route("/games/{match}/{game}", replay),
    Route("/rules", rules),
]
