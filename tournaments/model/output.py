"""Keeps the start and the end of what a bot prints."""

from referee.engine.records import LogTag, Output
from tournaments.model.text import harmless

HEAD = 64 * 1024
TAIL = 192 * 1024
REMARK = 16 * 1024
"""The most that is kept of what a bot prints at one moment."""
REMARKS = 8 * 1024 * 1024
"""The most that is kept of a bot's latest remarks. Each counts as its length plus `OVERHEAD`."""
OVERHEAD = 32
_GAP = b"\n[... output left out ...]\n"


def capped(data: bytes) -> bytes:
    return data if len(data) <= HEAD + TAIL else data[:HEAD] + _GAP + data[len(_GAP) - TAIL :]


class Printed:
    """What one bot has printed lately."""

    def __init__(self) -> None:
        self._data, self._remarks, self._room = bytearray(), dict[LogTag, bytes](), REMARKS

    def add(self, data: bytes, moment: LogTag | None = None) -> None:
        self._data += data
        if len(self._data) > 2 * (HEAD + TAIL):
            self._data[:] = capped(bytes(self._data))
        if moment:
            self._remark(moment, data)

    def _remark(self, moment: LogTag, data: bytes) -> None:
        before = self._remarks.get(moment, b"")
        if self._room > 0 and len(before) < REMARK:
            said = before + data
            self._remarks[moment] = said if len(said) < REMARK else said[:REMARK] + _GAP
            self._room -= min(len(data), REMARK) + OVERHEAD

    def extend(self, output: Output) -> None:
        self.add(output.data)
        for remark in output.remarks:
            self._remark(*remark)

    def as_output(self, bot: str) -> Output:
        return Output(bot, capped(bytes(self._data)), list(self._remarks.items()))


def last_lines(data: bytes, count: int = 8) -> str:
    """Return the end of some output, safe to print."""
    lines = harmless(data[-200 * count :].decode(errors="replace")).rstrip().split("\n")
    return "\n".join(line[:240] for line in lines[-count:])
