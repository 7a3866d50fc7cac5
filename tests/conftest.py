import os
import sys

# Two workers share the cores. This must come before NumPy and torch are imported.
os.environ.setdefault("OMP_NUM_THREADS", "1")

from pathlib import Path

import pytest
from hypothesis import settings

from gazeleak.config.home import HOME
from gazeleak.config.load import load_config
from gazeleak.io.errors import InputError
from gazeleak.lensless.models import resnet_weights

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a run stay with one worker. Long ones go first, so both end together."""
    items.sort(
        key=lambda item: (item.path.stem != "test_resume", item.path.parent.name != "pipeline")
    )
    for item in items:
        group = "built_in" if "built_in" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
        if item.path.stem in ("test_defences", "test_paper") and "project" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def defaults():
    return load_config({})


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("GAZELEAK_DATA", HOME.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"no real data at {folder}; set GAZELEAK_DATA")
    return folder


@pytest.fixture(scope="session")
def resnet_file():
    try:
        return resnet_weights.download()
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def torch_settings():
    """Puts back what choosing a GPU changes for the whole process."""
    import torch

    yield
    torch.use_deterministic_algorithms(False)
    for kernel in ("flash", "mem_efficient", "cudnn"):
        getattr(torch.backends.cuda, f"enable_{kernel}_sdp")(True)


@pytest.fixture
def cuda(torch_settings):
    """The GPU, set up as a job sets it up."""
    from gazeleak.training.device import choose_device

    try:
        return choose_device("cuda", 1)
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture(autouse=True)
def fresh_torch():
    """No test's random tensors depend on which tests ran before it."""
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)
        torch.set_flush_denormal(False)  # a job leaves it on, and hypothesis refuses that
