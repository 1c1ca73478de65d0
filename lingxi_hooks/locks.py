"""File locks. The hook's usual path cannot afford filelock's import, and takes `posix.Flock`."""

from collections.abc import Iterator
from contextlib import contextmanager

from lingxi_hooks.errors import BusyError


@contextmanager
def locked(path: str, wait: float = 60) -> Iterator[None]:
    """Hold the lock, which its holder may take again. Raises BusyError after `wait` seconds."""
    import filelock

    lock = filelock.FileLock(path, mode=0o600, is_singleton=True)
    try:
        lock.acquire(timeout=wait, poll_interval=0.01)
    except filelock.Timeout:
        raise BusyError(path) from None
    try:
        yield
    finally:
        lock.release()
