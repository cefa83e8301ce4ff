"""Plays a bot in a contest from its author's own machine, through a TLS tunnel."""

import ssl
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import trio

from tournaments.bots.program import ProgramBot
from tournaments.bots.sandbox.launching import open_sandbox
from tournaments.contest.client import ContestClient
from tournaments.model.errors import Failure, InputError
from tournaments.model.setup import Limits
from tournaments.platform.sockets import keep_alive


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
        """Relay until either end closes, and return False if the referee fell silent."""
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
            keep_alive(plain)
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


async def play_remotely(
    contest: ContestClient, bot: ProgramBot, say: Callable[[str], None]
) -> None:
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
        silence = 3 * referee["ping"] + terms["move_time"]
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


async def _play_once(bot: ProgramBot, token: str, tunnel: Tunnel) -> None:
    async def relay(local: trio.abc.Stream) -> None:
        if not await tunnel.relay(local):
            nursery.cancel_scope.cancel()

    def on_output(data: bytes, _moment: object) -> None:
        tunnel.say(data.decode(errors="replace").rstrip())

    own = {"CROUPIER_TOKEN": token}
    async with trio.open_nursery() as nursery:
        if bot.confined:
            with open_sandbox(Limits()) as sandbox:
                nursery.start_soon(trio.serve_listeners, relay, [await sandbox.listen()])
                await bot.run(sandbox, own, on_output)
        else:
            listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
            nursery.start_soon(trio.serve_listeners, relay, listeners)
            own["CROUPIER_ADDRESS"] = f"127.0.0.1:{listeners[0].socket.getsockname()[1]}"
            await bot.run(None, own, on_output)
        nursery.cancel_scope.cancel()
