"""The house bots. Each is an ordinary process on the Python client, and plays any game."""

HOUSE_BOTS = {
    "random": "any legal move",
    "lowest": "its weakest legal play, passing only when it must",
    "shedder": "leads as many cards as it can",
    "planner": "plays a built-in game by rules of thumb, and any other as `lowest` does",
    "searcher": "guesses the hidden hands many times, and plays each guess out",
}
