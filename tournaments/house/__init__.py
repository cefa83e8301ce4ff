"""The house bots. They are written on the Python client, like any other bot."""

HOUSE_BOTS = {
    "random": "any legal move",
    "lowest": "its weakest legal play, passing only when it must",
    "shedder": "leads as many cards as it can",
    "caller": "in poker, checks or calls whatever it holds",
    "raiser": "in poker, makes the least raise once in each round of betting, and calls",
    "planner": "rules of thumb for each built-in game; in poker, its equity against the pot odds",
    "searcher": "guesses the hidden hands many times, and plays each guess out",
}

QUICK_BOTS = HOUSE_BOTS.keys() - {"searcher"}
"""These think for less time than a message takes, so they play in the referee's own process."""

_ONLY_FOR = {"shedder": "thirteen", "caller": "holdem", "raiser": "holdem"}
"""In any other game these play just as `lowest` does."""

PLANNERS = ("thirteen", "hearts", "holdem", "spades")
"""The games that have a package here, with a `planner` and a `style` for searches."""


def house_bots_for(game: str) -> dict[str, str]:
    """Return those that are worth offering as opponents in a game, with what each does."""
    return {name: does for name, does in HOUSE_BOTS.items() if _ONLY_FOR.get(name, game) == game}
