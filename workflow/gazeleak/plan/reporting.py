"""`snakemake --report`: what goes into it, and what is taken out again."""

import atexit
import json
import sys
import zipfile
from pathlib import Path
from urllib.parse import quote

from gazeleak.io.atomic import atomic_path


def hide_folder_at_exit(folder: str, name: str) -> None:
    """Snakemake's report names every output by its path, which may be a local one."""
    words = [word for argument in sys.argv for word in argument.split("=", 1)]
    if "--report" in words:
        following = words[words.index("--report") + 1 :][:1]
        given = [word for word in following if word.endswith((".html", ".zip"))]
        atexit.register(hide_folder, Path(*given or ["report.html"]), folder, f"results/{name}")


def hide_folder(report: Path, folder: str, neutral: str) -> None:
    def hidden(page: bytes) -> bytes:
        for spell in (str, quote, _in_json, lambda path: _in_json(_in_json(path))):
            page = page.replace(spell(folder).encode(), spell(neutral).encode())
        return page

    if folder == neutral or not report.is_file():
        return
    with atomic_path(report) as partial:
        if report.suffix == ".html":
            partial.write_bytes(hidden(report.read_bytes()))
            return
        with zipfile.ZipFile(report) as old, zipfile.ZipFile(partial, "w") as new:
            for member in old.infolist():
                data = old.read(member)
                new.writestr(member, hidden(data) if member.filename.endswith(".html") else data)


def _in_json(text: str) -> str:
    return json.dumps(text)[1:-1]
