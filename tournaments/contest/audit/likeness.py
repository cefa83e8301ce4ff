"""Finds near-identical source, whatever its names, comments and layout."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from pathlib import Path

from tournaments.contest.audit.leads import Lead
from tournaments.model.bots import BotSpec
from tournaments.processes.detecting import is_source
from tournaments.processes.source import source_files
from tournaments.processes.starters import clients_folder

RUN = 20
"""Characters of code, once its names have been taken out."""
LEAST = 40
SHARE = 0.7
MAX_BYTES = 200_000
"""Of one bot's own code."""

_CLIENT = {"croupier", "croupier_bot", "generated", "node_modules", "build", "target"}


def _runs(
    folder: Path, files: Iterable[Path], strip: Callable[..., tuple[str, object]]
) -> dict[int, str]:
    """The file that each run of code is in."""
    found, room = {}, MAX_BYTES
    for file in files:
        path = folder / file
        own = _CLIENT.isdisjoint(file.parts) and file.name != "croupier.ts"
        if own and (is_source(file.name) or file.suffix == ".h") and not path.is_symlink():
            with path.open("rb") as opened:
                room -= len(data := opened.read(room))
            plain = strip(data.decode(errors="replace").replace("'", '"'), file.name.lower())[0]
            code = plain.encode()
            for start in range(len(code) - RUN + 1):
                found[zlib.crc32(code[start : start + RUN])] = str(file)
    return found


def _files(bot: BotSpec) -> list[Path]:
    assert bot.folder
    if bot.packaged:
        return source_files(bot)
    return [
        Path(word) for word in bot.command[-5:] if is_source(word) and (bot.folder / word).is_file()
    ]


def compare(bots: Sequence[BotSpec]) -> tuple[list[Lead], str]:
    try:
        from copydetect.utils import filter_code
    except ImportError:
        return [], "not compared. In Croupier's folder: pip install '.[audit]'"
    clients = clients_folder()
    starters: set[int] = set()
    for path in clients.rglob("*"):
        if is_source(path.name) and path.is_file():
            starters |= _runs(clients, [path.relative_to(clients)], filter_code).keys()
    runs = {bot.name: _runs(bot.folder, _files(bot), filter_code) for bot in bots if bot.folder}
    holders: dict[int, list[str]] = defaultdict(list)
    for name, its in runs.items():
        for run in its.keys() - starters:
            holders[run].append(name)
    # What many have is the host's own starter, or an idiom.
    rare = {
        run: names
        for run, names in holders.items()
        if len(names) <= max(4, min(len(runs) // 4, 20))
    }
    own = Counter(name for names in rare.values() for name in names)
    shared = Counter(pair for names in rare.values() for pair in combinations(names, 2))
    leads = []
    for (one, other), count in shared.most_common():
        if (
            count >= LEAST
            and count >= SHARE * min(own[one], own[other])
            and 2 * count >= max(own[one], own[other])
        ):
            common = (runs[one].keys() & runs[other].keys()) & rare.keys()
            files = Counter((runs[one][run], runs[other][run]) for run in common).most_common(1)[0][
                0
            ]
            evidence = (
                f"{count / own[one]:.0%} of {one}'s own code is in {other}'s, and "
                f"{count / own[other]:.0%} the other way, once names and comments are taken out. "
                f"Most of it is in {files[0]} and {files[1]}."
            )
            leads.append(Lead("source", (one, other), evidence))
    slight = sum(own[name] < LEAST for name in runs)
    note = f"{len(runs):,} bots compared, without the starters and what many of them share."
    return leads, note + f" {slight:,} had too little of their own to judge." * bool(slight)
