"""An entrant's side of a contest: its API, and a TLS tunnel for a bot that runs at home."""

import http.client
import ipaddress
import json
import os
import re
import ssl
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import trio

from tournaments.model.bots import BotSpec
from tournaments.model.errors import Failure, InputError
from tournaments.model.setup import Limits
from tournaments.processes import toolchains
from tournaments.processes.process import Command, Process
from tournaments.processes.sandbox.jail import open_jail

_MAX_REPLY = 1024 * 1024
_EARLIER_PING = 60
"""Seconds between the pings of a referee that does not say."""


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class ContestClient:
    def __init__(self, url: str, trusted: Path | None, trusted_network: bool = False) -> None:
        try:
            local = is_loopback(urlsplit(url if "://" in url else f"//{url}").hostname or "")
            scheme = "http" if local or trusted_network else "https"
            self.url = (url if "://" in url else f"{scheme}://{url}").rstrip("/")
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise InputError(f"{url!r} is not a contest's address, such as https://club.example")
        self.host = parts.hostname or ""
        self._may_go_in_clear = local or trusted_network
        if parts.scheme == "http":
            self.check_clear_text(self.url)
        self.token = os.environ.get("CROUPIER_TOKEN", "").strip()
        if not re.fullmatch("[!-~]{1,200}", self.token):
            raise InputError("set CROUPIER_TOKEN to the token that the host gave you")
        self._trusted = trusted
        direct = [urllib.request.ProxyHandler({})] if local else []
        self._opener = urllib.request.build_opener(
            urllib.request.HTTPSHandler(context=self.tls()), *direct
        )

    def check_clear_text(self, place: str) -> None:
        """Call this before the token is sent without TLS."""
        if not self._may_go_in_clear:
            raise InputError(
                f"{place} has no TLS, so others on the network could read your token. Ask the host "
                "for an https:// address, or add --trusted-network if you trust everyone on it."
            )

    def tls(self) -> ssl.SSLContext:
        try:
            return ssl.create_default_context(cafile=self._trusted)
        except OSError as error:
            raise InputError(f"cannot use {self._trusted} as a certificate: {error}") from None

    def call(self, path: str, upload: bytes | None = None) -> Any:
        request = urllib.request.Request(f"{self.url}/api/v1/{path}", upload)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        if upload is not None:
            request.add_header("Content-Type", "application/zip")
        try:
            with self._opener.open(request, timeout=120) as response:
                return json.loads(response.read(_MAX_REPLY))
        except urllib.error.HTTPError as error:
            reason = f"it answered {error.code} {error.reason}"
            with suppress(ValueError, KeyError, TypeError):
                reason = json.loads(error.read(_MAX_REPLY))["error"]
            # A proxy answers 502 while the contest restarts, which is worth waiting out.
            kind = Failure if error.code >= 500 else InputError
            raise kind(f"{self.url} refused: {reason}") from None
        except (OSError, http.client.HTTPException) as error:
            raise Failure(f"cannot reach {self.url}: {getattr(error, 'reason', error)}") from None
        except ValueError:
            raise InputError(f"{self.url} does not answer as a Croupier contest does") from None


async def _pump(
    source: trio.abc.Stream, target: trio.abc.Stream, heard: Callable[[], None] = lambda: None
) -> None:
    with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
        async for data in source:
            heard()
            await target.send_all(data)


@dataclass(frozen=True)
class Tunnel:
    """Any client can reach the referee over TLS, by speaking plainly to loopback."""

    host: str
    port: int
    tls: ssl.SSLContext | None
    silence: float
    """The referee pings. So after this many seconds of nothing, the connection is dead."""
    say: Callable[[str], None]

    async def relay(self, local: trio.abc.Stream) -> bool:
        """Until either end closes. False if the referee fell silent."""
        with trio.move_on_after(self.silence) as patience:

            def heard() -> None:
                patience.deadline = trio.current_time() + self.silence

            async def pump(*arguments: Any) -> None:
                await _pump(*arguments)
                nursery.cancel_scope.cancel()

            if remote := await self._open():
                async with remote, trio.open_nursery() as nursery:
                    nursery.start_soon(pump, local, remote)
                    nursery.start_soon(pump, remote, local, heard)
        if patience.cancelled_caught:
            self.say(f"The referee has been silent for {self.silence:g} s: the connection is lost.")
        return not patience.cancelled_caught

    async def _open(self) -> trio.abc.Stream | None:
        try:
            plain = await trio.open_tcp_stream(self.host, self.port)
            if not self.tls:
                return plain
            self.tls.set_alpn_protocols(["h2"])
            secure = trio.SSLStream(
                plain, self.tls, server_hostname=self.host, https_compatible=True
            )
            await secure.do_handshake()
            return secure
        except (OSError, trio.BrokenResourceError) as error:
            self.say(f"Cannot reach the referee on port {self.port}: {error.__cause__ or error}")
            return None


async def play_remotely(contest: ContestClient, bot: BotSpec, say: Callable[[str], None]) -> None:
    """Keep the bot connected, starting it again after a fault or a break, until cancelled."""
    connected_before = False
    while True:
        try:
            me, terms = [
                await trio.to_thread.run_sync(contest.call, path, abandon_on_cancel=True)
                for path in ("me", "contest")
            ]
        except Failure as error:
            if isinstance(error, InputError) or not connected_before:
                raise
            say(str(error))
            await trio.sleep(10)
            continue
        if not (referee := terms["referee"]):
            raise InputError("this contest takes no remote bots. Use `croupier submit`.")
        connected_before = True
        # A bot that is thinking may not answer a ping, and the next one waits for that.
        silence = 3 * referee.get("ping", _EARLIER_PING) + terms["move_time"]
        tls = contest.tls() if referee["tls"] else None
        if not tls:
            contest.check_clear_text(f"the referee at {contest.host}")
        name = f"{me['entrant']} (remote)"
        say(f"Playing as {name}. Ctrl-C leaves, and forfeits any game in progress.")
        await _play_once(
            bot, contest.token, Tunnel(contest.host, referee["port"], tls, silence, say)
        )
        say("The bot has stopped. Starting it again in 3 s.")
        await trio.sleep(3)


async def _play_once(bot: BotSpec, token: str, tunnel: Tunnel) -> None:
    async def relay(local: trio.abc.Stream) -> None:
        if not await tunnel.relay(local):
            nursery.cancel_scope.cancel()

    def on_output(data: bytes, _moment: object) -> None:
        tunnel.say(data.decode(errors="replace").rstrip())

    own = {**bot.variables(), "CROUPIER_TOKEN": token}
    async with trio.open_nursery() as nursery:
        if bot.confined:
            with open_jail(Limits()) as jail:
                nursery.start_soon(trio.serve_listeners, relay, [await jail.listen()])
                await jail.run_bot(bot, own, on_output)
        else:
            listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
            nursery.start_soon(trio.serve_listeners, relay, listeners)
            own["CROUPIER_ADDRESS"] = f"127.0.0.1:{listeners[0].socket.getsockname()[1]}"
            environment = toolchains.environment(bot.packages) | own
            await Process.run(Command(bot.argv(), bot.folder, environment), on_output)
        nursery.cancel_scope.cancel()
