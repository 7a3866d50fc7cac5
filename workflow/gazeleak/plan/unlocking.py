"""Snakemake's lock outlives a run that is killed. This tells such a lock from a live one."""

import fcntl
import os
import socket
from contextlib import suppress
from pathlib import Path

from gazeleak.io.checksums import CACHES

RUNNING = CACHES / "running"
LOCKS = Path(".snakemake", "locks")


def clear_dead_locks() -> None:
    """Every run shares a lock on one file for as long as it lives.

    A run that can have that file to itself is the only one. Such locks may not reach from one
    machine to another, so it trusts that only if the run before it was on this machine.
    """
    host = socket.gethostname().encode()
    with suppress(OSError):
        CACHES.mkdir(parents=True, exist_ok=True)
        held = os.open(RUNNING, os.O_RDWR | os.O_CREAT, 0o666)  # closed when this process ends
        with suppress(BlockingIOError):
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            ours = [lock for lock in LOCKS.glob("*.output.lock") if _is_ours(lock)]
            if os.read(held, 1024) == host or not ours:
                for lock in ours:
                    lock.with_name(lock.name.replace("output", "input")).unlink(missing_ok=True)
                    lock.unlink()
                os.pwrite(held, host, 0)
                os.ftruncate(held, len(host))
        fcntl.flock(held, fcntl.LOCK_SH)


def _is_ours(lock: Path) -> bool:
    """Another workflow in this folder writes no stamps."""
    return b"/.stamps/" in lock.read_bytes()
