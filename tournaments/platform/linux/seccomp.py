"""The system-call filter, which libseccomp compiles and bubblewrap loads."""

import ctypes
import errno
import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

LIBRARY = "libseccomp.so.2"

# These fail as they would on a kernel without them, which runtimes are written to cope with.
_ABSENT = """
    add_key keyctl request_key
    bpf perf_event_open userfaultfd io_uring_setup io_uring_enter io_uring_register
    ptrace process_vm_readv process_vm_writev pidfd_getfd kcmp
    mount umount2 pivot_root chroot setns unshare
    fsopen fsconfig fsmount fspick move_mount open_tree mount_setattr
    name_to_handle_at open_by_handle_at fanotify_init lookup_dcookie quotactl quotactl_fd
    init_module finit_module delete_module kexec_load kexec_file_load reboot swapon swapoff
    acct syslog vhangup iopl ioperm modify_ldt move_pages migrate_pages
    shmget msgget semget mq_open memfd_secret
    mincore cachestat
"""
# A bot could leave a message for a later process in the page cache, or in the time stamps of
# /dev/null, which it shares with the host. So these report success, and do nothing.
_IDLE = "fadvise64 readahead utime utimes futimesat utimensat"
# When the host is root, a bot owns /dev/null and the files of /proc, and could change their modes.
_IDLE_UNDER_ROOT = """
    chmod fchmod fchmodat fchmodat2 chown fchown fchownat lchown
    setxattr lsetxattr fsetxattr setxattrat
"""
# Sandboxes share their read-only files, and one could see another's locks on them, watch it read
# them, or ask which of their pages it has loaded. Taking a lock reports success, and does nothing.
_SPYING = "inotify_init inotify_init1 preadv2 process_madvise"
_LOCKS = (6, 7, 13, 14, 37, 38)  # F_SETLK and F_SETLKW, each also in its 64 and OFD forms.
_LEASES_AND_NOTICES = (1024, 1025, 1026)
_LAST_HARMLESS_FCNTL = 1034  # The next ones keep a hint on the file itself.
_EVICTIONS = (20, 21)  # MADV_COLD and MADV_PAGEOUT.
# A bot is frozen by stopping its process group. It cannot leave that, or have itself continued.
_REGROUPING = "setsid setpgid"
_SIGNAL_ARGUMENT = {
    **dict.fromkeys(("kill", "tkill", "rt_sigqueueinfo", "pidfd_send_signal"), 1),
    **dict.fromkeys(("tgkill", "rt_tgsigqueueinfo"), 2),
}
_SET_IO_SIGNAL = 10
_FAMILIES = (1, 2, 10, 16)
"""Linux's numbers for Unix, IPv4, IPv6 and netlink sockets."""
_SET_DUMPABLE = 4  # Clearing it would hide a process's open files from the watch.

_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_GREATER, _MASKED_EQUAL = 6, 7


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


class _Rule(NamedTuple):
    call: str
    error: int
    when: _Comparison | None = None


def _argument_is(position: int, value: int) -> _Comparison:
    return _Comparison(position, _MASKED_EQUAL, 0xFFFFFFFF, value)


def _rules_for_play() -> Iterator[_Rule]:
    idle = f"{_IDLE} flock {_REGROUPING} {_IDLE_UNDER_ROOT if os.geteuid() == 0 else ''}"
    yield from (_Rule(call, 0) for call in idle.split())
    yield from (_Rule(call, errno.ENOSYS) for call in (*_SPYING.split(), "timer_create"))
    yield from (_Rule("fcntl", 0, _argument_is(1, command)) for command in _LOCKS)
    for command in (*_LEASES_AND_NOTICES, _SET_IO_SIGNAL):
        yield _Rule("fcntl", errno.EINVAL, _argument_is(1, command))
    yield _Rule("fcntl", errno.EINVAL, _Comparison(1, _GREATER, _LAST_HARMLESS_FCNTL, 0))
    yield from (_Rule("madvise", 0, _argument_is(2, advice)) for advice in _EVICTIONS)
    for call, position in _SIGNAL_ARGUMENT.items():
        yield _Rule(call, errno.EPERM, _argument_is(position, signal.SIGCONT))


def _rules(building: bool) -> Iterator[_Rule]:
    yield from (_Rule(call, errno.ENOSYS) for call in _ABSENT.split())
    if building:
        # It needs its locks and its files' times and modes, and knows no cards. But it must not
        # leave a named pipe behind, which the bot's processes could talk through.
        yield from (_Rule(call, errno.EPERM) for call in ("mknod", "mknodat"))
    else:
        yield from _rules_for_play()
    yield _Rule("prctl", 0, _argument_is(0, _SET_DUMPABLE))
    # Some families, such as vsock, lead out of a network namespace.
    yield _Rule("socket", errno.EAFNOSUPPORT, _Comparison(0, _GREATER, max(_FAMILIES), 0))
    for family in set(range(max(_FAMILIES))) - set(_FAMILIES):
        yield _Rule("socket", errno.EAFNOSUPPORT, _argument_is(0, family))


@cache
def _compiled(building: bool) -> bytes:
    library = ctypes.CDLL(LIBRARY)
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(ctypes.c_uint32(_ALLOW)))

    def check(result: int) -> None:
        if result < 0:
            raise OSError(-result, f"libseccomp: {os.strerror(-result)}")

    try:
        for call, error, when in _rules(building):
            number = library.seccomp_syscall_resolve_name(call.encode())
            if number != -1:  # An older library does not know the newest calls.
                condition = (1, ctypes.byref(when)) if when else (0, None)
                check(library.seccomp_rule_add_array(context, _ERRNO | error, number, *condition))
        with tempfile.TemporaryFile(buffering=0) as file:
            check(library.seccomp_export_bpf(context, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)


@contextmanager
def opened(building: bool = False) -> Iterator[int]:
    """Yield a file descriptor that gives the filter once. `OSError` if there is no libseccomp."""
    program = _compiled(building)
    reader, writer = os.pipe()
    try:
        with os.fdopen(writer, "wb") as pipe:
            pipe.write(program)  # It is smaller than a pipe's least size, one page.
        yield reader
    finally:
        os.close(reader)
