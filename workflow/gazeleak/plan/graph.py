"""The rules' jobs, and their fingerprints.

A job's fingerprint covers its settings, its code and the fingerprints of the jobs that it reads.
A finished job leaves a stamp, which holds that fingerprint and its outputs' checksums. A job whose
stamp differs is stale. That rests on the results folder alone, and on no clock.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from gazeleak.io.checksums import checksums, digest, fingerprint
from gazeleak.io.jobs import Job, read_stamp, stamp_path
from gazeleak.plan.code_hash import code_hash
from gazeleak.plan.task import Task

Files = dict[str, list[str]]  # by the rule's name for them


@dataclass(frozen=True, eq=False)
class Node:
    """One job: a rule, with values for its wildcards."""

    graph: "Graph"
    rule: Any
    wildcards: Mapping[str, str]
    task: Task

    @cached_property
    def log(self) -> str:
        return str(self.rule.log[0].apply_wildcards(self.wildcards))

    @property
    def folder(self) -> str:
        """The folder of the job's study or variant, which holds its log and its stamp."""
        return self.log.rpartition(f"/logs/{self.rule.own_name}")[0]

    @property
    def name(self) -> str:
        return self.log.removeprefix(f"{self.folder}/logs/").removesuffix(".log").replace("/", ".")

    @property
    def stamp(self) -> str:
        return stamp_path(self.folder, self.name).as_posix()

    @cached_property
    def inputs(self) -> Files:
        found: Files = {}
        for name, item in self.rule.input._allitems():
            if self.task.reads is None or name is None or name in self.task.reads:
                given = self.rule.files_of(item, self.wildcards)
                found |= given if isinstance(given, dict) else {name: given}
        return {name: paths for name, paths in found.items() if paths}

    @cached_property
    def outputs(self) -> Files:
        found: Files = {}
        for name, item in self.rule.output._allitems():
            found[name] = paths = self.rule.files_of(item, self.wildcards)
            if self.task.writes is not None:
                chosen = (f"{self.folder}/{path}" for path in self.task.writes)
                found[name] = [path for path in chosen if path in paths]
        return {name: paths for name, paths in found.items() if paths}

    @cached_property
    def made(self) -> list[str]:
        return [path for paths in self.outputs.values() for path in paths]

    @cached_property
    def producers(self) -> dict[str, "Node | None"]:
        """By input. A file from a rule of the user's own has none, and counts by its contents."""
        paths = (path for paths in self.inputs.values() for path in paths)
        return {path: self.graph.producer(path) for path in paths}

    @cached_property
    def before(self) -> list["Node"]:
        return list(dict.fromkeys(filter(None, self.producers.values())))

    @property
    def code(self) -> list[str]:
        """The addresses from which all of the job's code can be reached."""
        return [f"gazeleak.{self.task.address}", *self.task.imports]

    @property
    def recurs(self) -> bool:
        """Whether it may run again while the jobs after it stay as they are."""
        return self.task.is_check or self.task.prunable

    @cached_property
    def fingerprint(self) -> str:
        task = self.task
        past = {
            name: [
                [node.fingerprint, path.removeprefix(node.folder)]
                for path in paths
                if (node := self.producers[path])
            ]
            for name, paths in self.inputs.items()
            if name not in task.awaits
        }
        code = [code_hash(*self.code), fingerprint(task.files)]
        made = [path.removeprefix(self.folder) for path in self.made]
        return digest([to_jsonable_python(task.settings), code, past, made])

    @property
    def vouches_for(self) -> list[str]:
        return [*self.made, *(path for path, node in self.producers.items() if not node)]

    def is_current(self) -> bool:
        """Whether it last ran as it would now, and none of the files that remain has changed."""
        stamp = read_stamp(Path(self.stamp))
        if stamp.get("fingerprint") != self.fingerprint:
            return False
        paths = [path for path in self.vouches_for if Path(path).exists()]
        recorded = [stamp["files"].get(path.removeprefix(self.folder)) for path in paths]
        return checksums(map(Path, paths), "results") == recorded

    @cached_property
    def is_stale(self) -> bool:
        """Whether the job was out of date as the run began."""
        return not self.is_current()

    @cached_property
    def is_settled(self) -> bool:
        return not self.is_stale and all(Path(path).exists() for path in self.made)

    def job(self, threads: int = 1) -> Job:
        task, shard = self.task, self.wildcards.get("shard")
        return Job(
            address=f"gazeleak.{task.address}",
            settings=to_jsonable_python({**task.context, **task.settings}),
            inputs=self.inputs,
            outputs=self.outputs,
            name=self.name,
            folder=self.folder,
            fingerprint=self.fingerprint,
            threads=threads,
            shard=[int(shard), task.settings["shards"]] if shard else [],
            after={node.stamp: node.fingerprint for node in self.before},
            vouches_for=self.vouches_for,
        )


@dataclass(eq=False)
class Graph:
    """`call` gives a rule's function the arguments that a job's wildcards stand for."""

    call: Callable[[Callable[..., Any], Mapping[str, str]], Any]
    rules: list[Any] = field(default_factory=list)
    _nodes: dict[Any, Node | None] = field(default_factory=dict)
    _producers: dict[str, Node | None] = field(default_factory=dict)

    def node(self, rule: Any, wildcards: Mapping[str, str]) -> Node | None:
        """None if the config has no such job."""
        key = rule.name, frozenset(wildcards.items())
        if key not in self._nodes:
            task = self.call(rule.params.job, wildcards)
            self._nodes[key] = task and Node(self, rule, dict(wildcards), task)
        return self._nodes[key]

    def producer(self, path: str) -> Node | None:
        if path not in self._producers:
            nodes = (
                self.node(rule, match.groupdict())
                for rule in self.rules
                for pattern in rule.output
                if (match := pattern.match(path))
            )
            self._producers[path] = next((n for n in nodes if n and path in n.made), None)
        return self._producers[path]

    def needed_for(self, paths: Iterable[str]) -> list[Node]:
        """The jobs that make these files, and all before them, each after those that it reads."""
        seen: set[Node] = set()

        def visit(node: Node) -> Iterator[Node]:
            if node not in seen:
                seen.add(node)
                for earlier in node.before:
                    yield from visit(earlier)
                yield node

        return [found for node in filter(None, map(self.producer, paths)) for found in visit(node)]
