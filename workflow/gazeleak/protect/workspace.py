"""The private folder beside the output: the secret key, and finished work for resuming."""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gazeleak.audit.scores import read_scores, write_scores
from gazeleak.io.atomic import write_text
from gazeleak.io.checksums import digest
from gazeleak.io.errors import InputError, bad_input, decoding, writing
from gazeleak.io.keys import KEY_BYTES, draw_key_if_missing
from gazeleak.protect.attacking import Attacked


def private_folder(out: Path) -> Path:
    """The folder of secrets lies outside `out`, so that sharing `out` cannot share the key."""
    whole = out.resolve()
    folder = whole.parent / f"{whole.name}.private"
    with writing(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_text(folder / ".gitignore", "*\n")
    return folder


def secret_key(path: Path, out: Path) -> bytes:
    """The key in that file, which is drawn first if there is no such file."""
    if path.resolve().is_relative_to(out.resolve()):
        raise bad_input(path, "the key would lie among the files to share", "Keep it outside --out")
    with writing(path):
        draw_key_if_missing(path)
    cause = f"it does not hold a key of {2 * KEY_BYTES} hexadecimal digits"
    cure = "Name the key of an earlier run, or a file that does not exist yet"
    with decoding(path, cause, cure):
        key = bytes.fromhex(path.read_text(encoding="ascii"))
    if len(key) != KEY_BYTES:
        raise bad_input(path, cause, cure)
    return key


class Finished:
    """Results by name. Those of other data, settings, code or keys are deleted."""

    def __init__(self, private: Path, fingerprint: str) -> None:
        self.folder = private / f"work-{fingerprint}"
        for stale in set(private.glob("work-*")) - {self.folder}:
            shutil.rmtree(stale)

    def load(self, *name: Any) -> tuple[dict[str, Any], Attacked] | None:
        folder = self.folder / digest(name)
        with suppress(OSError, ValueError, InputError):
            listed = json.loads((folder / "done.json").read_bytes())
            return listed["about"], {
                reads: {each: read_scores(folder / f"{reads}.{each}.parquet") for each in protocols}
                for reads, protocols in listed["attacked"].items()
            }
        return None

    def save(self, about: Mapping[str, Any], attacked: Attacked, *name: Any) -> None:
        folder = self.folder / digest(name)
        with writing(folder):
            for reads, own in attacked.items():
                for protocol, scores in own.items():
                    write_scores(folder / f"{reads}.{protocol}.parquet", scores, {})
            listed = {
                "about": about,
                "attacked": {reads: list(own) for reads, own in attacked.items()},
            }
            write_text(folder / "done.json", json.dumps(listed))
