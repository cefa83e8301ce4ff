"""The system-call filter, which libseccomp compiles and bubblewrap loads."""

import ctypes
import errno
import os
import socket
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
_IDLE_UNDER_ROOT = "chmod fchmod fchmodat fchmodat2 chown fchown fchownat lchown"
_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, 16)  # The last is netlink.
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


def _first_argument_is(value: int) -> _Comparison:
    return _Comparison(0, _MASKED_EQUAL, 0xFFFFFFFF, value)


def _rules(building: bool) -> Iterator[_Rule]:
    yield from (_Rule(call, errno.ENOSYS) for call in _ABSENT.split())
    if not building:  # A build needs its files' times and modes, and has ended before play.
        idle = f"{_IDLE} {_IDLE_UNDER_ROOT if os.geteuid() == 0 else ''}"
        yield from (_Rule(call, 0) for call in idle.split())
    yield _Rule("prctl", 0, _first_argument_is(_SET_DUMPABLE))
    # Some families, such as vsock, lead out of a network namespace.
    yield _Rule("socket", errno.EAFNOSUPPORT, _Comparison(0, _GREATER, max(_FAMILIES), 0))
    for family in set(range(max(_FAMILIES))) - set(_FAMILIES):
        yield _Rule("socket", errno.EAFNOSUPPORT, _first_argument_is(family))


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
    """A file descriptor that gives the filter once. `OSError` if there is no libseccomp."""
    program = _compiled(building)
    reader, writer = os.pipe()
    try:
        with os.fdopen(writer, "wb") as pipe:
            pipe.write(program)  # It is far smaller than a pipe's least size, one page.
        yield reader
    finally:
        os.close(reader)
