"""It has a bug: it answers with a number that is past the last move."""

from croupier_bot import run

run(lambda turn: len(turn.moves))
