"""Questions about disks and folders, and removing a folder whatever a build has left in it."""

import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import trio

_NETWORK_FILESYSTEMS = re.compile(
    r"nfs4?|cifs|smb3|afs|ceph|lustre|gpfs|beegfs|9p|fuse\.(ssh|gluster)fs|smbfs|afpfs|webdav"
)


def is_on_network(path: Path) -> bool:
    """Say whether the path is on a drive that another machine serves."""
    import psutil

    real, kind, deepest = path.resolve(), "", 0
    if sys.platform == "win32":  # A drive's letter resolves to the share that it is mapped to.
        return real.drive.startswith("\\\\")
    for mount in psutil.disk_partitions(all=True):
        point = Path(mount.mountpoint)
        if real.is_relative_to(point) and len(point.parts) >= deepest:
            kind, deepest = mount.fstype, len(point.parts)
    return bool(_NETWORK_FILESYSTEMS.fullmatch(kind))


async def remove_tree(root: Path) -> None:
    """Remove a folder. A build can leave ones that are locked, or too deep for `shutil.rmtree`."""
    with trio.CancelScope(shield=True):
        if sys.platform == "win32":
            await trio.to_thread.run_sync(shutil.rmtree, root, True)
            return
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            await trio.run_process([*command, root.absolute()], check=False, capture_stderr=True)


def _size_on_disk(status: os.stat_result) -> int:
    return status.st_size if sys.platform == "win32" else status.st_blocks * 512


def disk_used(root: Path) -> float:
    total, folders = 0, [str(root)]
    while folders:
        try:
            for entry in list(os.scandir(folders.pop())):
                with suppress(FileNotFoundError):
                    total += max(_size_on_disk(entry.stat(follow_symlinks=False)), 4096)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return float("inf")  # A folder that cannot be measured could hide anything.
    return total


def size_of(path: Path) -> int:
    """Return the bytes in a file or a folder, which may be changing meanwhile."""
    total = path.stat().st_size if path.is_file() else 0
    for folder, _, names in os.walk(path):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(folder, name)).st_size
    return total
