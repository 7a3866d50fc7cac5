import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from gazeleak.config.home import PACKAGE
from gazeleak.config.schema.base import Schedule
from gazeleak.io.errors import InputError
from gazeleak.training.adam import Adam
from gazeleak.training.loop import Task, mean_loss, rate_share, train
from gazeleak.training.precision import settle
from gazeleak.training.resume import Checkpoint
from gazeleak.training.weights import weights_of

SCHEDULE = Schedule(epochs=6, batch_size=8, learning_rate=0.05, weight_decay=0.01)


def make_task(stop_after=None, scale=1.0):
    torch.manual_seed(0)
    x = torch.randn(48, 3)
    y = scale * x @ torch.tensor([[1.0], [-2.0], [0.5]])
    model = nn.Sequential(nn.Linear(3, 16), nn.BatchNorm1d(16), nn.Dropout(0.1), nn.Linear(16, 1))
    calls = []

    def loss(rows):
        calls.append(rows)
        if len(calls) == stop_after:
            raise KeyboardInterrupt
        return nn.functional.mse_loss(model(x[rows]), y[rows])

    return Task("line", model, loss, np.arange(40), np.arange(40, 48)), calls


def test_training_learns_and_keeps_its_best_epoch():
    task, _ = make_task()
    before = mean_loss(task, 8, seed=0)
    record = train(task, SCHEDULE, seed=0)
    assert mean_loss(task, 8, seed=0) == min(record.validation) < before / 5


@pytest.mark.parametrize(("fingerprint", "epochs_run"), [("same", 3), ("other", 6)])
def test_an_interrupted_run_ends_with_the_weights_of_an_unbroken_one(
    tmp_path, fingerprint, epochs_run
):
    unbroken, _ = make_task()
    train(unbroken, SCHEDULE, seed=0)
    with pytest.raises(KeyboardInterrupt):
        train(make_task(stop_after=21)[0], SCHEDULE, 0, Checkpoint(tmp_path / "c", "same"))
    resumed, calls = make_task()
    train(resumed, SCHEDULE, 0, Checkpoint(tmp_path / "c", fingerprint))
    assert len(calls) == 6 * epochs_run  # five training batches and one of validation
    np.testing.assert_equal(weights_of(resumed.model), weights_of(unbroken.model))


@pytest.fixture
def own_threads():
    before = torch.get_num_threads()
    yield
    torch.set_num_threads(before)


@pytest.mark.usefixtures("own_threads")
@pytest.mark.parametrize("slow", [True, False])
def test_a_retry_with_other_threads_and_precision_computes_as_the_run_began(tmp_path, slow):
    def attempt(threads, precision, checkpoint=None, stop_after=None):
        torch.set_num_threads(threads)
        task, _ = make_task(stop_after)
        # A sum long enough to be shared among threads, and so to round by their number.
        terms = torch.rand(1_000_000)
        loss = lambda rows: task.loss(rows) * (terms.sum() / 1e6)  # noqa: E731
        train(replace(task, loss=loss, slow=slow, precision=precision), SCHEDULE, 0, checkpoint)
        return weights_of(task.model)

    unbroken, checkpoint = attempt(1, "bfloat16"), Checkpoint(tmp_path / "c", "same")
    assert not np.array_equal(attempt(1, "float32")["0.weight"], unbroken["0.weight"])
    with pytest.raises(KeyboardInterrupt):
        attempt(1, "bfloat16", checkpoint, stop_after=21)
    np.testing.assert_equal(attempt(3, "float32", checkpoint), unbroken)
    assert torch.get_num_threads() == 1


def test_the_loop_is_torchs_adamw_with_clipping():
    (task, calls), (plain, _) = make_task(), make_task()
    for model in (task.model, plain.model):
        model[1], model[2] = nn.Tanh(), nn.Identity()
    schedule = SCHEDULE.model_copy(update={"epochs": 1, "weight_decay": 0.5})
    train(task, schedule, seed=0)
    first, _, _, last = plain.model
    groups = [
        {"params": [first.weight, last.weight], "weight_decay": 0.5},
        {"params": [first.bias, last.bias], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups)
    for step, rows in enumerate(calls[:5]):
        for group in optimiser.param_groups:
            group["lr"] = schedule.learning_rate * rate_share(schedule, (step + 0.5) / 5)
        optimiser.zero_grad()
        plain.loss(rows).backward()
        nn.utils.clip_grad_norm_(plain.model.parameters(), 1.0)
        optimiser.step()
    torch.testing.assert_close(task.model.state_dict(), plain.model.state_dict())


def test_adam_with_a_penalty_is_torchs():
    ours, theirs = (torch.arange(5.0, requires_grad=True) for _ in range(2))
    own, optimiser = Adam([ours], 0.3, False), torch.optim.Adam([theirs], 0.1, weight_decay=0.3)
    for _ in range(4):
        ours.grad, theirs.grad = ours.detach().cos(), theirs.detach().cos()
        own.step(0.1)
        optimiser.step()
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize(("has_it", "expected"), [(True, "bfloat16"), (False, "float32")])
def test_auto_precision_follows_the_processor(monkeypatch, has_it, expected):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has_it)
    assert [settle(p, "cpu") for p in ("auto", "float32")] == [expected, "float32"]


@pytest.mark.parametrize(
    ("jobs", "spared"),
    [
        (
            ["lensless.jobs.frames", "streams.jobs.segments", "audit.jobs.measuring"],
            {"torch", "sklearn"},
        ),
        (
            ["audit.jobs.attacking", "lensless.jobs.training", "streams.jobs.train_classifier"],
            {"timm", "sklearn", "torch._dynamo"},
        ),
    ],
)
def test_jobs_do_not_start_by_importing_what_they_may_not_need(jobs, spared):
    modules = ", ".join(f"gazeleak.{job}" for job in jobs)
    command = [sys.executable, "-c", f"import sys, {modules}; print({spared} & set(sys.modules))"]
    ran = subprocess.run(command, cwd=PACKAGE.parent, capture_output=True, text=True)
    assert ran.stdout.strip() == "set()", ran.stderr


def test_divergence_is_an_error_and_not_a_model():
    with pytest.raises(InputError, match="diverged"):
        train(make_task(scale=1e30)[0], SCHEDULE, seed=0)
