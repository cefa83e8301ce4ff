"""Plays the policy that train.py has saved."""

import os
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle threads would take the other bots' cores.

import numpy as np

from croupier_bot import Turn, run
from referee.learning import choice_of, observe

WEIGHTS = dict(np.load(Path(__file__).with_name("weights.npz")))


def choose_many(turns: list[Turn]) -> list[str]:
    """One pass through the network serves every turn."""
    seen = list(map(observe, turns))
    inputs = np.stack([each["observation"] for each in seen])
    hidden = np.maximum(inputs @ WEIGHTS["inner"] + WEIGHTS["bias"], 0)
    is_legal = np.stack([each["action_mask"] for each in seen])
    best = np.where(is_legal, hidden @ WEIGHTS["outer"].T, -np.inf).argmax(axis=1)
    return [choice_of(turn, int(action)) for turn, action in zip(turns, best, strict=True)]


run(batch=choose_many, batch_size=256)
