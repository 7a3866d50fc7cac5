"""The panel on planted data, without the papers' probes and the report around it."""

from dataclasses import replace

from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.layout import Request
from gazeleak.audit.panel import Panel
from gazeleak.audit.scores import attack_key
from gazeleak.audit.statistics.panel_rows import rates_at
from gazeleak.audit.target import Target
from gazeleak.audit.verdict import judge
from gazeleak.config.load import load_config
from gazeleak.io.surface_files import Surface
from planted import surface

CONFIG = load_config(
    {
        "attackers": {"mlp": {"hidden": 32, "max_epochs": 10}, "forest": {"trees": 5}},
        "statistics": {"draws": 2000},
    }
)


def target_of(samples, values, tokens=0):
    plain = surface(samples, values)
    return Target(Surface(plain.ids, plain.values, {"kind": "vector", "tokens": tokens}))


def panel_of(samples, target, protocols, window=1, attackers=(), settings=CONFIG.attackers):
    samples = samples if "role" in samples else samples.assign(role="gallery")
    plan = AttackPlan(attackers, [0], settings, checked=True)
    return Panel(target, samples, Request(protocols, [window]), plan)


def results(samples, target, protocol, window=1, **options):
    ((_, scores),) = panel_of(samples, target, [protocol], window, **options).attack(target)
    key = attack_key("s", protocol, {"identity": "person", "synthetic": "yes"})
    return replace(scores, metadata=key | scores.metadata)


def rates(samples, values, protocol="blocks_rotated", window=1, tokens=0, **options):
    target = values if isinstance(values, Target) else target_of(samples, values, tokens)
    found = rates_at([results(samples, target, protocol, window, **options)], "s", window)
    return {rate.name: rate for rate in found}


def verdict(found, budget=0.2):
    return judge(list(found.values()), budget, CONFIG.statistics, "--")
