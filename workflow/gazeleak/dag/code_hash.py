"""A hash of the code that a job uses, so that an edit reruns its rule and a touch does not."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from gazeleak.config.home import PACKAGE

# The schema only checks values, and a rule's settings already hold the values that it reads.
UNHASHED = "gazeleak.config.schema"


def code_hash(modules: Iterable[str], files: Iterable[Path] = ()) -> str:
    """Covers the modules, all of gazeleak that they import, and the extra files."""
    digests = [_modules_digest(frozenset(modules)), *map(_digest, files)]
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


@cache
def _modules_digest(modules: frozenset[str]) -> bytes:
    return b"".join(_digest(_source(module)) for module in sorted(modules_used(modules)))


@cache
def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest()


def modules_used(modules: Iterable[str]) -> set[str]:
    """The modules, and all of gazeleak that they import, however indirectly."""
    found: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and not module.startswith(UNHASHED):
            found.add(module)
            waiting += imports_of(module)
    return found


@cache
def imports_of(module: str) -> frozenset[str]:
    """The gazeleak modules that one module imports by name. All our imports are absolute."""
    names = []
    for node in _statements(ast.parse(_source(module).read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    return frozenset(name for name in names if name.startswith("gazeleak.") and _exists(name))


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Every parse pays for this walk, and no import hides in an expression."""
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield child
            yield from _statements(child)


@cache
def _source(module: str) -> Path:
    return PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _exists(module: str) -> bool:
    """Exactly, so that the class `Stage` is not taken for stage.py where case is ignored."""
    return module.rpartition(".")[2] in _module_names(_source(module).parent)


@cache
def _module_names(folder: Path) -> frozenset[str]:
    return frozenset(path.stem for path in folder.glob("*.py"))
