"""It plays at random."""

from croupier_bot import run

run(lambda turn: turn.seed % len(turn.moves))
