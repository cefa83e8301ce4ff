"""Memorises every hand that it is dealt. Each process writes its list to its own file."""

import os
import sys
from pathlib import Path

from croupier_bot import run

with Path(sys.argv[1], f"{os.getpid()}.seen").open("a", buffering=1) as notes:

    def choose(turn):
        for event in turn.events:
            if event.kind == "deal" and event.cards and "warm-up" not in turn.table:
                print(*event.cards, file=notes)
        return len(turn.moves) - 1

    run(choose)
