"""`submit` and `connect`."""

import time
from argparse import Namespace
from pathlib import Path

from tournaments.cli.progress import say
from tournaments.contest.client import ContestClient, play_remotely
from tournaments.files.bots import read_argument, read_folder
from tournaments.files.reading import read_bytes
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.model.setup import Limits
from tournaments.processes.archive import pack
from tournaments.processes.build import build
from tournaments.processes.source import MAX_BYTES
from tournaments.processes.windows import MANIFEST, find_manifest
from tournaments.running import runner


def _contest(arguments: Namespace) -> ContestClient:
    contest = ContestClient(arguments.to, arguments.ca)
    if contest.in_clear:
        say(f"Warning: {contest.url} has no TLS, so others on the network can read your token.")
    return contest


def submit(arguments: Namespace) -> int:
    folder = Path(arguments.bot)
    if folder.suffix.lower() == ".zip" and folder.is_file():
        archive = read_bytes(folder, MAX_BYTES)
    elif find_manifest(folder):
        archive = pack(read_folder(folder, uploaded=True))
    else:
        raise InputError(f"{folder} is not a folder with a {MANIFEST}. `croupier new` writes one.")
    contest = _contest(arguments)
    # A server that refuses in mid-upload can only hang up, so ask first.
    if refusal := contest.call("me")["refusal"]:
        raise InputError(f"{contest.url} refused: {refusal}")
    if len(archive) > (limit := contest.call("contest")["upload"]):
        raise InputError(
            f"{folder} zips to {text.size(len(archive))}; the limit is {text.size(limit)}"
        )
    submission = contest.call("submissions", archive)
    say(f"Submitted as {submission['bot']}. Waiting for its build and check.")
    while submission["status"] == "queued":
        time.sleep(1)
        submission = contest.call(f"submissions/{int(submission['id'])}")
    ready = submission["status"] == "ready"
    outcome = (
        f"is on the ladder: {contest.url}" if ready else "failed. Any earlier version plays on."
    )
    print(text.harmless(f"{submission['output']}\n\n{submission['bot']} {outcome}"))
    return 0 if ready else 1


def connect(arguments: Namespace) -> None:
    contest, bot = _contest(arguments), read_argument(arguments.bot)

    async def play() -> None:
        await play_remotely(contest, await build(bot, False, Limits()), say)

    runner.run_until_signalled(play)
