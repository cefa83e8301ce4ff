"""Write a card-playing bot for Croupier.

A bot is a function from a `Turn` to one of its moves. Give that function to `run`.
"""

from croupier.v1.referee_pb2 import Event, GameEnd, Move, Outcome, Pile, Position, Welcome
from croupier_bot import cards
from croupier_bot.answers import Choice
from croupier_bot.bot import Bot, run
from croupier_bot.openspiel import from_openspiel
from croupier_bot.settings import params
from croupier_bot.simulator import Simulator
from croupier_bot.turn import Turn, new_turn

__all__ = [
    "Bot",
    "Choice",
    "Event",
    "GameEnd",
    "Move",
    "Outcome",
    "Pile",
    "Position",
    "Simulator",
    "Turn",
    "Welcome",
    "cards",
    "from_openspiel",
    "new_turn",
    "params",
    "run",
]
