"""Questions about disks and folders, and removing a folder whatever a build has left in it."""

import os
import re
from contextlib import suppress
from pathlib import Path

import trio

_NETWORK_FILESYSTEMS = re.compile(
    r"nfs4?|cifs|smb3|afs|ceph|lustre|gpfs|beegfs|9p|fuse\.(ssh|gluster)fs"
)


def is_on_network(path: Path) -> bool:
    """Say whether the path is on a drive that another machine serves."""
    import psutil

    real, kind, deepest = path.resolve(), "", 0
    for mount in psutil.disk_partitions(all=True):
        point = Path(mount.mountpoint)
        if real.is_relative_to(point) and len(point.parts) >= deepest:
            kind, deepest = mount.fstype, len(point.parts)
    return bool(_NETWORK_FILESYSTEMS.fullmatch(kind))


async def remove_tree(root: Path) -> None:
    """Remove a folder. A build can leave ones that are locked, or too deep for `shutil.rmtree`."""
    with trio.CancelScope(shield=True):
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            await trio.run_process([*command, root.absolute()], check=False, capture_stderr=True)


def disk_used(root: Path) -> float:
    total, folders = 0, [str(root)]
    while folders:
        try:
            for entry in list(os.scandir(folders.pop())):
                with suppress(FileNotFoundError):
                    total += max(entry.stat(follow_symlinks=False).st_blocks * 512, 4096)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return float("inf")  # A folder that cannot be measured could hide anything.
    return total
