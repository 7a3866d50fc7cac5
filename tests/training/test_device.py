import logging
import sys
import warnings

import pytest
import torch

from gazeleak.io import hardware
from gazeleak.io.errors import InputError
from gazeleak.lensless.models.timm_import import import_timm
from gazeleak.training.device import choose_device

pytestmark = pytest.mark.usefixtures("torch_settings")

BUILT_FOR = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120"]  # the pinned torch's
OLD_DRIVER = "CUDA initialization: The NVIDIA driver on your system is too old. Please update it."


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Sets what the driver and torch say of the GPU."""

    def set_up(capability, cuda="13.0", built_for=BUILT_FOR, present=True, warning=None):
        def is_available():
            if warning:
                warnings.warn(warning, stacklevel=1)
            return capability is not None

        if present:
            (tmp_path / "nvidia0").touch()
        monkeypatch.setattr(hardware, "DEVICE_FILES", tmp_path)
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", is_available)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Tesla V100")
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: built_for)

    return set_up


@pytest.mark.parametrize(
    ("capability", "built_for"),
    [((7, 5), BUILT_FOR), ((8, 9), BUILT_FOR), ((12, 1), BUILT_FOR), ((13, 0), ["compute_120"])],
)
def test_a_usable_gpu_is_used_with_repeatable_attention(machine, capability, built_for):
    machine(capability, built_for=built_for)
    assert choose_device("cpu", 1).type == "cpu"
    assert choose_device("auto", 1).type == "cuda"
    backends = torch.backends.cuda
    fused = (
        backends.flash_sdp_enabled,
        backends.mem_efficient_sdp_enabled,
        backends.cudnn_sdp_enabled,
    )
    assert not any(is_enabled() for is_enabled in fused)
    assert backends.math_sdp_enabled()


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"capability": (7, 0)}, r"no kernels for the Tesla V100 \(compute capability 7.0.*12\.6"),
        ({"capability": (13, 0)}, "no kernels.*newer"),
        ({"capability": None, "cuda": None}, "for processors alone.*Install one with CUDA"),
        ({"capability": None, "warning": OLD_DRIVER}, "CUDA 13.0.*too old.*Update the driver"),
    ],
)
def test_an_unusable_gpu_is_explained(machine, caplog, state, words):
    machine(**state)
    with pytest.raises(InputError, match=words):
        choose_device("cuda", 1)
    with caplog.at_level(logging.WARNING):
        assert choose_device("auto", 1).type == "cpu"
    assert "The GPU is not used, since torch" in caplog.text


@pytest.mark.parametrize("is_hidden", [False, True])
def test_without_a_gpu_nothing_is_said(machine, monkeypatch, caplog, is_hidden):
    machine(None, present=is_hidden)
    if is_hidden:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with caplog.at_level(logging.WARNING):
        assert choose_device("auto", 1).type == "cpu"
    assert not caplog.text
    with pytest.raises(InputError, match="no CUDA device"):
        choose_device("cuda", 1)


def test_a_torch_without_its_torchvision_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(InputError, match="Install the torchvision that was built for this torch"):
        import_timm()
