"""Any game, as a PettingZoo environment. An episode is one game."""

import os
import random
from collections.abc import Mapping
from typing import Any

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
except ImportError as error:
    raise ImportError(
        "this needs PettingZoo. In Croupier's folder: pip install '.[train]'"
    ) from error

from referee.game import NOBODY, Game, Move
from referee.learning.observations import Encoder, Observation
from referee.learning.tables import rewards_of
from referee.learning.vector import VectorEnvironment, observation_space
from referee.simulation import dealt_at_random, new_game


class Environment(AECEnv[str, Observation, int | None]):  # type: ignore[misc]
    """The reward comes at the end: the score, or else the place, from +1 for first to -1."""

    def __init__(
        self,
        game: str | os.PathLike[str] | Game,
        seats: int | None = None,
        rules: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        history: bool = True,
    ) -> None:
        super().__init__()
        self.game = new_game(game, seats, rules)
        """The whole of the game in play, hidden cards included."""
        self._luck = random.Random()
        self._encoder = encoder = Encoder(self.game.ruleset, history)
        self.actions = encoder.actions
        """Each one's name."""
        self.metadata = {
            "name": f"croupier_{self.game.ruleset.game.name}_v1",
            "render_modes": ["ansi"],
        }
        self.render_mode = render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(self.game.ruleset.seats)]
        self.action_spaces = {a: spaces.Discrete(len(self.actions)) for a in self.possible_agents}
        self.observation_spaces = {a: observation_space(encoder) for a in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._luck.seed(int(seed))
        self.game = dealt_at_random(self.game.ruleset, repr(self._luck.getrandbits(64)).encode())
        self._events, self.agents = list(self.game.opening), self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[0]
        self._go_on()

    def _go_on(self) -> None:
        game = self.game
        self._offered: Mapping[int, Move] = {}
        if not game.over:
            self.agent_selection = self.possible_agents[game.to_move]
            self._view = game.view(game.to_move)
            self._offered = self._encoder.offered(self._view, game.moves())
            return
        self.rewards = dict(zip(self.agents, map(float, rewards_of(game)), strict=True))
        self.terminations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()

    def observe(self, agent: str) -> Observation:
        seat, game = self.possible_agents.index(agent), self.game
        view, offered = (
            (self._view, self._offered) if seat == game.to_move else (game.view(seat), {})
        )
        return self._encoder.encode(seat, view, game.text(seat), self._events, offered)

    def step(self, action: int | None) -> None:
        if self.game.over:
            return self._was_dead_step(action)  # type: ignore[no-any-return]
        if action is None or int(action) not in self._offered:
            raise ValueError(
                f"action {action} is not legal: the mask allows {sorted(self._offered)}"
            )
        self._events += self.game.play(self._offered[int(action)])
        return self._go_on()

    def render(self) -> str:
        """Return the table as a spectator sees it."""
        piles = self.game.view(NOBODY).piles
        return "\n".join(f"{p.name} {p.owner}: {' '.join(p.cards) or p.size}" for p in piles)

    def close(self) -> None:
        """It holds nothing that needs closing."""


env = Environment
vector_env = VectorEnvironment
