"""What differs between systems' sockets."""

import socket

import trio


def keep_alive(stream: trio.SocketStream) -> None:
    """Have the system probe an idle connection, so that a broken one is noticed in a minute."""
    stream.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
    # TCP_KEEPALIVE is macOS's name for TCP_KEEPIDLE.
    options = {"TCP_KEEPIDLE": 20, "TCP_KEEPALIVE": 20, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 4}
    for name, value in options.items():
        if hasattr(socket, name):
            stream.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
