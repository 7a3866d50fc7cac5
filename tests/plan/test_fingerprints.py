import os
import textwrap
from pathlib import Path

import pytest

from gazeleak.io.checksums import fingerprint
from gazeleak.plan import code_hash
from workflow_runs import planned_jobs

LIBRARY = {
    "job": """
        from gazeleak import tools
        from gazeleak.other import whole as renamed

        def main():
            from gazeleak.late import LATE
            return tools.used(), renamed, LATE
    """,
    "tools": """
        '''A docstring.'''
        from math import floor as rounded

        LIMIT, TABLE, SPARE = 1, {}, 5
        TABLE["key"] = 2
        IDLE = 3

        def used():
            '''Another.'''
            return Helper().method()  # a comment

        class Helper:
            def method(self):
                return rounded(LIMIT)

        def unused():
            return IDLE + 4
    """,
    "other": "from gazeleak.late import deep as whole",
    "late": "LATE = 6\ndeep = 7",
}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_an_edit_changes_a_fingerprint_and_a_touch_does_not():
    manifest, image = files = Path("frames.csv"), Path("a.png")
    manifest.write_text("path,person\na.png,p\n")
    image.write_bytes(b"one")
    first = fingerprint(files)
    os.utime(image, (5, 5))
    assert fingerprint(files) == first
    image.write_bytes(b"two")
    os.utime(image, (5, 5))
    assert fingerprint(files) != first
    image.unlink()
    assert fingerprint(files) != first
    image.write_bytes(b"one")
    assert fingerprint(files) == first


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        *[("A docstring", "Words", False), ("Another", "Words", False), ("a comment", "b", False)],
        *[("IDLE = 3", "IDLE = 0", False), ("+ 4", "+ 0", False), ("LATE = 6", "LATE=(6)", False)],
        *[("= 1,", "= 0,", True), ("] = 2", "] = 0", True), ("floor", "ceil", True)],
        *[("LATE = 6", "LATE = 0", True), ("deep = 7", "deep = 0", True), ("(LIMIT)", "(0)", True)],
    ],
)
def test_a_code_hash_follows_only_the_code_that_is_used(tmp_path, monkeypatch, old, new, counts):
    def forget():
        for function in vars(code_hash).values():
            getattr(function, "cache_clear", dict)()

    monkeypatch.setattr(code_hash, "PACKAGE", tmp_path / "gazeleak")
    Path("gazeleak").mkdir()
    hashes = set()
    for edit in (old, new):
        for name, text in LIBRARY.items():
            Path("gazeleak", f"{name}.py").write_text(textwrap.dedent(text).replace(old, edit))
        hashes.add(code_hash.code_hash("gazeleak.job:main"))
        forget()
    assert len(hashes) == 1 + counts


def test_jobs_hash_the_modules_that_they_use_and_no_more():
    jobs = planned_jobs({})
    attack, panel, training = (
        {module for module, _ in code_hash.code_used(job.job().address, *job.task.imports)}
        for job in map(jobs.get, ["fit_probes.crop", "run_panel.crop", "train_encoder.mae_gaze"])
    )
    assert {"gazeleak.audit.attackers.mlp", "gazeleak.draws"} <= attack & panel
    assert "gazeleak.audit.attackers.adaptive" in panel - attack
    assert not [name for name in attack | panel if "report" in name or "intervals" in name]
    assert not [name for name in training if "audit" in name or "config.surfaces" in name]
