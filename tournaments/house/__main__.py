"""Runs one house bot: `python -m tournaments.house NAME [SAMPLES]`."""

import sys

from croupier_bot import run
from tournaments.house import HOUSE_BOTS
from tournaments.house.registry import house_bot

if not sys.argv[1:] or sys.argv[1] not in HOUSE_BOTS:
    sys.exit(f"usage: python -m tournaments.house {'|'.join(HOUSE_BOTS)} [SAMPLES]")
run(house_bot(sys.argv[1], *map(int, sys.argv[2:3])))
