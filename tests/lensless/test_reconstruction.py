import numpy as np
from scipy import ndimage

from eyes import rendered
from gazeleak.io.images import read_image
from gazeleak.lensless.optics.camera import Camera
from gazeleak.lensless.optics.psf import make_psf
from gazeleak.lensless.optics.reconstruction import Reconstructor
from gazeleak.lensless.optics.resampling import resize


def likeness(first, second):
    """Of their detail, since an uneven background hides nobody."""
    details = [image - ndimage.gaussian_filter(image, 5) for image in (first, second)]
    return np.corrcoef(*(detail.ravel() for detail in details))[0, 1]


def test_both_solvers_bring_the_eye_back_and_the_wrong_psf_does_not(defaults):
    optics, settings = defaults.lensless.optics, defaults.lensless.reconstruction
    eye = rendered({"gallery": 1}, sessions=1, frames=1)[1][0] / np.float32(255)
    psf, wrong = (make_psf(optics.model_copy(update={"psf_seed": s}), (96, 64)) for s in (0, 1))
    measured = Camera(psf, (96, 64), 0.01).measure(eye, np.random.default_rng(0))
    scene = Reconstructor(psf, (96, 64), settings)
    assert likeness(eye, measured[1]) < 0.3
    assert 0.4 < likeness(eye, scene.wiener(measured)) < likeness(eye, scene.iterative(measured))
    assert likeness(eye, Reconstructor(wrong, (96, 64), settings).iterative(measured)) < 0.3


def test_the_real_capture_shows_a_hand(defaults, real_data):
    """One bright patch on black, with fingers: a column through them crosses light and dark."""
    folder, sensor = real_data / "diffusercam", (200, 150)
    optics = defaults.lensless.optics.model_copy(update={"psf": str(folder / "psf_sample.tif")})
    capture = resize(read_image(folder / "rawdata_hand_sample.tif") - np.float32(395), 150, 200)
    solver = Reconstructor(make_psf(optics, sensor), sensor, defaults.lensless.reconstruction)
    for method in (solver.wiener, solver.iterative):
        scene = method(np.stack([capture] * 3))
        lit = scene > 0.15 * scene.max()
        assert 0.02 < lit.mean() < 0.1
        assert lit[25:115, 70:180].sum() > 0.99 * lit.sum()
        assert max(ndimage.label(lit[55:92, column])[1] for column in range(140, 165)) == 3
    assert (capture > 0.15 * capture.max()).mean() > 0.5
