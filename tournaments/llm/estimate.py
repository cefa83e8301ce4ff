"""Estimates what a tournament's language models will use."""

import random

from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.game import NOBODY
from referee.protocol.prompt import prompt
from tournaments.llm.bot import ModelBot
from tournaments.llm.prompts import CHARACTERS_IN_A_TOKEN, DEFAULT_TEMPLATE, REPLY_TOKENS
from tournaments.model.setup import Setup, Spending
from tournaments.model.sizes import total_games
from tournaments.model.tournament import Tournament

_GAMES = 40


def estimate(tournament: Tournament) -> list[str]:
    """Return a line for each model, and one that says how far to trust them."""
    setup, lines = tournament.setup, []
    models = {bot.name: bot.model for bot in tournament.bots if isinstance(bot, ModelBot)}
    calls_a_game, characters = _sample(setup) if models else (0, 0)
    for name, model in models.items():
        calls = _games_of(setup, name) * calls_a_game
        sent = (
            calls * (characters + len(model.template or DEFAULT_TEMPLATE)) / CHARACTERS_IN_A_TOKEN
        )
        received = calls * min(model.max_tokens or REPLY_TOKENS, REPLY_TOKENS)
        spending = Spending(sent + received, model.dollars(sent, received))
        lines.append(f"{name}: about {calls:,.0f} calls, {spending}")
    caveat = (
        f"That assumes random play, no retries and replies of up to {REPLY_TOKENS} tokens. A model "
        "that reasons at length uses far more, so set a [budget]."
    )
    return [*lines, caveat] if lines else []


def _games_of(setup: Setup, bot: str) -> float:
    challengers, games = setup.format.challengers, total_games(setup)
    if bot in challengers:
        return games / len(challengers)
    return games * (setup.group_size - bool(challengers)) / (len(setup.bots) - len(challengers))


def _sample(setup: Setup) -> tuple[float, float]:
    """Return the calls for one side in a game, and the characters of text in one."""
    ruleset, rng, sizes = setup.ruleset(), random.Random(0), []
    for number in range(_GAMES):
        match = Match(ruleset, Fixture.friendly(("",) * setup.seats, b"%d" % number))
        while match.to_move != NOBODY:
            if len(moves := match.legal_moves()) > 1 or moves[0].bounds:
                sizes.append(len(prompt(match, match.to_move, moves)))
            match.play(rng.choice(moves))
    return len(sizes) / _GAMES / setup.group_size, sum(sizes) / max(len(sizes), 1)
