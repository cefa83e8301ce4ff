"""Listens on a port, hands that socket over, and then becomes a command. It is run in a sandbox.

    python -I -S port_opener.py PORT COMMAND [ARGUMENT ...]

Its stdin is a Unix socket, at whose other end the referee waits.
"""

import os
import signal
import socket
import sys

if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as server:
        socket.send_fds(socket.socket(fileno=os.dup(0)), [b"!"], [server.fileno()])
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(sys.argv[2], sys.argv[2:])
