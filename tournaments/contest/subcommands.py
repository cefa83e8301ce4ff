"""Commands that the server runs for the host, as a host would, in a process of their own."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import trio

from tournaments.bots.process import Process
from tournaments.platform.process_trees import Command


async def run_command(*words: str | Path) -> tuple[bytes, str | None]:
    """Run a `croupier` command, and return what it printed and what went wrong."""
    argv, printed = [sys.executable, "-P", "-m", "tournaments", *map(str, words)], bytearray()
    async with trio.open_nursery() as nursery:
        command = Command(argv, Path.cwd(), os.environ)
        process = await nursery.start(Process.run, command, lambda data, _: printed.extend(data))
    assert isinstance(process, Process)
    return bytes(printed), (
        process.last_output(12) or f"It {process.ending()}."
    ) if process.code else None


class Auditor:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self.wanted = False
        self.found: Any = None
        self.problem: str | None = None

    async def run(self) -> None:
        """Run an audit whenever one is wanted."""
        while True:
            await trio.sleep(0.5)
            if self.wanted:
                printed, self.problem = await run_command(
                    "audit", "--json", "--jobs=1", self._folder
                )
                self.wanted = False
                self.found = None if self.problem else json.loads(printed[printed.index(b"{\n") :])
