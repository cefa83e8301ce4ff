"""Keeps the start and the end of what a bot prints."""

from tournaments.model.text import harmless

HEAD = 64 * 1024
TAIL = 192 * 1024
_GAP = b"\n[... output left out ...]\n"


def capped(data: bytes) -> bytes:
    return data if len(data) <= HEAD + TAIL else data[:HEAD] + _GAP + data[len(_GAP) - TAIL :]


def last_lines(data: bytes, count: int = 8) -> str:
    """The end of some output, safe to print."""
    lines = harmless(data[-200 * count :].decode(errors="replace")).rstrip().split("\n")
    return "\n".join(line[:240] for line in lines[-count:])
