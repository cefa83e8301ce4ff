"""How strong and how quick is each language's searching starter, at Thirteen for two?

python -m benchmarks.search_starters [ROUNDS]

The same seed gives the same games in every language, so only Python's plays enough for a rating.
"""

import sys

from benchmarks.running import scratch, timed
from referee.engine.records import Record
from referee.simulation import new_game
from tournaments import api
from tournaments.bots import toolchains
from tournaments.bots.starters import write_starter
from tournaments.house.search import promising_moves, style_of
from tournaments.store.reader import open_store

SAMPLES = 40
ROUNDS_FOR_SPEED = 10
FILE = """game = "thirteen"
seats = 2
games = 1
rounds = {rounds}
seed = "bench"
sandbox = false
move_time = 60
[bots.starter]
path = "bot"
[bots.planner]
house = "planner"
"""


def play_outs_in(record: Record) -> int:
    """Count the play-outs that the starter asked for in a game."""
    game, total = new_game("thirteen", seats=2, hands=record.hands), 0
    for seat, move in zip(record.movers, record.moves, strict=True):
        if record.bots[seat] == "starter" and len(game.moves()) > 1:
            total += SAMPLES * len(promising_moves(style_of(game.ruleset), game))
        game.play(move)
    return total


def measure_starter(language: str, rounds: int) -> tuple[float, str]:
    """Return its play-outs for each second on its clock, and its lead over `planner`."""
    with scratch() as folder:
        write_starter(language, folder / "bot", search=True)
        (folder / "cup.toml").write_text(FILE.format(rounds=rounds))
        timed("run", folder / "cup.toml", "--out", folder / "out", "--jobs", 1)
        with open_store(folder / "out") as store:
            records = list(store.records())
        rows = {row.bot: row for row in api.standings(folder / "out")}
    seconds = sum(record.thinking[record.bots.index("starter")] for record in records)
    mine, middle = rows["starter"], (rows["starter"].elo + rows["planner"].elo) / 2
    low, lead, high = (2 * (elo - middle) for elo in (mine.low, mine.elo, mine.high))
    return sum(map(play_outs_in, records)) / seconds, f"{lead:+.0f} ({low:+.0f} to {high:+.0f})"


def main(rounds: int = 400) -> None:
    for language in toolchains.LANGUAGES:
        if language != "stdio" and not toolchains.missing_for(language):
            rate, _ = measure_starter(language, ROUNDS_FOR_SPEED)
            print(f"| {language} | {rate:,.0f} |", flush=True)
    print(f"Lead over planner in {2 * rounds} games: {measure_starter('python', rounds)[1]} Elo")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
