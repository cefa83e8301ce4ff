"""Serves a contest and its site, through any new seasons."""

import ipaddress
import logging
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

import trio

from referee.service.server import Tls
from tournaments.bots.preparing import prepare_all, require_sandbox
from tournaments.bots.sandbox import bubblewrap
from tournaments.config.bots import check_bots
from tournaments.contest import seasons
from tournaments.contest.folder import open_to_serve, read_this_season, with_snapshots
from tournaments.contest.health import feed_watchdog, watchdog
from tournaments.contest.host_actions import HostActions, link
from tournaments.contest.hosting import Contest
from tournaments.contest.supervision import (
    errors_logged,
    run_and_restart,
)
from tournaments.execution.event_loop import run_to_end
from tournaments.model.errors import InputError
from tournaments.model.setup import ContestSettings
from tournaments.model.tournament import Tournament
from tournaments.store.contest import ContestStore
from tournaments.store.database import FILE_NAME, sole_runner
from tournaments.store.writer import Writer
from tournaments.web.context.site import Site
from tournaments.web.server.app import make_app
from tournaments.web.server.hypercorn_adapter import serve_http

log = logging.getLogger("croupier")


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
    """Serve until Ctrl-C or SIGTERM, through any new seasons."""
    bubblewrap.require()
    key = network.tls[1:] if network.tls else ()
    with sole_runner(folder), _listen(network) as listener, suppress(KeyboardInterrupt):
        while True:
            if seasons.is_wanted(folder):
                with errors_logged("starting the new season"):
                    file = seasons.begin_season(folder)
            tournament, settings = read_this_season(file, folder)
            if not (folder / FILE_NAME).exists():
                check_bots(tournament.bots, tournament.setup)
            require_sandbox((), tournament.setup)
            tournament = with_snapshots(tournament, folder, key)
            with open_to_serve(tournament, settings, folder) as writer, watchdog():
                hosting = _Hosting(tournament, settings, network, jobs, listener, writer)
                run_to_end(partial(hosting.run, announce))
            announce = _log_new_season
    log.info("stopped; the same command carries on")


def _log_new_season(title: str, url: str, _link: str | None) -> None:
    log.info("%s is at %s", title, url)


@dataclass
class _Hosting:
    tournament: Tournament
    settings: ContestSettings
    network: Network
    jobs: int
    listener: socket.socket
    writer: Writer[ContestStore]

    async def run(self, announce: Announce) -> None:
        """It returns when a new season is wanted."""
        network, writer = self.network, self.writer
        own_bots = await prepare_all(writer.store.setup, self.tournament.bots, log.info)
        contest = Contest(self.settings, own_bots, writer, self.tournament.budget)
        address = f"{network.bracketed}:{self.listener.getsockname()[1]}"
        url = f"http{'s' if network.tls else ''}://{address}"
        known_as = network.public_url or url

        def note_start(store: ContestStore) -> str | None:
            store.facts.url = known_as
            return None if store.facts.host_token else HostActions(store, "serve").renew_own_token()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(feed_watchdog)
            bots_port = await contest.start(nursery, self.jobs, self._for_remote_bots())
            proxied_to = address if network.behind_proxy else None
            site = Site(
                contest,
                bots_port,
                bool(network.tls),
                proxied_to,
                network.public_url,
                self.tournament.final_stages,
            )
            serve_site = partial(serve_http, make_app(site), self.listener, network.tls)
            nursery.start_soon(run_and_restart, "the site", serve_site)
            nursery.start_soon(run_and_restart, "the notices", site.keep_notices)
            token = await writer.change(note_start)
            announce(self.settings.title, url, token and link(known_as, token))
            while not site.notices.season_wanted:
                await trio.sleep(0.5)
            await trio.sleep(1)  # The page that asked for it is still to be sent.
            nursery.cancel_scope.cancel()

    def _for_remote_bots(self) -> tuple[str, Tls | None] | None:
        """Return the address that remote bots connect to, and its TLS, if they can play here."""
        network = self.network
        if self.tournament.setup.sides:
            return None  # Nothing could keep a remote bot's two seats from sharing their hands.
        tls = Tls(*(path.read_bytes() for path in network.tls)) if network.tls else None
        loopback = ipaddress.ip_address(self.listener.getsockname()[0]).is_loopback
        if network.behind_proxy and (loopback or not tls) and not network.bots_port:
            return None  # The proxy passes on the site alone.
        return f"{network.bracketed}:{network.bots_port}", tls
