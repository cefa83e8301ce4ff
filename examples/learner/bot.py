"""Plays the policy that train.py has saved."""

from pathlib import Path

import numpy as np

from croupier_bot import Turn, run
from referee.learning import choice_of, observe

WEIGHTS = dict(np.load(Path(__file__).with_name("weights.npz")))


def choose(turn: Turn) -> str:
    seen = observe(turn)
    legal = np.flatnonzero(seen["action_mask"])
    hidden = np.maximum(seen["observation"] @ WEIGHTS["inner"] + WEIGHTS["bias"], 0)
    return choice_of(turn, int(legal[(WEIGHTS["outer"][legal] @ hidden).argmax()]))


run(choose)
