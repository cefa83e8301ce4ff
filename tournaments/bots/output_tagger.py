"""Sorts what a process prints by the marks that its client writes between turns."""

from collections import deque
from collections.abc import Callable
from typing import TypeAlias

from referee.engine.records import LogTag
from referee.protocol.wire import MARK

OnOutput: TypeAlias = Callable[[bytes, LogTag | None], None]

KEPT = 16 * 1024
_MOST_AWAITED = 20_000
"""A client that writes no marks would leave their moments to pile up."""


class OutputTagger:
    """It passes on whole lines, so that those of a bot's processes do not run into each other."""

    def __init__(self, on_output: OnOutput) -> None:
        self._on_output = on_output
        self.awaited: deque[LogTag | None] = deque(maxlen=_MOST_AWAITED)
        self._moment: LogTag | None = None
        self._unfinished = b""
        self.recent = b""

    def take(self, data: bytes) -> int:
        """Returns how much of it was not marks."""
        *ended, last = (self._unfinished + data).split(MARK, len(self.awaited))
        for said in ended:
            if said:
                self._pass_on(said.removesuffix(b"\n") + b"\n")
            self._moment = self.awaited.popleft()
        cut = len(last) - last.endswith(MARK[:1]) if len(last) > KEPT else last.rfind(b"\n") + 1
        self._unfinished = last[cut:]
        if cut:
            self._pass_on(last[:cut])
        return len(data) - len(MARK) * len(ended)

    def finish(self) -> None:
        if said := self._unfinished:
            self._unfinished = b""
            self._pass_on(said + b"\n")

    def _pass_on(self, said: bytes) -> None:
        self.recent = (self.recent + said)[-KEPT:]
        self._on_output(said, self._moment)
