"""The host's pages. Every route here is wrapped in `_hosts_only`, by the one list at the end."""

import shutil
import tempfile
import tomllib
import zipfile
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Mapping
from inspect import iscoroutinefunction
from io import BytesIO
from pathlib import Path
from typing import Any

import trio
from starlette.background import BackgroundTask
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from tournaments.contest import seasons
from tournaments.contest.backups import automatic_backups, back_up
from tournaments.contest.finals.starting import ask_for_final
from tournaments.contest.finals.tournament import obstacle
from tournaments.contest.folder import file_of
from tournaments.contest.host_actions import HostActions, link
from tournaments.contest.marks.gradebooks import gradebooks
from tournaments.contest.marks.sheet import GRADES, marks_of
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.platform.disks import size_of
from tournaments.platform.pipes import path_of_open_file
from tournaments.records.rules_text import rules_lines
from tournaments.store.contest import SEASONS, ContestStore
from tournaments.store.contest.ladder import Search
from tournaments.store.database import BACKUPS, FILE_NAME
from tournaments.store.naming import open_shown
from tournaments.web.context import queries
from tournaments.web.context.form_states import FormStates
from tournaments.web.context.site import Flash, Site, own_form, site_of, typed, whole_number
from tournaments.web.host.rosters import Rosters
from tournaments.web.members.sign_in import form_page
from tournaments.web.static_pages import feedback


def _upkeep(site: Site) -> dict[str, Any]:
    return {
        "problems": site.contest.problems(),
        "backups": list(automatic_backups(site.folder).values()),
        "backup_problem": site.contest.backups.problem,
        "settings": site.settings,
        "disk_lasts": site.contest.backups.seconds_until_full(),
    }


def overview(request: Request) -> Response:
    site = site_of(request)
    with site.reading() as store:
        values = {
            "queued": len(store.submissions.queued()),
            "obstacle": obstacle(store),
            "join_code": store.facts.join_code,
            "final_wanted": store.facts.final_wanted,
            "final_problem": store.facts.final_problem,
            "states": FormStates(store),
        }
        if store.facts.season_wanted:
            page = site.page(request, "host/new_season")
            page.headers["Refresh"] = "2"
            return page
    return site.page(
        request,
        "host/contest",
        automatic=site.settings.final,
        url=site.url(request),
        rules=rules_lines(site.setup.ruleset()),
        grades=GRADES,
        final_stages=site.final_stages,
        **_upkeep(site),
        **values,
    )


def people(request: Request) -> Response:
    site = site_of(request)
    with site.reading() as store:
        values = {
            "people": store.people.all(),
            "labels": store.people.labels(),
            "chosen": {each.entrant: each for each in store.submissions.chosen()},
            "disabled": store.ladder.disabled(),
            "states": FormStates(store),
        }
    return site.page(request, "host/entrants", snapshot=site.snapshot, **values)


def builds(request: Request) -> Response:
    site, before = site_of(request), whole_number(request, "before", queries.NEWEST)
    with site.reading() as store:
        shown = [each for each in store.submissions.all() if each.id < before][:50]
        values = {
            "submissions": shown,
            "queued": store.submissions.queued()[::-1],
            "cast": store.people.display_names(public=False),
        }
    return site.page(request, "host/builds", snapshot=site.snapshot, **values)


def faults(request: Request) -> Response:
    site = site_of(request)
    with site.reading() as store:
        records = store.ladder.games_of(None, queries.NEWEST, 30, Search(faulted=True))
    finals = []
    for result in site.notices.finals:
        with open_shown(result.place, naming=result.naming) as played:
            counts, latest = Counter[str](), deque[Any](maxlen=30)
            for bot, match, number, fault in played.faults():
                counts[bot] += 1
                latest += [] if fault.from_bench else [(bot, match, number, fault)]
        finals.append((result, counts.most_common(), list(reversed(latest))))
    return site.page(request, "host/faults", finals=finals, records=records, snapshot=site.snapshot)


def disk(request: Request) -> Response:
    site = site_of(request)
    parts = {
        "The store: games, uploads and logs": list(site.folder.glob(f"{FILE_NAME}*")),
        "Builds, which can be made again": [site.folder / "bots"],
        "Private matches": [site.folder / "private"],
        "Backups": [site.folder / BACKUPS],
        "Earlier seasons": [site.folder / SEASONS],
        "Finals": [path.parent for path in site.folder.glob(f"*/{FILE_NAME}")],
    }
    used = {name: sum(map(size_of, paths)) for name, paths in parts.items()}
    return site.page(
        request, "host/disk", **_upkeep(site), used=used, free=shutil.disk_usage(site.folder).free
    )


def record(request: Request) -> Response:
    with (site := site_of(request)).reading() as store:
        actions = store.actions.latest(whole_number(request, "before", queries.NEWEST), 100)
    return site.page(request, "host/record", actions=actions)


def _timed(form: FormData) -> str:
    return typed(form, "time") and f"{typed(form, 'time')} {typed(form, 'zone') or 'UTC'}"


def _final(actions: HostActions, form: FormData) -> str:
    if (rounds := typed(form, "rounds")) and not (
        rounds.isdecimal() and 0 < int(rounds[:9]) < 10**7
    ):
        raise InputError("the rounds must be a whole number, from 1")
    balanced = True if "balanced" in form else None
    ask_for_final(
        actions.store, actions.who, int(rounds) if rounds else None, balanced, "house" in form
    )
    return "The final is starting."


_ACTS: Mapping[str, Callable[[HostActions, FormData], str]] = {
    "close": lambda actions, _: actions.close(),
    "reopen": lambda actions, _: actions.reopen(),
    "opens": lambda actions, form: actions.times(_timed(form), None),
    "closes": lambda actions, form: actions.times(None, _timed(form)),
    "code": lambda actions, _: f"The join code is {actions.new_code()}.",
    "no-code": lambda actions, _: actions.drop_code(),
    "announce": lambda actions, form: actions.announce(typed(form, "text")),
    "withdraw": lambda actions, form: actions.withdraw(typed(form, "number")),
    "final": _final,
    "invite": lambda actions, form: actions.invite(
        typed(form, "name"), typed(form, "team"), typed(form, "display")
    ),
    "renew": lambda actions, form: actions.renew(typed(form, "name")),
    "rename": lambda actions, form: actions.rename(typed(form, "name"), typed(form, "new")),
    "display": lambda actions, form: actions.rename(typed(form, "name"), typed(form, "new"), True),
    "remove": lambda actions, form: actions.remove(typed(form, "name")),
    "disqualify": lambda actions, form: actions.disqualify(
        typed(form, "name"), typed(form, "reason")
    ),
    "reinstate": lambda actions, form: actions.reinstate(typed(form, "name")),
    "revoke": lambda actions, form: actions.revoke(typed(form, "name")),
    "team": lambda actions, form: actions.team(typed(form, "name"), typed(form, "team")),
    "extend": lambda actions, form: actions.extend(typed(form, "name"), _timed(form)),
    "disable": lambda actions, form: actions.disable(typed(form, "name")),
    "enable": lambda actions, form: actions.enable(typed(form, "name")),
}


async def act(request: Request) -> Response:
    site, form = site_of(request), await own_form(request)
    if (name := typed(form, "act")) not in _ACTS:
        raise HTTPException(404, "There is no such action.")

    def change(store: ContestStore) -> str:
        FormStates(store).check(form)
        return _ACTS[name](HostActions(store, site.host_at(request)), form)

    try:
        flash = Flash(await site.writer.change(change))
        if name in ("invite", "renew"):
            said = (
                f"The link for {typed(form, 'label') or typed(form, 'name')}. It is shown only now."
            )
            flash = Flash(said, link(site.url(request), flash.text))
    except InputError as error:
        flash = Flash.refusing(error)
    await site.refresh_notices()
    return site.go_on(request, "/host/entrants" if "name" in form else "/host", flash)


async def season(request: Request) -> Response:
    site, form = site_of(request), await own_form(request)

    def check() -> tuple[Path, dict[str, Any]]:
        try:
            rules = tomllib.loads(typed(form, "rules"))
        except (ValueError, RecursionError) as error:
            raise InputError(f"write each rule on a line, as in chop = true ({error})") from None
        changes: dict[str, Any] = {"title": typed(form, "title")[:100], "game": typed(form, "game")}
        changes |= {
            "seats": int(seats) if (seats := typed(form, "seats")[:9]).isdecimal() else None
        }
        if not all(isinstance(value, bool | int | float | str) for value in rules.values()):
            raise InputError("a rule must be a number, text in quotes, true or false")
        with site.reading() as store:
            file = file_of(store)
        seasons.check_file(site.folder, file, changes := changes | {"rules": rules})
        return file, changes

    def ask(store: ContestStore) -> None:
        FormStates(store).check(form)
        seasons.ask_for_season(store, site.host_at(request), file, changes)

    try:
        file, changes = await trio.to_thread.run_sync(check)
        await site.writer.change(ask)
    except InputError as error:
        return site.go_on(request, "/host", Flash.refusing(error))
    return site.go_on(request, "/host")


async def _note(request: Request, what: str) -> None:
    await site_of(request).writer.change(
        lambda store: store.actions.add(site_of(request).host_at(request), what)
    )


def source(request: Request) -> Response:
    with site_of(request).reading() as store:
        if not (found := store.submissions.get(whole_number(request, "submission"))):
            raise HTTPException(404, "There is no such submission.")
        trio.from_thread.run(
            _note,
            request,
            f"saved the source of {store.people.display_names(public=False).shown(found.name)}",
        )
        return queries.zip_response(store, found)


def log(request: Request) -> Response:
    with site_of(request).reading() as store:
        printed = store.log(whole_number(request, "bot")).decode(errors="replace")
    return queries.log_page(text.harmless(printed))


def marks(request: Request) -> Response:
    asked, site = request.query_params, request.query_params.get("site")
    try:
        faults, grade = whole_number(request, "faults"), asked.get("grade", "")
        folder, current = site_of(request).folder, site_of(request).notices.season
        if (season := whole_number(request, "season", current)) != current:
            folder = folder / SEASONS / str(season)
        if not 1 <= season <= current:
            raise HTTPException(404, "There is no such season.")
        found = marks_of(folder, (), faults, grade, "ladder" in asked)
        sheets = dict(gradebooks(found, asked.get("assignment", "")[:200] or "Croupier"))
        if site and site not in sheets:
            raise InputError(
                "nobody has an ID that this site knows. Invite the class from its own roster."
            )
    except InputError as error:
        return site_of(request).go_on(request, "/host", Flash.refusing(error))
    trio.from_thread.run(_note, request, "saved the marks")
    if site:
        return Response(sheets[site], 200, queries.saved_as(f"marks-{site}.csv"), "text/csv")
    if request.url.path.endswith(".csv"):
        return Response(found.as_csv(), 200, queries.saved_as("marks.csv"), "text/csv")
    with zipfile.ZipFile(out := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in feedback.pages(found):
            archive.writestr(name, page)
    return Response(out.getvalue(), 200, queries.saved_as("feedback.zip"), "application/zip")


def backup(request: Request) -> Response:
    folder = site_of(request).folder
    out = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 (it is closed once it has been sent)
    with tempfile.TemporaryDirectory(prefix="backup-", dir=folder) as scratch:
        back_up(folder, saved := Path(scratch, "contest"))
        with zipfile.ZipFile(out, "w") as archive:
            for path in saved.rglob("*"):
                archive.write(path, path.relative_to(scratch))
    trio.from_thread.run(_note, request, "saved a backup")
    out.flush()
    # Not a StreamingResponse: its end can be cancelled, and a proxy then waits for ever.
    nameless, headers = path_of_open_file(out), queries.saved_as("backup.zip")
    return FileResponse(nameless, 200, headers, "application/zip", BackgroundTask(out.close))


async def audit(request: Request) -> Response:
    site = site_of(request)
    if request.method == "POST":
        await own_form(request)
        await _note(request, "asked for an audit")
        site.auditor.wanted = True
        return site.go_on(request, "/host/audit")
    return site.page(request, "host/audit", auditor=site.auditor)


def _hosts_only(endpoint: Callable[[Request], Any]) -> Callable[[Request], Awaitable[Response]]:
    async def guarded(request: Request) -> Response:
        if not await trio.to_thread.run_sync(site_of(request).is_host, request):
            return form_page(
                request, HTTPException(403, "That is for the host. Sign in with the host's token.")
            )
        is_async = iscoroutinefunction(endpoint)
        response: Response = await (
            endpoint(request) if is_async else trio.to_thread.run_sync(endpoint, request)
        )
        return response

    return guarded


def routes() -> list[Route]:
    rosters = Rosters()
    return [
        Route(f"/host{path}", _hosts_only(endpoint), methods=methods.split())
        for methods, path, endpoint in (
            ("GET", "", overview),
            ("GET", "/entrants", people),
            ("GET", "/builds", builds),
            ("GET", "/faults", faults),
            ("GET", "/disk", disk),
            ("GET", "/record", record),
            ("GET POST", "/audit", audit),
            ("POST", "/act", act),
            ("POST", "/season", season),
            ("POST", "/roster", rosters.preview),
            ("POST", "/roster/apply", rosters.apply),
            ("GET", "/source/{submission}", source),
            ("GET", "/log/{bot}", log),
            ("GET", "/marks.csv", marks),
            ("GET", "/feedback.zip", marks),
            ("GET", "/backup.zip", backup),
        )
    ]
