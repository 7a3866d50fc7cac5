"""A hash of the code that a job uses: its function, and each function, class or constant of
gazeleak that it can reach by name. Comments, docstrings and layout do not count.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gazeleak.config.home import PACKAGE
from gazeleak.io.checksums import digest

# These only check or look up values, and a job's settings already hold the values that it reads.
UNHASHED = ("gazeleak.config.schema", "gazeleak.config.readers")
WHOLE, UNNAMED = "*", ""  # all of a module, and its statements that define no name
DEFINITIONS = ast.FunctionDef | ast.ClassDef


@dataclass(frozen=True)
class _Module:
    statements: dict[str, list[ast.stmt]]  # by the name that they define or change
    imports: dict[str, set[str]]  # by local name, the dotted names that it may stand for


@cache
def code_hash(*addresses: str) -> str:
    return digest([[*key, _read(*key)[0]] for key in sorted(code_used(*addresses))])


def code_used(*addresses: str) -> set[tuple[str, str]]:
    """(module, name) for each `module:function` or whole module, and for all that it uses."""
    found: set[tuple[str, str]] = set()
    waiting = [_locate(address.replace(":", ".")) for address in addresses]
    while waiting:
        if (key := waiting.pop()) not in found and not key[0].startswith(UNHASHED):
            found.add(key)
            waiting += _read(*key)[1]
    return found


def modules_used(*addresses: str) -> set[str]:
    """The modules that hold the code in use, and the dotted names that this code imports."""
    found = set()
    for module, name in code_used(*addresses):
        parsed = _parse(module)
        used = {local for each in parsed.statements.get(name, []) for local, _ in _names(each)}
        found |= {module, *(origin for local in used for origin in parsed.imports.get(local, ()))}
    return found


def imports_of(module: str) -> set[str]:
    """The modules of gazeleak that one module imports. All our imports are absolute."""
    names = (name for names in _parse(module).imports.values() for name in names)
    return {_locate(name)[0] for name in names if name.startswith("gazeleak.")}


@cache
def _read(module: str, name: str) -> tuple[str, list[tuple[str, str]]]:
    """A hash of what defines a name, and the names that the definition uses."""
    parsed = _parse(module)
    if name == WHOLE:
        return "", [(module, each) for each in parsed.statements]
    statements = parsed.statements.get(name, [])
    uses, imported = [(module, UNNAMED)], set(parsed.imports.get(name, ()))
    for local, attribute in {used for statement in statements for used in _names(statement)}:
        uses += [(module, local)] if local in parsed.statements else []
        imported |= {origin + attribute for origin in parsed.imports.get(local, ())}
    uses += [_locate(origin) for origin in imported if origin.startswith("gazeleak.")]
    text = "\n".join([*sorted(imported), *map(ast.unparse, statements)])
    return hashlib.sha256(text.encode()).hexdigest(), uses


def _names(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that is used, with the attribute after it, as in ("angles", ".to_angles")."""
    if isinstance(node, ast.Name):
        yield node.id, ""
    elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        yield node.value.id, f".{node.attr}"
    else:
        for child in ast.iter_child_nodes(node):
            yield from _names(child)


@cache
def _parse(module: str) -> _Module:
    tree, parsed = ast.parse(_source(module).read_bytes()), _Module({}, defaultdict(set))
    for node in _statements(tree):
        if isinstance(node, DEFINITIONS) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
        elif isinstance(node, ast.Import | ast.ImportFrom):
            within = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                local = alias.asname or alias.name.partition(".")[0]
                parsed.imports[local].add(within + alias.name)
    for statement in tree.body[ast.get_docstring(tree) is not None :]:
        for name in _defined(statement):
            parsed.statements.setdefault(name, []).append(statement)
    return parsed


def _defined(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Import() | ast.ImportFrom():
            return []
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            parts = target.elts if isinstance(target, ast.Tuple) else [target]
            return [part.id if isinstance(part, ast.Name) else UNNAMED for part in parts]
    return [UNNAMED]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield child
            yield from _statements(child)


def _locate(dotted: str) -> tuple[str, str]:
    """The module that a dotted name lies in, and its name there."""
    parts = dotted.split(".")
    for end in range(len(parts), 1, -1):
        # Exactly, so that the class `Task` is not taken for task.py where case is ignored.
        if _source(".".join(parts[:end])) in _sources(PACKAGE):
            return ".".join(parts[:end]), [*parts, WHOLE][end]
    raise ModuleNotFoundError(dotted)


@cache
def _sources(package: Path) -> set[Path]:
    return set(package.rglob("*.py"))


def _source(module: str) -> Path:
    return PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
