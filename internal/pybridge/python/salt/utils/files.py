"""Opening and removing files."""

import contextlib
import os
import shutil
import tempfile
from typing import IO, Any, Iterator, Optional


def fopen(name: Any, mode: str = "r", *args: Any, **kwargs: Any) -> IO[Any]:
    if "b" not in mode and len(args) < 2:
        kwargs.setdefault("encoding", "utf-8")
    if "b" not in mode and len(args) < 4:
        kwargs.setdefault("newline", "")
    return open(name, mode, *args, **kwargs)


@contextlib.contextmanager
def flopen(name: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Iterator[IO[Any]]:
    """Opens a file under a lock, which is shared for reading. Mode w empties it only once the lock is held."""
    import fcntl

    kwargs["opener"] = lambda path, flags: os.open(path, flags & ~os.O_TRUNC, 0o666)
    with fopen(name, mode, *args, **kwargs) as file:
        fcntl.flock(file, fcntl.LOCK_EX if file.writable() else fcntl.LOCK_SH)
        if "w" in mode:
            file.truncate(0)
        yield file


@contextlib.contextmanager
def set_umask(mask: Optional[int]) -> Iterator[None]:
    before = None if mask is None else os.umask(mask)
    try:
        yield
    finally:
        if before is not None:
            os.umask(before)


def mkstemp(*args: Any, close_fd: bool = True, **kwargs: Any) -> Any:
    descriptor, path = tempfile.mkstemp(*args, **kwargs)
    if not close_fd:
        return descriptor, path
    os.close(descriptor)
    return path


def remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def safe_rm(tgt: str) -> None:
    with contextlib.suppress(OSError):
        os.remove(tgt)


def rm_rf(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        os.remove(path)
