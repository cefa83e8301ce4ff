"""`submit` and `connect`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.games import DEFAULT
from tournaments.bots.archive import as_zip, pack
from tournaments.bots.ignore_rules import Ignored
from tournaments.bots.preparing import require_sandbox, take_snapshots
from tournaments.bots.program import ProgramBot
from tournaments.bots.source import MAX_BYTES
from tournaments.bots.windows_files import find_manifest
from tournaments.cli.options import Include, Sandbox, TrustedNetwork
from tournaments.cli.streams import say, tell
from tournaments.config.bots import read_argument, read_folder
from tournaments.config.reading import read_bytes
from tournaments.contest.client import ContestClient
from tournaments.contest.remote_play import play_remotely
from tournaments.execution.event_loop import run_to_end
from tournaments.house.bot import HouseBot
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.tools.quick_tournament import TableOptions

BotFolder = Annotated[str, Argument(metavar="DIR", help="The bot's folder.")]
To = Annotated[str, Option(metavar="URL", help="The contest's address.")]
Ca = Annotated[Path | None, Option(metavar="FILE", help="A certificate to trust.")]


def _pack(bot: ProgramBot, include: list[str]) -> bytes:
    archive = pack(bot, ignored := Ignored(bot, include))
    if left_out := ignored.in_words():
        say(left_out)
    return archive


def submit(
    bot: BotFolder,
    to: To,
    ca: Ca = None,
    trusted_network: TrustedNetwork = False,
    include: Include = None,
) -> int:
    """Your entrant's token must be in the environment variable CROUPIER_TOKEN.

    Example: mybot --to https://club.example
    """
    folder = Path(bot)
    if find_manifest(folder):
        archive = _pack(read_folder(folder, uploaded=True), include or [])
    elif folder.is_dir():
        archive = _pack(ProgramBot("", folder=folder.resolve(), build=("unknown",)), include or [])
    elif folder.is_file():
        archive = as_zip(read_bytes(folder, MAX_BYTES), folder.name)
    else:
        raise InputError(f"there is no folder or file {folder}. `croupier new` writes a bot.")
    contest = ContestClient(to, ca, trusted_network)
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
    if ready and submission.get("state") in ("disabled", "benched", "resting", "retired"):
        outcome = f"passed its check, but is {submission['state']}. {submission['reason']}"
    tell(f"{submission['output']}\n\n{submission['bot']} {outcome}")
    return 0 if ready else 1


def connect(
    typed: BotFolder,
    to: To,
    ca: Ca = None,
    trusted_network: TrustedNetwork = False,
    sandbox: Sandbox = None,
) -> None:
    """Your entrant's token must be in the environment variable CROUPIER_TOKEN.

    Example: mybot --to https://club.example
    """
    contest = ContestClient(to, ca, trusted_network)
    bot = read_argument(typed, sandbox)
    setup = TableOptions(sandbox=sandbox).setup(DEFAULT, 2)  # Only its limits matter.
    require_sandbox([bot], setup)
    (bot,) = take_snapshots([bot], setup)
    if not isinstance(
        program := bot.as_program() if isinstance(bot, HouseBot) else bot, ProgramBot
    ):
        raise InputError(f"{typed} is no program. A host can seat a model in the contest's file.")

    async def play() -> None:
        await play_remotely(contest, await program.prepared(setup, say), say)

    run_to_end(play)
