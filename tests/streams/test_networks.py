import numpy as np
import pytest
import torch
from pytorch_metric_learning.losses import SupConLoss

from gazeleak.streams.models.classifier import supcon_loss
from gazeleak.streams.models.networks import Backbone
from recordings import REPRESENTATIONS, settings

STREAMS = settings()


def backbone_and_segments(name, lengths, encoders=STREAMS.encoders):
    layout = REPRESENTATIONS[name].describe(True, dict(getattr(STREAMS, name, {})))
    rng = np.random.default_rng(0)
    segments = [rng.random((n, np.prod(layout["shape"])), dtype=np.float32) for n in lengths]
    torch.manual_seed(0)
    return Backbone(layout, encoders), segments


@pytest.mark.parametrize("name", REPRESENTATIONS)
@torch.no_grad()
def test_a_prediction_does_not_depend_on_the_rest_of_its_batch(name):
    steps = 30 if name == "raw" else 1
    backbone, segments = backbone_and_segments(
        name, [steps, 500 * steps, 3 * steps + 1, 8 * steps, steps]
    )
    backbone(segments)  # moves batch norm away from zero, so that padding would show
    backbone.eval()
    alone = torch.cat([backbone([segment]) for segment in segments])
    torch.testing.assert_close(backbone(segments), alone, atol=1e-5, rtol=0)


@torch.no_grad()
def test_the_packed_network_is_the_plain_one_on_a_single_segment():
    backbone, (segment,) = backbone_and_segments("raw", [61])
    backbone.front.train()  # the batch's own statistics, in which padding would show too
    backbone.embed.eval()
    x = torch.from_numpy(segment).T[None]
    for convolution, norm in zip(backbone.front.convolutions, backbone.front.norms, strict=True):
        x = torch.nn.functional.max_pool1d(norm(convolution(x)).relu(), 2, ceil_mode=True)
    expected = backbone.embed(backbone.gru(x[0].T)[0].mean(dim=0, keepdim=True))
    torch.testing.assert_close(backbone([segment]), expected)


def test_the_three_encoders_are_matched_in_size(defaults):
    backbones = [
        backbone_and_segments(name, [], defaults.streams.encoders)[0] for name in REPRESENTATIONS
    ]
    sizes = [sum(p.numel() for p in backbone.parameters()) for backbone in backbones]
    assert max(sizes) < 1.25 * min(sizes)


def test_the_contrastive_loss_is_pytorch_metric_learnings():
    torch.manual_seed(0)
    embeddings, labels = torch.randn(20, 8), torch.tensor([0, 1, 2] * 6 + [3, 4])
    torch.testing.assert_close(
        supcon_loss(embeddings, labels, 0.1), SupConLoss(0.1)(embeddings, labels)
    )
    assert supcon_loss(embeddings, torch.arange(20), 0.1) == 0
