"""A job as it runs: its files, its typed settings, and the stamp that it leaves when it is done.

A job's code is a function whose first argument is the job. Each further one names a setting, and is
validated against its annotation. An argument of a subclass of `Settings` takes several at once.
"""

import fcntl
import gc
import inspect
import json
import logging
import multiprocessing
import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel, validate_call

from gazeleak.io.atomic import write_text
from gazeleak.io.checksums import sha256
from gazeleak.io.errors import BAD_INPUT_EXIT, ERROR_MARK, InputError, bad_input, is_disk_full
from gazeleak.io.shards import shard_rows

log = logging.getLogger("gazeleak")


class Settings(BaseModel):
    """A group of a job's settings."""


@dataclass(frozen=True)
class Job:
    address: str  # of its function, as module:function
    settings: Mapping[str, Any]
    inputs: Mapping[str, Sequence[str]]
    outputs: Mapping[str, Sequence[str]]
    name: str = ""
    folder: str = ""  # of its study or variant
    fingerprint: str = ""
    threads: int = 1
    shard: Sequence[int] = ()  # which one, and of how many
    after: Mapping[str, str] = field(default_factory=dict)  # earlier jobs' stamps and fingerprints
    vouches_for: Sequence[str] = ()  # the files whose checksums its stamp records

    def input(self, name: str) -> Path:
        (path,) = self.all_inputs(name)
        return path

    def all_inputs(self, *names: str) -> list[Path]:
        return [Path(path) for name in names for path in self.inputs.get(name, ())]

    def output(self, name: str) -> Path:
        (path,) = self.all_outputs(name)
        return path

    def all_outputs(self, name: str) -> list[Path]:
        return [Path(path) for path in self.outputs[name]]

    def shard_of(self, count: int) -> slice:
        """This job's rows out of `count`."""
        return shard_rows(count, *self.shard)

    def shard_output(self, name: str) -> Path:
        """An output, with the shards removed that a run with more of them left beside it."""
        path = self.output(name)
        for other in path.parent.glob(f"[0-9][0-9][0-9]{path.suffix}"):
            if int(other.stem) >= self.shard[1]:
                other.unlink(missing_ok=True)
        return path

    def call(self) -> None:
        main, arguments = resolve_name(self.address), {}
        for name, parameter in inspect.signature(main).parameters.items():
            if Settings in getattr(parameter.annotation, "__mro__", ()):
                arguments[name] = self.settings
            elif name in self.settings:
                arguments[name] = self.settings[name]
        validate_call(main)(self, **arguments)

    def finish(self) -> None:
        """Run the job. The stamp comes last, so it vouches for every output."""
        stamp = stamp_path(self.folder, self.name)
        # A job can outlive the run that started it, and must not meet its successor.
        with alone(stamp.with_name(f".{self.name}.lock")):
            self._check_inputs()
            self.call()
            self.write_stamp()

    def write_stamp(self) -> None:
        files = {
            path.removeprefix(self.folder): sha256(Path(path))
            for path in self.vouches_for
            if Path(path).exists()
        }
        stamp = {"fingerprint": self.fingerprint, "files": files}
        write_text(stamp_path(self.folder, self.name), json.dumps(stamp))

    def _check_inputs(self) -> None:
        """A job that shares its folder with another run may meet that run's files."""
        gone = [path for path in self.all_inputs(*self.inputs) if not path.exists()]
        for stamp, fingerprint in self.after.items():
            if read_stamp(Path(stamp)).get("fingerprint") != fingerprint:
                gone.append(Path(stamp))
        if gone:
            cause = f"{self.name} needs it, but it is pruned or from other settings"
            raise bad_input(gone[0], cause, "Run the same command again")


def call_reader(address: str, path: Path | None, options: Any) -> Any:
    """Call a reader with those of a source's path and options that it has, validated."""
    return validate_call(resolve_name(address))(*filter(None, [path, options]))


def stamp_path(folder: str, name: str) -> Path:
    return Path(folder, ".stamps", f"{name}.json")


def read_stamp(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def run(file: Path) -> None:
    """Run the job that a file describes, and report bad input without a traceback."""
    job = Job(**json.loads(file.read_bytes()))
    logging.basicConfig(format=f"[{job.name}] %(message)s")
    log.setLevel(logging.INFO)
    started = time.monotonic()
    try:
        job.finish()
    except InputError as error:
        for line in str(error).splitlines():
            print(f"{ERROR_MARK}{line}", file=sys.stderr)
        sys.exit(BAD_INPUT_EXIT)
    except OSError as error:
        if not is_disk_full(error):
            raise
        cure = "Free some space, as the target prune does, and run the same command again"
        sys.exit(f"{ERROR_MARK}{job.folder}: the disk is full. {cure}.")
    log.info("done in %.1f s", time.monotonic() - started)


def run_forked(
    file: str, gate: Connection, output: Connection, environment: Mapping[str, str]
) -> None:
    """Set a forked process up as launch.py would, and run the job once `gate` is closed."""
    gc.freeze()  # or the collector would copy every page that the imports filled
    for stream in (sys.stdout, sys.stderr):
        os.dup2(output.fileno(), stream.fileno())
    output.close()
    os.environ.clear()
    os.environ.update(environment)
    sys.path = [path for path in sys.path if Path(path).resolve() != Path.cwd()]
    multiprocessing.set_start_method(None, force=True)
    with gate:
        gate.poll(None)
    run(Path(file))


@contextmanager
def alone(path: Path) -> Iterator[None]:
    """Wait for any other holder. A file system without locks, as some clusters have, has none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
