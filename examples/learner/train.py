"""Trains a Thirteen bot by playing it against itself: python train.py [GAMES]

It is a policy gradient with a learnt baseline, on one hidden layer, in NumPy alone.
"""

import sys
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from referee.learning.environment import Environment

Array: TypeAlias = NDArray[Any]

TABLES, HIDDEN, RATE = 32, 96, 2e-3
rng = np.random.default_rng(0)
tables = [Environment("thirteen", seats=4) for _ in range(TABLES)]


def traits(action: str) -> set[str]:
    """Actions such as `run 4 9h` share what is learnt of their kind, size and rank."""
    kind, size, top = (*action.split(), "", " ")[:3]
    return {kind, f"{kind} {size}", f"rank {top[0]}", f"{kind} of {top[0]}", f"suit {top[1:]}"}


KNOWN = sorted(set().union(*map(traits, tables[0].actions)))
TRAITS = np.array([[each in traits(a) for each in KNOWN] for a in tables[0].actions], np.float32)
INPUTS = tables[0].observation_space("seat_0")["observation"].sample().size
weights: dict[str, Array] = {
    "inner": rng.normal(0, 0.1, (INPUTS, HIDDEN)).astype(np.float32),
    "bias": np.full(HIDDEN, 0.1, np.float32),
    "outer": np.zeros((len(KNOWN), HIDDEN), np.float32),
    "value": np.zeros(HIDDEN, np.float32),
}


def policy(seen: Array, masks: Array) -> tuple[Array, Array]:
    hidden = np.maximum(seen @ weights["inner"] + weights["bias"], 0)
    logits = np.where(masks, hidden @ weights["outer"].T @ TRAITS.T, -np.inf)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return hidden, odds / odds.sum(axis=1, keepdims=True)


def play(first_seed: int) -> list[Array]:
    """A game at every table. For each choice: the observation, mask, action and reward."""
    steps = []
    for number, table in enumerate(tables):
        table.reset(seed=first_seed + number)
    while playing := [table for table in tables if not table.game.over]:
        found = [table.observe(table.agent_selection) for table in playing]
        seen, masks = (np.array([e[key] for e in found]) for key in ("observation", "action_mask"))
        totals = policy(seen, masks)[1].cumsum(axis=1)
        actions = (totals > rng.random((len(playing), 1)) * totals[:, -1:]).argmax(axis=1)
        for table, *step in zip(playing, seen, masks, actions, strict=True):
            if step[1].sum() > 1:
                steps.append((table, table.agent_selection, step))
            table.step(step[2])
    rows = [(*step, table.rewards[agent]) for table, agent, step in steps]
    return list(map(np.array, zip(*rows, strict=True)))


def slopes(seen: Array, masks: Array, actions: Array, rewards: Array) -> dict[str, Array]:
    hidden, chances = policy(seen, masks)
    surprise = (rewards - hidden @ weights["value"]).astype(np.float32)
    chances[np.arange(len(actions)), actions] -= 1
    pull = -surprise[:, None] * (chances @ TRAITS)
    back = (pull @ weights["outer"] + surprise[:, None] * weights["value"]) * (hidden > 0)
    return {
        "inner": seen.T @ back,
        "bias": back.sum(axis=0),
        "outer": pull.T @ hidden,
        "value": surprise @ hidden,
    }


def train(games: int) -> None:
    mean = {name: np.zeros_like(each) for name, each in weights.items()}
    square = {name: np.zeros_like(each) for name, each in weights.items()}
    for step in range(1, games // TABLES + 1):
        for name, slope in slopes(*play(step * TABLES)).items():  # Adam.
            mean[name] += 0.1 * (slope - mean[name])
            square[name] += 0.01 * (slope**2 - square[name])
            spread = np.sqrt(square[name] / (1 - 0.99**step)) + 1e-8
            weights[name] += RATE * mean[name] / (1 - 0.9**step) / spread
        if step % 100 == 0:
            print(f"{step * TABLES:,} of {games:,} games", flush=True)
    outer, saved = TRAITS @ weights["outer"], Path(__file__).with_name("weights.npz")
    np.savez(saved, inner=weights["inner"], bias=weights["bias"], outer=outer)


if __name__ == "__main__":
    train(int(sys.argv[1]) if sys.argv[1:] else 40_000)
