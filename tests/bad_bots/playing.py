import os
import sys
import time

from croupier_bot import run

how = sys.argv[1]


def choose(turn):
    move = max(turn.moves, key=lambda move: len(move.cards))
    crashes = {
        "crashes-first": any(event.kind == "deal" for event in turn.events),
        "crashes-in-the-middle": len(turn.hand) < 9,
        "crashes-on-one-turn": turn.seed % 199 == 0,
    }
    if crashes.get(how):
        print("giving up", file=sys.stderr, flush=True)
        os._exit(7)
    if how == "raises":
        raise RuntimeError("no idea")
    if how == "returns-nothing":
        return None
    if how == "hangs":
        time.sleep(120)
    if how == "just-in-time" and turn.seed % 4 == 0:
        time.sleep(turn.welcome.move_time * 0.95)
    if how == "thinks" and turn.seed % 8 == 0:
        end = time.process_time() + turn.welcome.move_time / 2
        while time.process_time() < end:
            pass
    return move


run(choose)
