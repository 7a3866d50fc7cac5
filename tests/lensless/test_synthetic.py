import numpy as np
import pytest

from eyes import rendered, tensors
from gazeleak import angles
from gazeleak.audit.attack import attack_surface
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.draws import draw_traits
from gazeleak.lensless.samples import GAZE
from gazeleak.lensless.synthetic import dataset
from gazeleak.lensless.synthetic.anatomy import draw_anatomy
from gazeleak.lensless.synthetic.behaviour import draw_behaviour
from gazeleak.lensless.synthetic.renderer import PLACEMENT, Renderer
from planted import accuracy, binomial_band, surface

OFF = {"anatomy": 0, "habits": 0, "session": 0, "independent_frames": True, "size": [48, 32]}


def rates(defaults, people, frames, attackers, **sources):
    samples, images = rendered({"gallery": people}, frames=frames, **OFF | sources)
    values = {
        "crop": tensors(images, 8, measured=False).reshape(len(images), -1),
        "lensless": tensors(images, 8, measured=True).reshape(len(images), -1),
        "true_gaze": samples[GAZE].to_numpy(),
    }
    plan = AttackPlan(attackers, [0], defaults.attackers)
    return {
        (name, protocol, attacker): accuracy(scores, attacker)
        for name, value in values.items()
        for protocol, scores in attack_surface(
            surface(samples, value), samples, ["blocks", "cross_session"], plan
        ).items()
        for attacker in attackers
    }


def test_with_no_source_of_variation_identification_is_at_chance(defaults):
    for (name, protocol, attacker), rate in rates(defaults, 12, 100, ["linear", "mlp"]).items():
        low, high = binomial_band(12 * (25 if protocol == "blocks" else 100), 1 / 12)
        assert low <= rate <= high, (name, protocol, attacker)


@pytest.mark.parametrize(
    ("source", "leaks", "does_not"),
    [
        ("anatomy", ("crop", "cross_session"), ("true_gaze", "cross_session")),
        ("habits", ("true_gaze", "cross_session"), None),
        ("session", ("crop", "blocks"), ("true_gaze", "cross_session")),
    ],
)
def test_each_source_of_variation_leaks_where_it_should(defaults, source, leaks, does_not):
    found = rates(defaults, 8, 48, ["linear"], **{source: 2})
    assert found[*leaks, "linear"] > binomial_band(8 * 12, 1 / 8)[1]
    if does_not:
        assert found[*does_not, "linear"] <= binomial_band(8 * 48, 1 / 8)[1]


def test_the_pupil_is_where_the_gaze_puts_it_and_a_blink_hides_it():
    renderer = Renderer(draw_anatomy("p", 0, 0), draw_traits(PLACEMENT, 0), (380, 240))  # 0.1 mm

    def frame(yaw, pitch, closure=0.0):
        return renderer.render(yaw, pitch, closure, 1.0, np.random.default_rng(0))

    def pupil(image):
        rows, columns = np.nonzero(image < 16)
        return np.array([columns.mean(), rows.mean()])

    ahead = frame(0, 0)
    moved = 105 * np.sin(np.radians(15))  # the iris is 10.5 mm from the centre of rotation
    np.testing.assert_allclose(pupil(frame(15, 0)) - pupil(ahead), [moved, 0], atol=2)
    np.testing.assert_allclose(pupil(frame(0, 15)) - pupil(ahead), [0, -moved], atol=2)
    assert ahead.max() == 255  # glints
    assert 16 < frame(0, 0, closure=1.0).min() < frame(0, 0, closure=1.0).max() < 200


def test_gaze_moves_in_fixations_and_saccades_unless_frames_are_independent(defaults):
    settings = defaults.lensless.synthetic.model_copy(update={"frame_rate": 100, "habits": 0})
    moving = draw_behaviour("p", "s", 20000, settings)
    gaze = angles.to_vectors(moving.yaw, moving.pitch)
    fast = 100 * angles.angle_between(gaze[1:], gaze[:-1]) > 100  # degrees per second
    assert 0.05 < fast.mean() < 0.25
    assert np.sum(fast[1:] & ~fast[:-1]) / 200 == pytest.approx(1 / 0.32, rel=0.15)
    assert np.sum(np.diff((moving.closure > 0.9).astype(int)) == 1) / 200 == pytest.approx(
        0.2, rel=0.4
    )
    apart = draw_behaviour("p", "s", 2000, settings.model_copy(update={"independent_frames": True}))
    for series in (apart.yaw, apart.dilation):
        assert abs(np.corrcoef(series[1:], series[:-1])[0, 1]) < 0.08


def test_a_frame_is_the_same_in_any_shard(defaults):
    samples, frames = rendered({"gallery": 2}, frames=8)
    settings = defaults.lensless.synthetic.model_copy(update={"frames": 8})
    part = [frame for _, frame in dataset.render_frames(samples[5:19], settings)]
    np.testing.assert_array_equal(part, frames[5:19])
