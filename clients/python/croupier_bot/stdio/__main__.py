"""Relays turns from the referee to a program, one at a time."""

import sys
from collections.abc import Sequence

from croupier.v1 import referee_pb2 as pb
from croupier_bot.stdio import lines
from croupier_bot.stdio.child import Child
from croupier_bot.stream import Stream, connect, mark


def _ask(child: Child, turn: pb.Turn, move_time: float) -> pb.Answer:
    while (stray := child.stray_line()) is not None:
        if stray:
            raise ValueError(
                f"it printed the extra line {stray[:80]!r} to stdout. stdout is for one answer "
                "to each turn: print debug text to stderr"
            )
    child.send(lines.turn_line(turn))
    return lines.read_answer(child.answer(move_time), turn)


def _relay(child: Child, stream: Stream) -> None:
    if "welcome" in child.wants:
        child.send(lines.welcome_line(stream.welcome))
    for batch in stream.batches():
        written = batch.mark.encode()
        for done, end in enumerate(batch.ends, 1):
            mark(written)
            if "ends" in child.wants:
                child.send(lines.end_line(end))
                if written and (batch.turns or done < len(batch.ends)):
                    child.catch_up()
        for turn in batch.turns:
            mark(written)
            try:
                stream.answer(_ask(child, turn, stream.welcome.move_time))
            except ValueError as problem:
                stream.answer(pb.Answer(turn=turn.id, problem=str(problem)))
        mark(written)


def main(command: Sequence[str]) -> None:
    if not command:
        sys.exit("usage: python -m croupier_bot.stdio COMMAND [ARGUMENT ...]")
    child = Child(command)
    try:
        child.wait_until_reading()
        with connect(
            pb.Hello(
                client="stdio",
                wants_text="text" in child.wants,
                wants_history="history" in child.wants,
            )
        ) as stream:
            _relay(child, stream)
    finally:
        child.stop()


if __name__ == "__main__":
    main(sys.argv[1:])
