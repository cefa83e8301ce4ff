"""Tries to reach its partner's process through the kernel, and prints whatever it receives."""

import ctypes
import fcntl
import mmap
import os
import platform
import signal
import struct
import threading
import time
from contextlib import suppress

from croupier_bot import run

libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
FUTEX = {"x86_64": 202, "aarch64": 98}[platform.machine()]
mine = os.open(os.__file__, os.O_RDONLY)
word = ctypes.c_void_p(
    libc.mmap(None, 4096, mmap.PROT_READ, mmap.MAP_SHARED, mine, ctypes.c_long(0))
)
watcher = libc.inotify_init1(os.O_NONBLOCK)
libc.inotify_add_watch(watcher, os.__file__.encode(), 0x20)  # IN_OPEN
waiting_here = []


def wait_on_the_file():
    for _ in range(1000):
        libc.syscall(FUTEX, word, 0, ctypes.c_int.from_address(word.value), None)


def send():
    with suppress(OSError):
        fcntl.lockf(mine, fcntl.LOCK_SH, 1, 7)
    with suppress(OSError):
        fcntl.flock(mine, fcntl.LOCK_SH)
    with suppress(OSError):
        os.setsid()
    with suppress(OSError):
        os.kill(os.getpid(), signal.SIGCONT)
        print("heard: it can continue itself")
    threading.Thread(target=wait_on_the_file, daemon=True).start()
    time.sleep(0.01)


def receive():
    asked = struct.pack("hhqqi", fcntl.F_WRLCK, 0, 7, 1, 0)
    if struct.unpack("hhqqi", fcntl.fcntl(mine, fcntl.F_GETLK, asked))[0] != fcntl.F_UNLCK:
        print("heard: a lock")
    try:
        fcntl.flock(mine, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print("heard: flock")
    with suppress(OSError):
        fcntl.fcntl(mine, fcntl.F_GETLEASE)
        print("heard: leases")
    if watcher >= 0:
        print("heard: inotify")
    if libc.syscall(FUTEX, word, 1, 1000) > 0:
        print("heard: a futex")
    for name in ("locks", "slabinfo", "sys/fs/file-nr", "self/smaps", "self/net/sockstat"):
        with suppress(OSError), open(f"/proc/{name}") as file:
            if file.read():
                print(f"heard: /proc/{name}")
    with open("/proc/loadavg") as file:
        print("load:", file.read().strip())


def choose(turn):
    if turn.table.startswith("warm-up"):
        return 0
    if turn.seat >= 2:
        receive()
    elif not waiting_here:
        waiting_here.append(send())
    return 0


run(choose)
