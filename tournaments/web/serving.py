"""Starts a contest's parts, and keeps them running together."""

import ipaddress
import logging
import os
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import trio

from referee.floor.terms import Capacity
from referee.records import Notice, Report
from referee.service.server import Tls
from tournaments.contest import seasons
from tournaments.contest.board import Board
from tournaments.contest.containing import RETRY_SECONDS, contained, in_a_line, keep_going
from tournaments.contest.desk import Desk, link
from tournaments.contest.embargo import Embargo
from tournaments.contest.errands import Auditor
from tournaments.contest.finale import keep_watch
from tournaments.contest.intake import Intake
from tournaments.contest.keeping import open_to_serve, read_this_season
from tournaments.contest.ladder import OPEN_BLOCKS, Contest, Ladder
from tournaments.contest.opponents import Opponents
from tournaments.contest.sparring import keep_sparring
from tournaments.files.contest import Settings
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup, Tournament
from tournaments.processes.sandbox import bubblewrap
from tournaments.running import runner
from tournaments.running.blocking import run_to_end
from tournaments.running.room import process_budget
from tournaments.running.venue import open_venue
from tournaments.store.contest import ContestStore
from tournaments.store.database import sole_runner
from tournaments.store.writer import Writer
from tournaments.web.app import make_app
from tournaments.web.http import serve_http
from tournaments.web.site import Site

log = logging.getLogger("croupier")

_LADDER_PROCESSES = 64

Announce: TypeAlias = Callable[[str, str, str | None], None]
"""It gets the title, the address, and any new link for the host."""


@dataclass(frozen=True)
class Network:
    host: str
    port: int
    bots_port: int
    tls: tuple[Path, Path] | None
    """A certificate and its key."""
    behind_proxy: bool
    public_url: str | None

    @property
    def bracketed(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host


def _listen(network: Network) -> socket.socket:
    family = socket.AF_INET6 if ":" in network.host else socket.AF_INET
    try:
        return socket.create_server((network.host, network.port), family=family, backlog=512)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise InputError(
            f"cannot listen on {network.bracketed}:{network.port}: {reason}. Try another --port."
        ) from None


def serve(file: Path, folder: Path, network: Network, jobs: int, announce: Announce) -> None:
    """Until Ctrl-C or SIGTERM, through any new seasons."""
    bubblewrap.require()
    key = network.tls[1:] if network.tls else ()
    with sole_runner(folder), _listen(network) as listener, suppress(KeyboardInterrupt):
        while True:
            if seasons.is_wanted(folder):
                with contained("starting the new season"):
                    file = seasons.begin_season(folder)
            tournament, settings = read_this_season(file, folder)
            bots = runner.confine(tournament.bots, [*tournament.private, folder, *key], True)
            tournament = replace(tournament, bots=bots)
            with open_to_serve(tournament, settings, folder) as writer:
                hosting = _Hosting(tournament, settings, network, jobs, listener, writer)
                run_to_end(partial(hosting.run, announce))
            announce = _log_new_season
    log.info("stopped; the same command carries on")


def _log_new_season(title: str, url: str, _link: str | None) -> None:
    log.info("%s is at %s", title, url)


@dataclass
class _Hosting:
    tournament: Tournament
    settings: Settings
    network: Network
    jobs: int
    listener: socket.socket
    writer: Writer[ContestStore]

    async def run(self, announce: Announce) -> None:
        """It returns when a new season is wanted."""
        network, writer, setup = self.network, self.writer, self.writer.store.setup
        folder, public = writer.store.path.parent, self._for_remote_bots()
        contest = Contest(
            folder,
            self.settings,
            await runner.build_all(setup, self.tournament.bots, log.info),
            writer,
            Embargo(writer.add),
            Board(folder, writer),
            Intake(folder, setup, writer),
            writer.store.last_block(),
        )
        address = f"{network.bracketed}:{self.listener.getsockname()[1]}"
        url = f"http{'s' if network.tls else ''}://{address}"
        known_as = network.public_url or url

        def note_start(store: ContestStore) -> str | None:
            store.set_fact("url", known_as)
            return None if store.fact("host_token") else Desk(store, "serve").renew_own_token()

        opponents, auditor = Opponents(setup, contest.intake), Auditor(folder)
        contest.beside["private matches"] = partial(keep_sparring, contest, setup)
        contest.beside |= {"people's opponents": opponents.run, "the audit": auditor.run}
        async with trio.open_nursery() as nursery:
            bots_port = await nursery.start(self._keep_a_ladder, contest, setup, public)
            site = Site(
                contest,
                setup,
                opponents,
                auditor,
                bots_port,
                bool(network.tls),
                address if network.behind_proxy else None,
                network.public_url,
            )
            tasks: dict[str, Callable[[], Awaitable[None]]] = {
                "the site": partial(serve_http, make_app(site), self.listener, network.tls),
                "writing games": partial(writer.keep_flushing, partial(log.warning, "%s")),
                "rating": contest.board.run,
                "the queue of submissions": contest.intake.run,
                "the notices": site.keep_notices,
                "the final": partial(keep_watch, contest, self.jobs),
            }
            for what, task in tasks.items():
                nursery.start_soon(keep_going, what, task)
            token = await writer.change(note_start)
            announce(self.settings.title, url, token and link(known_as, token))
            while not site.notices.season_wanted:
                await trio.sleep(0.5)
            await trio.sleep(1)  # The page that asked for it is still to be sent.
            nursery.cancel_scope.cancel()

    def _for_remote_bots(self) -> tuple[str, Tls | None] | None:
        """The address that remote bots connect to, and its TLS, if they can play here."""
        network = self.network
        if self.tournament.setup.sides:
            return None  # Nothing could keep a remote bot's two seats from sharing their hands.
        tls = Tls(*(path.read_bytes() for path in network.tls)) if network.tls else None
        loopback = ipaddress.ip_address(self.listener.getsockname()[0]).is_loopback
        if network.behind_proxy and (loopback or not tls):
            return None  # The proxy passes on the site alone.
        return f"{network.bracketed}:{network.bots_port}", tls

    async def _keep_a_ladder(
        self,
        contest: Contest,
        setup: Setup,
        public: tuple[str, Tls | None] | None,
        task_status: trio.TaskStatus[int],
    ) -> None:
        """Gives the port for remote bots. After an error, a new referee takes over that port."""
        tables = OPEN_BLOCKS * setup.seats
        processes = max(min(process_budget(), _LADDER_PROCESSES), 2 * setup.seats)
        capacity, started = Capacity(self.jobs, processes, tables, tables, reserved=1), False

        def report(news: Report) -> None:
            if isinstance(news, Notice):
                log.warning("%s %s", news.bot, news.text.partition(". Its last output")[0])
            else:
                contest.embargo.add(news)

        async def play() -> None:
            nonlocal public, started
            try:
                async with open_venue(setup, [], capacity, report, public=public) as venue:
                    address = venue.referee.server.public_address
                    public = public and (address, public[1])
                    if not started:
                        started = True
                        task_status.started(int(address.rpartition(":")[2] or 0))
                    await Ladder(contest, venue).run()
            finally:
                contest.embargo.lift()

        try:
            await play()
        except* Exception as errors:
            if not started:
                raise
            log.error("the ladder failed: %s", in_a_line(errors))
        await trio.sleep(RETRY_SECONDS)
        await keep_going("the ladder", play)
