"""Run a project's jobs, breaking each one at every file that it writes: python mishaps.py FOLDER.

Each attempt is a fork, so it pays for no imports. The first finds the disk full. Each later one is
killed just before one more file would have appeared than in the attempt before it.
"""

import json
import os
import resource
import signal
import sys
from importlib import import_module
from itertools import count
from pathlib import Path

import sklearn.ensemble  # noqa: F401 (the forest imports it when it is fitted)
import timm  # noqa: F401 (and the MAE this, when it is built)
import torch._dynamo  # noqa: F401 (and every optimiser this)

from gazeleak.io.errors import is_disk_full
from workflow_runs import Project

MOST_KILLS = 3
DISK_FULL = 28


def attempt(node, prepare):
    if (child := os.fork()) == 0:
        status = 1
        try:
            prepare()
            node.job().finish()
            status = 0
        except Exception as error:
            if isinstance(error, OSError) and is_disk_full(error):
                status = DISK_FULL
            else:
                print(node.name, repr(error))
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def fill_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))


def kill_at(number):
    def fsync(_, written=count(1)):  # noqa: B008
        if next(written) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    return lambda: setattr(os, "fsync", fsync)


def main(folder, targets):
    os.chdir(folder)
    project = Project(folder, json.loads(Path("project.json").read_text()))
    broken = {}
    for node in project.jobs(*targets).values():
        for address in (node.job().address, *node.task.imports):
            import_module(address.partition(":")[0])
        if node.task.address in broken:
            assert attempt(node, lambda: None) == 0
            continue
        assert attempt(node, fill_disk) == DISK_FULL, node.name
        assert not any(Path(p).exists() for p in node.made)
        for kills in range(MOST_KILLS + 1):
            assert not node.is_current(), node.name
            status = attempt(node, kill_at(kills + 1 if kills < MOST_KILLS else 0))
            assert status in (0, -signal.SIGKILL), node.name
            if status == 0:
                break
        broken[node.task.address] = kills
    print(json.dumps(broken))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
