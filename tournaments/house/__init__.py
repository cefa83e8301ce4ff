"""The house bots. They are written on the Python client, like any other bot."""

from referee.game import Game

HOUSE_BOTS = {
    "random": "any legal move",
    "lowest": "its weakest legal play, passing or folding only when it must",
    "highest": "the last of its legal moves, which is usually the boldest",
    "shedder": "in Thirteen, leads as many cards as it can",
    "caller": "in hold'em, checks or calls whatever it holds",
    "raiser": "in hold'em, makes the least raise once in each round of betting, and calls",
    "planner": "rules of thumb for each built-in game; in poker, its equity against the pot odds",
    "shark": "in hold'em, mixes value bets with bluffs, and calls enough to stop a rival's",
    "searcher": "guesses the hidden hands many times, and plays each guess out",
}

QUICK_BOTS = HOUSE_BOTS.keys() - {"searcher"}
"""These think for less time than a message takes, so they play in the referee's own process."""

PLANNERS = ("thirteen", "hearts", "holdem", "spades")
"""The games that have a package here, with a `planner` and a `style` for searches."""

_ONLY_FOR = {
    "shedder": ["thirteen"],
    "caller": ["holdem"],
    "raiser": ["holdem"],
    "shark": ["holdem"],
    "planner": PLANNERS,
}
_RIVALS = ("planner", "shedder", "caller", "random", "lowest", "highest")


def can_play(bot: str, game: Game) -> bool:
    """Say whether a house bot knows this game. Any can play Ledge, which has no decisions."""
    return bot not in _ONLY_FOR or game.plays_like in (*_ONLY_FOR[bot], "ledge")


def house_bots_for(game: Game) -> dict[str, str]:
    """Return the house bots that are worth offering for a game, with what each does."""
    pointless = _ONLY_FOR if game.plays_like == "ledge" else ()
    offered = (name for name in HOUSE_BOTS if can_play(name, game) and name not in pointless)
    return {name: HOUSE_BOTS[name] for name in offered}


def usual_rivals(game: Game) -> list[str]:
    """Return three quick opponents for a game, the strongest first."""
    return [name for name in _RIVALS if can_play(name, game)][:3]


def objection(bot: str, game: Game) -> str | None:
    if can_play(bot, game):
        return None
    return (
        f"the house bot `{bot}` does not know {game.name}, and would only take the first move. "
        f"These can play it: {', '.join(house_bots_for(game))}."
    )
