"""Write a card-playing bot for Croupier.

from croupier_bot import Move, Turn, run

def choose(turn: Turn) -> Move:
    return max(turn.moves, key=lambda move: len(move.cards))

run(choose)
"""

from croupier.v1.referee_pb2 import Event, GameEnd, Move, Pile, Welcome
from croupier_bot import cards
from croupier_bot.answers import Choice
from croupier_bot.bot import Bot, run
from croupier_bot.settings import params
from croupier_bot.turn import Turn

__all__ = [
    "Bot",
    "Choice",
    "Event",
    "GameEnd",
    "Move",
    "Pile",
    "Turn",
    "Welcome",
    "cards",
    "params",
    "run",
]
