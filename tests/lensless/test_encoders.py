import numpy as np
import pytest
import torch

from eyes import rendered, tensors
from gazeleak import angles
from gazeleak.config.schema.base import Schedule
from gazeleak.io.errors import UnsupportedError
from gazeleak.lensless.models import encoders
from gazeleak.lensless.models.mae import MaskedAutoencoder, build_mae
from gazeleak.lensless.models.transformer import class_token
from gazeleak.lensless.samples import GAZE, rows_of
from gazeleak.training.weights import under, weights_of

ARCHITECTURES = {
    "mae": {
        "backbone": "vit_tiny",
        "patch_size": 4,
        "depth": 1,
        "mask_ratio": 0.75,
        "decoder_width": 32,
        "decoder_depth": 1,
    },
    "gspl": {"width": 8, "channels": [16, 32]},
    "bottleneck": {"width": 8},
}


def recipe(model, epochs, device="cpu", precision="float32"):
    schedule = Schedule(epochs=epochs, batch_size=32, learning_rate=0.002, weight_decay=0.05)
    return encoders.Recipe(
        model, ARCHITECTURES[model], schedule, 0, torch.device(device), None, precision
    )


@pytest.fixture(scope="module")
def data():
    roles = {"train": 50, "validation": 5, "gallery": 10}
    counts = {"sessions": 1, "frames": 16, "training_frames": 16}
    samples, frames = rendered(roles, size=[72, 48], independent_frames=True, **counts)
    return tensors(frames, 16, measured=True), samples


@pytest.fixture(scope="module")
def pretrained(data):
    return encoders.pretrain(recipe("mae", 3), *data)


def test_masked_pretraining_beats_the_mean_image_on_held_out_people(data, pretrained):
    inputs, samples = data
    train, held_out = inputs[rows_of(samples, "train")], inputs[rows_of(samples, "validation")]
    mean_image_loss = np.mean(((held_out - train.mean(axis=0)) / train.std(axis=0)) ** 2)
    (details,) = pretrained[1]["curves"]
    assert details["baseline"] == pytest.approx(mean_image_loss, rel=0.05)
    assert min(details["validation"]) < 0.5 * mean_image_loss


@pytest.mark.parametrize("stem", ["patches", "convolutions"])
def test_the_autoencoder_cannot_see_the_patches_that_it_predicts(stem):
    model = MaskedAutoencoder((3, 16, 16), ARCHITECTURES["mae"] | {"stem": stem})
    images = torch.randn(1, 3, 16, 16)
    assert model(images)[0].shape == (1, 12, 48)
    shown, hidden = torch.arange(4)[None], torch.arange(4, 16)[None]  # the top row, and the rest
    predicted, true = model.reconstruct(images, shown, hidden)
    torch.testing.assert_close(true[0, 1], images[0, :, 4:8, 4:8].flatten())
    for rows, is_seen in ((slice(4, None), False), (slice(4), True)):
        changed = images.clone()
        changed[:, :, rows] += 1
        assert torch.equal(model.reconstruct(changed, shown, hidden)[0], predicted) != is_seen


def test_fine_tuning_starts_from_the_pretrained_weights(data, pretrained):
    weights, _ = pretrained
    start = weights_of(encoders.start_gaze_model(recipe("mae", 1), *data, weights))
    np.testing.assert_equal(under("body", start), under("body", weights))


def test_the_papers_backbone_is_the_whole_vit_tiny():
    model = build_mae((3, 224, 224), {"backbone": "vit_tiny", "patch_size": 16, "depth": 12})
    assert sum(p.numel() for p in model.body.parameters()) == 5_524_416
    assert model(torch.zeros(1, 3, 224, 224))[0].shape == (1, 192)


def test_our_way_through_the_backbone_is_timms():
    torch.manual_seed(0)
    vit = build_mae((3, 16, 16), ARCHITECTURES["mae"] | {"depth": 2}).body.double()
    for parameter in vit.parameters():  # fresh weights leave attention nearly even
        torch.nn.init.normal_(parameter, std=0.2)
    images, weights = torch.randn(3, 3, 16, 16).double(), torch.randn(3, 192).double()
    ours, theirs = class_token(vit, images), vit(images)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        *(torch.autograd.grad(y, list(vit.parameters()), weights) for y in (ours, theirs))
    )
    with torch.no_grad():
        torch.testing.assert_close(class_token(vit, images), theirs)


def test_bfloat16_trains_like_float32_and_stores_float32(data, pretrained):
    weights, details = encoders.pretrain(recipe("mae", 3, precision="bfloat16"), *data)
    losses, expected = (d["curves"][0]["validation"] for d in (details, pretrained[1]))
    assert losses != expected
    assert losses == pytest.approx(expected, rel=0.05)
    assert {array.dtype for array in weights.values()} == {np.dtype(np.float32)}


def test_gspl_learns_gaze_that_holds_for_new_people(data):
    inputs, samples = data
    model = encoders.load_model(encoders.train_gaze(recipe("gspl", 12), *data), inputs.shape[1:])
    rows = rows_of(samples, "gallery")
    ((_, features, gaze),) = encoders.run_model(model, inputs[rows], torch.device("cpu"))
    truth = samples[GAZE].to_numpy()
    baseline = angles.angle_between(truth[rows_of(samples, "train")].mean(axis=0), truth[rows])
    assert features.shape == (len(rows), 8)
    assert angles.angle_between(gaze, truth[rows]).mean() < 0.6 * baseline.mean()


@pytest.mark.parametrize(
    ("model", "fit"),
    [("mae", encoders.pretrain), *((name, encoders.train_gaze) for name in ARCHITECTURES)],
)
def test_no_encoder_sees_a_gallery_person_or_an_identity(data, model, fit):
    inputs, samples = data
    inputs = inputs.reshape(len(inputs), -1) if model == "bottleneck" else inputs
    hidden, anonymous = inputs.copy(), samples[["role", *GAZE]].copy()
    hidden[rows_of(samples, "gallery")] = np.nan
    anonymous.loc[samples["role"] == "gallery", GAZE] = 1e9
    np.testing.assert_equal(
        fit(recipe(model, 1), hidden, anonymous), fit(recipe(model, 1), inputs, samples)
    )


def test_without_labels_gaze_training_gives_its_reason(data):
    inputs, samples = data
    with pytest.raises(UnsupportedError, match="no gaze labels"):
        encoders.train_gaze(recipe("gspl", 1), inputs, samples.assign(gaze_z=np.nan))


@pytest.mark.usefixtures("cuda")
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_cuda_trains_like_the_cpu(data, pretrained, precision):
    weights, details = encoders.pretrain(recipe("mae", 3, "cuda", precision), *data)
    expected = pretrained[1]["curves"][0]["validation"]
    assert details["curves"][0]["validation"] == pytest.approx(expected, rel=0.1)
    (tuned,) = encoders.train_gaze(recipe("mae", 3, "cuda", precision), *data, weights)[1]["curves"]
    assert min(tuned["validation"]) < tuned["baseline"]


@pytest.mark.usefixtures("cuda")
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_cuda_reaches_the_same_weights_twice(data, precision):
    first, second = (encoders.pretrain(recipe("mae", 2, "cuda", precision), *data)[0] for _ in "12")
    np.testing.assert_equal(first, second)
