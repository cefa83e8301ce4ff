"""Relays one match from the referee to an ACPC player, to which it is the dealer."""

import sys
from collections.abc import Sequence

from croupier.v1 import referee_pb2 as pb
from croupier_bot.acpc import objection
from croupier_bot.acpc.player import Player
from croupier_bot.acpc.states import Hand
from croupier_bot.stream import Stream, connect, mark

MOST_WARNINGS = 20


class _Dealer:
    def __init__(self, player: Player, stream: Stream) -> None:
        self._player, self._stream = player, stream
        self._hand: Hand | None = None
        self._table, self._warnings = "", 0

    def _tell(self, news: pb.Turn | pb.GameEnd) -> Hand:
        if self._table not in ("", news.table):
            sys.exit("croupier: an ACPC player plays one match, so it must be started by a referee")
        if not self._hand or self._hand.number != news.number:
            self._hand, self._table = Hand(self._stream.welcome, news.seat, news.number), news.table
        states = list(self._hand.hear(news.events))
        self._player.send([*states, self._hand.state()] if self._hand.fits else states)
        return self._hand

    def _warn(self, warning: str) -> None:
        self._warnings += 1
        if self._warnings <= MOST_WARNINGS:
            print(f"croupier: {warning}", file=sys.stderr)

    def _ask(self, turn: pb.Turn) -> None:
        hand = self._tell(turn)
        state, line = f"{hand.state()}:", ""
        while hand.fits and not f"{(line := self._player.read())}:".startswith(state):
            self._warn(f"ignoring {line[:200]!r}, which is no reply to {state!r}")
        move, amount, mended = hand.reply(line[len(state) :], turn)
        if mended:
            self._warn(f"in {state} {mended}")
        self._stream.answer(pb.Answer(turn=turn.id, move=move, amount=amount, mended=bool(mended)))

    def run(self) -> None:
        for batch in self._stream.batches():
            written = batch.mark.encode()
            for end in batch.ends:
                mark(written)
                self._tell(end)
            for turn in batch.turns:
                mark(written)
                self._ask(turn)
            mark(written)


def main(command: Sequence[str]) -> None:
    if not command:
        sys.exit("usage: python -m croupier_bot.acpc COMMAND [ARGUMENT ...]")
    player = Player(command)
    try:
        with connect(pb.Hello(client="acpc")) as stream:
            if problem := objection(stream.welcome.game, stream.welcome.rules):
                sys.exit(f"croupier: {problem}")
            _Dealer(player, stream).run()
    finally:
        player.stop()


if __name__ == "__main__":
    main(sys.argv[1:])
