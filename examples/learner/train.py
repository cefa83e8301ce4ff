"""Trains a Thirteen bot by playing it against itself: python train.py [CHOICES]

It is a clipped policy gradient with a learnt baseline, on one hidden layer, in NumPy alone.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from referee.learning.environment import vector_env

Array: TypeAlias = NDArray[Any]

TABLES, STEPS, BATCH = 512, 48, 1024
HIDDEN, RATE, CURIOSITY = 192, 2e-3, 0.01
rng = np.random.default_rng(0)
tables = vector_env("thirteen", tables=TABLES, seats=4, opponents=None)


def traits(action: str) -> set[str]:
    """Actions such as `run 4 9h` share what is learnt of their kind, size and rank."""
    kind, size, top = (*action.split(), "", " ")[:3]
    return {kind, f"{kind} {size}", f"rank {top[0]}", f"{kind} of {top[0]}", f"suit {top[1:]}"}


KNOWN = sorted(set().union(*map(traits, tables.actions)))
TRAITS = np.array([[each in traits(a) for each in KNOWN] for a in tables.actions], np.float32)
INPUTS = tables.reset(seed=0)[0]["observation"].shape[1]
CARDS = np.arange(4 * 52)
"""The first inputs are piles of cards, in which the four of a rank share some further weights."""
weights: dict[str, Array] = {
    "inner": rng.normal(0, 0.05, (INPUTS + 52, HIDDEN)).astype(np.float32),
    "bias": np.full(HIDDEN, 0.1, np.float32),
    "outer": np.zeros((len(KNOWN), HIDDEN), np.float32),
    "value": np.zeros(HIDDEN, np.float32),
}


def first_layer() -> Array:
    inner: Array = weights["inner"][:INPUTS].copy()
    inner[CARDS] += weights["inner"][INPUTS + CARDS // 4]
    return inner


def policy(seen: Array, masks: Array) -> tuple[Array, Array, Array, Array]:
    """Return the hidden layer, and for each legal action its row, its number and its chance."""
    hidden = np.maximum(seen @ first_layer() + weights["bias"], 0)
    rows, actions = np.divmod(np.flatnonzero(masks), masks.shape[1])
    logits = ((hidden @ weights["outer"].T)[rows] * TRAITS[actions]).sum(axis=1)
    odds = np.exp(logits.clip(-40, 40))
    return hidden, rows, actions, (odds / np.bincount(rows, odds)[rows]).astype(np.float32)


def batches() -> Iterator[list[Array]]:
    """Yield the choices of finished games: their observations, masks, actions, chances, rewards."""
    seen, info = tables.reset(seed=1)
    game, games, waiting = np.arange(TABLES), TABLES, list[list[Array]]()
    results: dict[int, Array] = {}
    while True:
        for _ in range(STEPS):
            observations, masks = seen["observation"], seen["action_mask"].view(bool)
            actions, open_ = masks.argmax(axis=1), np.flatnonzero(masks.sum(axis=1) > 1)
            _, rows, options, chances = policy(observations[open_], masks[open_])
            lots = np.arange(len(open_)) + rng.uniform(1e-6, 1 - 1e-3, len(open_))
            picks = np.searchsorted((chances / np.bincount(rows, chances)[rows]).cumsum(), lots)
            actions[open_] = options[picks]
            taken = [each[open_] for each in (observations, masks, actions, game, info["seat"])]
            waiting.append([*taken, chances[picks]])
            seen, _, done, _, info = tables.step(actions)
            results |= dict(zip(game[done].tolist(), info["rewards"][done], strict=True))
            game[done], games = games + np.arange(done.sum()), games + done.sum()
        columns = list(map(np.concatenate, zip(*waiting, strict=True)))
        is_over = np.isin(columns[3], list(results))
        for some in np.array_split(
            rng.permutation(np.flatnonzero(is_over)), is_over.sum() // BATCH + 1
        ):
            *inputs, numbers, seats, chances = (each[some] for each in columns)
            rewards = [results[n][s] for n, s in zip(numbers.tolist(), seats.tolist(), strict=True)]
            yield [*inputs, chances, np.array(rewards, np.float32)]
        waiting, results = [[each[~is_over] for each in columns]], {}


def slopes(
    seen: Array, masks: Array, taken: Array, before: Array, rewards: Array
) -> dict[str, Array]:
    hidden, rows, actions, chances = policy(seen, masks)
    surprise, is_taken = rewards - hidden @ weights["value"], actions == taken[rows]
    ratio = chances[is_taken] / before
    gain = surprise * ratio.clip(0, 2) * np.where(surprise > 0, ratio < 1.25, ratio > 0.8)
    logs = np.log(chances + 1e-12)
    spread = chances * (np.bincount(rows, chances * logs)[rows] - logs)
    push = (gain[rows] * (is_taken - chances) + CURIOSITY * spread).astype(np.float32)
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    pull = np.add.reduceat(push[:, None] * TRAITS[actions], starts)
    back = (pull @ weights["outer"] + surprise[:, None] * weights["value"]) * (hidden > 0)
    inner = seen.T @ back
    return {
        "inner": np.vstack([inner, inner[CARDS].reshape(52, 4, HIDDEN).sum(axis=1)]),
        "bias": back.sum(axis=0),
        "outer": pull.T @ hidden,
        "value": surprise @ hidden,
    }


def train(total: int) -> None:
    mean = {name: np.zeros_like(each) for name, each in weights.items()}
    square = {name: np.zeros_like(each) for name, each in weights.items()}
    choices = 0
    for step, batch in enumerate((each for each in batches() if len(each[0])), 1):
        rate = RATE * max(1 - choices / total, 0)
        for name, slope in slopes(*batch).items():  # Adam.
            mean[name] += 0.1 * (slope - mean[name])
            square[name] += 0.01 * (slope**2 - square[name])
            spread = np.sqrt(square[name] / (1 - 0.99**step)) + 1e-8
            weights[name] += rate * mean[name] / (1 - 0.9**step) / spread
        choices += len(batch[0])
        if step % 1000 == 0 or not rate:
            print(f"It has learnt from {choices:,} choices", flush=True)
        if not rate:
            break
    outer, saved = TRAITS @ weights["outer"], Path(__file__).with_name("weights.npz")
    np.savez(saved, inner=first_layer(), bias=weights["bias"], outer=outer)


if __name__ == "__main__":
    train(int(sys.argv[1]) if sys.argv[1:] else 9_000_000)
