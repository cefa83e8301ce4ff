"""It plays as many cards as it can."""

from croupier_bot import run

run(lambda turn: max(turn.moves, key=lambda move: len(move.cards)))
