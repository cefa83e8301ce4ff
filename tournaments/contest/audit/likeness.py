"""Finds near-identical source, whatever its names, comments and layout."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path

from pygments.lexers import get_lexer_for_filename
from pygments.token import Token, is_token_subtype

from tournaments.bots.detection import is_source
from tournaments.bots.source import source_files
from tournaments.bots.starters import clients_folder
from tournaments.contest.audit.leads import Lead
from tournaments.model.bots import Program

RUN = 20
"""Characters of code, once its names have been taken out."""
LEAST = 40
SHARE = 0.7
MAX_BYTES = 200_000
"""The most of one bot's own code that is compared."""

_CLIENT = {"croupier", "croupier_bot", "generated", "node_modules", "build", "target"}


def _without_names(source: str, file_name: str) -> str:
    """Return the code with no comments or layout, and one letter for each name and each string."""
    parts: list[str] = []
    for kind, word in get_lexer_for_filename(file_name).get_tokens(source):
        is_a = partial(is_token_subtype, kind)
        if is_a(Token.String):
            if parts[-1:] != ["S"]:
                parts.append("S")
        elif is_a(Token.Name) or is_a(Token.Keyword.Type):
            parts.append("V")
        elif not is_a(Token.Comment) and not word.isspace():
            parts.append(word.strip())
    return "".join(parts)


def _runs(folder: Path, files: Iterable[Path]) -> dict[int, str]:
    """Return the file that each run of code is in."""
    found, room = {}, MAX_BYTES
    for file in files:
        path = folder / file
        own = _CLIENT.isdisjoint(file.parts) and file.name != "croupier.ts"
        if own and (is_source(file.name) or file.suffix == ".h") and not path.is_symlink():
            with path.open("rb") as opened:
                room -= len(data := opened.read(room))
            code = _without_names(data.decode(errors="replace"), file.name.lower()).encode()
            for start in range(len(code) - RUN + 1):
                found[zlib.crc32(code[start : start + RUN])] = str(file)
    return found


def compare(bots: Sequence[Program]) -> tuple[list[Lead], str]:
    clients = clients_folder()
    starters: set[int] = set()
    for path in clients.rglob("*"):
        if is_source(path.name) and path.is_file():
            starters |= _runs(clients, [path.relative_to(clients)]).keys()
    runs = {bot.name: _runs(bot.folder, source_files(bot)) for bot in bots}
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
