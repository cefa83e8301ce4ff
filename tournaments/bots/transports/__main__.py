"""A bridge, through which a stdio bot or an ACPC player reaches a referee that did not start it.

python -m tournaments.bots.transports stdio|acpc COMMAND [ARGUMENT ...]
"""

import os
import subprocess
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, closing

import trio

from croupier.v1 import referee_pb2 as pb
from croupier_bot.stream import connect, mark
from tournaments.bots.transports import LINE_PLAYERS
from tournaments.bots.transports.line_player import LinePlayer
from tournaments.model.errors import first_cause


class _Remote:
    """The bot's end of a gRPC stream."""

    last_sent = 0.0

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self.has_ended = False

    async def join(self, hello: pb.Hello) -> pb.Welcome:
        self._stream = self._stack.enter_context(connect(hello))
        return self._stream.welcome

    def say(self, request: pb.PlayRequest, arrived: float | None = None) -> None:
        self._stream.send(request)

    def hang_up(self) -> None:
        """The stream ends with this process."""

    def __aiter__(self) -> AsyncIterator[pb.Batch]:
        return self

    async def __anext__(self) -> pb.Batch:
        batches = self._stream.batches_alone()
        batch = await trio.to_thread.run_sync(next, batches, None, abandon_on_cancel=True)
        if batch is None:
            self.has_ended = True
            raise StopAsyncIteration
        return batch


class _Child:
    """The program, whose stderr is this process's own."""

    def __init__(self, process: trio.Process) -> None:
        self.kill = process.kill

    def add_to_log(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    async def mark(self, written: bytes) -> None:
        mark(written)


async def _relay(player: LinePlayer, argv: Sequence[str], referee: _Remote) -> int:
    """Return the program's exit code, or 0 if it played until the referee went away."""

    async def play() -> None:
        await player.play(referee, _Child(process))
        await trio.sleep(0.8)
        process.kill()

    environment = {name: value for name, value in os.environ.items() if name != "CROUPIER_TOKEN"}
    stdin = subprocess.DEVNULL if player.stdin is None else player.stdin
    try:
        process = await trio.lowlevel.open_process(
            player.command(argv), stdin=stdin, stdout=player.stdout, env=environment
        )
    except OSError as error:
        sys.exit(f"cannot start {argv[0]}: {error.strerror}")
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(play)
            code = await process.wait()
            nursery.cancel_scope.cancel()
    finally:
        process.kill()
    return 0 if referee.has_ended else code if code >= 0 else 128 - code


def main(words: Sequence[str]) -> int:
    if len(words) < 2 or words[0] not in LINE_PLAYERS:
        sys.exit(f"usage: python -m {__package__} {'|'.join(LINE_PLAYERS)} COMMAND [ARGUMENT ...]")
    with ExitStack() as stack:
        player = stack.enter_context(closing(LINE_PLAYERS[words[0]](is_sandboxed=False)))
        try:
            return trio.run(_relay, player, words[1:], _Remote(stack))
        except BaseExceptionGroup as errors:  # The client exits if it cannot join.
            raise first_cause(errors) from None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
