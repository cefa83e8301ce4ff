"""Each client's start-up time and speed. Run: python -m benchmarks.clients

A whole run is bound by the referee, and would hide the differences. So each starter is sent real
turns that were encoded beforehand, as fast as it answers them.
"""

import subprocess

from benchmarks.limits import wire_alone
from benchmarks.running import scratch, spread
from tournaments.bots import toolchains
from tournaments.bots.starters import write_starter
from tournaments.config.bots import read_folder

REPEATS = 3


def main() -> None:
    print("| Client | Start-up, s | Moves a second |")
    for language in toolchains.LANGUAGES:
        if toolchains.missing_for(language):
            print(f"| {language} | not installed | |")
            continue
        with scratch() as folder:
            write_starter(language, folder / "bot")
            bot = read_folder(folder / "bot")
            if bot.build:
                subprocess.run(bot.build, cwd=bot.folder, check=True, capture_output=True)
            rates, starts = zip(*(wire_alone(bot, 1, 4) for _ in range(REPEATS)), strict=True)
        print(f"| {language} | {spread(starts, 2)} | {spread(rates)} |", flush=True)


if __name__ == "__main__":
    main()
