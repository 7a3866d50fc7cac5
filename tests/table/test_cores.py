import pandas as pd
from threadpoolctl import threadpool_info, threadpool_limits

from gazeleak.api import audit
from gazeleak.table import auditing, cores
from gazeleak.training.device import borrowed_cpu
from panels import CONFIG
from planted import clusters, gallery


def audited(monkeypatch, fewest_rows, **options):
    """The audit, and how often it started processes."""
    started, workers = [], cores.workers
    monkeypatch.setattr(cores, "workers", lambda: started.append(1) or workers())
    monkeypatch.setattr(cores, "FEWEST_ROWS", fewest_rows)
    monkeypatch.setattr(auditing, "load_config", lambda _: CONFIG)
    samples = gallery(6, sessions=2, frames=16)
    values = clusters(samples, "person", 4, 0.7)
    result = audit(values, samples["person"], session=samples["session"], window=2, **options)
    return result, len(started)


def test_folds_in_processes_of_their_own_give_the_results_of_one_process(monkeypatch):
    (alone, none), (spread, once) = (audited(monkeypatch, rows) for rows in (10_000, 1))
    assert (none, once) == (0, 1)
    assert spread.verdict == alone.verdict
    for table in ("leakage", "curves", "notes"):
        pd.testing.assert_frame_equal(getattr(spread, table), getattr(alone, table))


def test_an_attacker_that_only_this_process_knows_still_runs(monkeypatch):
    def fit(windows, people):
        return lambda seen: seen[:, 0, :1] * range(people.max() + 1)

    monkeypatch.setattr("__main__.fit", fit, raising=False)
    result, started = audited(monkeypatch, 1, attackers=["__main__:fit"])
    assert not started
    assert "__main__:fit" in set(result.leakage["attacker"])


def test_numpy_keeps_to_the_borrowed_threads_and_gets_its_own_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        with borrowed_cpu(threads=1):
            assert threads() == {1}
        assert threads() == {2}
