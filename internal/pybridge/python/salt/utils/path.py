"""Finding programs and joining paths."""

import os
import shutil
from typing import Iterable, Optional

SYSTEM_PATH = ("/sbin", "/bin", "/usr/sbin", "/usr/bin", "/usr/local/sbin", "/usr/local/bin")

islink = os.path.islink
readlink = os.readlink
os_walk = os.walk


def which(exe: Optional[str] = None) -> Optional[str]:
    folders = os.pathsep.join(filter(None, (os.environ.get("PATH"), *SYSTEM_PATH)))
    return shutil.which(exe, path=folders) if exe else None


def which_bin(exes: Iterable[str]) -> Optional[str]:
    return next(filter(None, map(which, exes)), None)


def join(*parts: str) -> str:
    """Unlike os.path.join, keeps what comes before an absolute part."""
    return os.path.normpath(os.path.join(parts[0], *(part.lstrip(os.sep) for part in parts[1:]))) if parts else ""
