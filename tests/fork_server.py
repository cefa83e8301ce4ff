"""Runs `croupier` commands in forks of one process that has already imported Croupier.

Importing takes about a second, which is most of a small command's time. This script reads one
request a line, and prints each command's exit code.
"""

import json
import os
import runpy
import sys
from importlib import import_module

PRELOADED = (
    *("tournaments.cli.analysis", "tournaments.cli.author", "tournaments.cli.contest"),
    *("tournaments.cli.host", "tournaments.cli.records", "tournaments.cli.results"),
    *("referee.games.holdem", "referee.games.thirteen", "scipy.special"),
)


def become_command(request):
    os.chdir(request["cwd"])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(request["stdout"], os.O_WRONLY), 1)
    os.dup2(os.open(request["stderr"], os.O_WRONLY), 2)
    sys.argv[1:] = request["words"]
    runpy.run_module("tournaments", run_name="__main__")


if __name__ == "__main__":
    for name in PRELOADED:
        import_module(name)
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            sys.exit(become_command(json.loads(line)))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
