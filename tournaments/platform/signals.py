"""The signals that ask a command to stop."""

import signal
import sys
from collections.abc import Callable


def on_request_to_stop(handler: Callable[[int], None]) -> None:
    """Call `handler` with the signal's number on Ctrl-C, Ctrl-Break, `kill` or a hang-up."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform == "win32":
        numbers.append(signal.SIGBREAK)
    elif signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # It is ignored under nohup.
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, lambda received, _frame: handler(received))
