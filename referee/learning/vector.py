"""Any game, as a Gymnasium vector environment. An episode is one game."""

import os
import random
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from referee.game import Game
from referee.learning.observations import BOUND, Encoder, Observation
from referee.learning.tables import DEAL, WAIT, Step, tables_for
from referee.simulation import new_game

Policy = Callable[[NDArray[np.float32], NDArray[np.int8]], Any]
MAX_TABLES = 65_536


def observation_space(encoder: Encoder) -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(-BOUND, BOUND, (encoder.size,), np.float32),
        action_mask=spaces.Box(0, 1, (len(encoder.actions),), np.int8),
    )


class VectorEnvironment(VectorEnv[Observation, Any, Any]):
    """Many tables in step. One whose game ends is dealt again in the same step.

    The caller plays one side at each table, and the tables take the sides in turn. `opponents` is
    `"random"`, or a function from observations and masks to actions. With None, the caller plays
    every seat.
    """

    def __init__(
        self,
        game: str | os.PathLike[str] | Game,
        tables: int = 256,
        seats: int | None = None,
        rules: Mapping[str, Any] | None = None,
        opponents: str | Policy | None = "random",
    ) -> None:
        if not 1 <= tables <= MAX_TABLES:
            raise ValueError(f"`tables` must be from 1 to {MAX_TABLES:,}")
        if not (opponents in ("random", None) or callable(opponents)):
            raise ValueError('`opponents` must be "random", a function or None')
        ruleset = new_game(game, seats, rules).ruleset
        self._encoder = encoder = Encoder(ruleset)
        self.actions = encoder.actions
        """Each one's name."""
        self.num_envs, self.metadata = tables, {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.single_observation_space = observation_space(encoder)
        self.single_action_space = spaces.Discrete(len(self.actions))
        self.observation_space = batch_space(self.single_observation_space, tables)
        self.action_space = batch_space(self.single_action_space, tables)
        self._rows, self._sides = np.arange(tables), np.array(ruleset.sides)
        self._own, self._opponents = self._rows % ruleset.seats, opponents
        own = self._own.tolist() if opponents == "random" else [-1] * tables
        self._tables, self._luck = tables_for(ruleset, encoder, own), random.Random()
        seats_to_move: Any = self._tables.to_move
        self._to_move, self._masks = (
            np.frombuffer(seats_to_move, np.int64),
            np.zeros((0, 0), np.int8),
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._luck.seed(int(seed))
        self._tables.seed(self._luck)
        seen, _, _, _, info = self._step(np.full(self.num_envs, DEAL))
        return seen, info

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        if not len(self._masks):
            raise ValueError("call `reset` first")
        return self._step(self._checked(actions, self._masks, self._rows))

    def _checked(self, given: Any, masks: NDArray[np.int8], rows: Any) -> NDArray[np.int64]:
        if (actions := np.asarray(given)).shape != rows.shape or actions.dtype.kind not in "iu":
            raise ValueError(f"give {len(rows):,} whole numbers, one action for each table")
        known = actions.clip(0, len(self.actions) - 1)
        if not (is_legal := (known == actions) & (masks[rows, known] > 0)).all():
            wrong = int(is_legal.argmin())
            raise ValueError(
                f"action {actions[wrong]} is not legal at table {rows[wrong]}: its mask allows "
                f"{np.flatnonzero(masks[rows[wrong]]).tolist()}"
            )
        return actions.astype(np.int64)

    def _step(
        self, actions: NDArray[np.int64]
    ) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        tables, acted = self.num_envs, self._to_move.copy()
        step = Step(
            np.zeros((tables, self._encoder.size), np.float32),
            np.zeros((tables, len(self.actions)), np.int8),
            np.zeros((tables, len(self._sides)), np.float32),
            np.zeros(tables, np.int8),
        )
        self._tables.step(actions, step)
        if callable(self._opponents):
            self._let_rivals_play(self._opponents, step, counts=actions[0] != DEAL)
        self._masks, done = step.masks.copy(), step.done.astype(bool)
        seen: Observation = {"observation": step.observations, "action_mask": step.masks}
        info = {"seat": self._to_move.copy(), "rewards": step.rewards}
        return seen, step.rewards[self._rows, acted], done, np.zeros(tables, bool), info

    def _let_rivals_play(self, policy: Policy, step: Step, counts: bool) -> None:
        """Only the game in which the caller has just played gives it a reward."""
        while len(rows := np.flatnonzero(self._sides[self._to_move] != self._sides[self._own])):
            chosen, actions = (
                policy(step.observations[rows], step.masks[rows]),
                np.full(self.num_envs, WAIT),
            )
            actions[rows] = self._checked(chosen, step.masks, rows)
            step.observations[rows] = step.masks[rows] = 0
            more = step._replace(rewards=np.zeros_like(step.rewards), done=np.zeros_like(step.done))
            self._tables.step(actions, more)
            ended = (more.done > step.done) & counts
            step.rewards[ended], step.done[ended] = more.rewards[ended], 1
