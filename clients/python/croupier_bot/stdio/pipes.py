"""A program's stdin and stdout, used without blocking. Each system has its own way."""

import os
import sys

_CHUNK = 128 * 1024

if sys.platform == "win32":
    import queue
    import threading
    from contextlib import suppress

    class Pipes:
        """Windows cannot wait on a pipe for a time, so a thread waits on each."""

        def __init__(self) -> None:
            (self.stdin, self._input), (self._output, self.stdout) = os.pipe(), os.pipe()
            self._to_send: queue.Queue[bytes] = queue.Queue()
            self._received: queue.Queue[bytes] = queue.Queue(2)
            self._sent = self._read_by_child = 0
            self._has_ended = False
            for work in (self._send, self._receive):
                threading.Thread(target=work, daemon=True).start()

        def _send(self) -> None:
            with suppress(OSError), open(self._input, "wb") as pipe:
                for data in iter(self._to_send.get, b""):
                    pipe.write(data)
                    pipe.flush()
                    os.fsync(self._input)  # On a pipe, this waits until all has been read.
                    self._read_by_child += 1

        def _receive(self) -> None:
            while data := os.read(self._output, _CHUNK):
                self._received.put(data)
            self._received.put(b"")

        def write(self, data: bytes, timeout: float) -> int:
            self._sent += 1
            self._to_send.put(data)
            return len(data)

        def read(self, timeout: float) -> bytes | None:
            try:
                data = b"" if self._has_ended else self._received.get(timeout=timeout)
            except queue.Empty:
                return None
            self._has_ended = not data
            return data

        def is_all_read(self) -> bool:
            return self._read_by_child == self._sent

        def close_input(self) -> None:
            self._to_send.put(b"")

else:
    import fcntl
    import select
    import termios

    class Pipes:
        def __init__(self) -> None:
            (self.stdin, self._input), (self._output, self.stdout) = os.pipe(), os.pipe()
            os.set_blocking(self._input, False)

        def write(self, data: bytes, timeout: float) -> int:
            """Return how many bytes were written."""
            try:
                return os.write(self._input, data)
            except BlockingIOError:
                select.select([], [self._input], [], timeout)
                return 0

        def read(self, timeout: float) -> bytes | None:
            """Return None if nothing came in time, and no bytes if the pipe has closed."""
            is_ready = select.select([self._output], [], [], timeout)[0]
            return os.read(self._output, _CHUNK) if is_ready else None

        def is_all_read(self) -> bool:
            """Say whether the program has read all that was written."""
            return not any(fcntl.ioctl(self.stdin, termios.FIONREAD, bytes(4)))

        def close_input(self) -> None:
            os.close(self._input)
