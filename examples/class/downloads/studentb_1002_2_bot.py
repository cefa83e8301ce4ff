"""It plays its strongest move."""

from croupier_bot import run

run(lambda turn: turn.moves[-1])
