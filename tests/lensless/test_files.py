"""Images, PSFs and manifests as people have them."""

import pickle

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib import colormaps
from PIL import Image
from scipy.io import savemat
from scipy.ndimage import gaussian_filter

from gazeleak.io import arrays as array_files
from gazeleak.io.errors import InputError
from gazeleak.io.images import to_grey
from gazeleak.lensless.optics.psf import make_psf
from gazeleak.lensless.optics.psf_files import BYTE_PAIRS, doubts_about, read_psf
from gazeleak.lensless.readers import folders, manifest
from gazeleak.lensless.readers.index import check_images
from gazeleak.lensless.samples import GAZE, read_frames
from trees import save

RAMP = np.arange(256, dtype=np.uint8).reshape(16, 16)
SPOTS = gaussian_filter(np.pad(np.random.default_rng(0).random((60, 70)) ** 40, 20), 1.5)
PSF = np.rint(250 * SPOTS / SPOTS.max()).astype(np.uint8)


def greys(root, bits="auto"):
    frames, notes = folders.read(root).frames, []
    frames["bits"] = check_images(frames, root, notes, bits).bits
    return [to_grey(pixels) for pixels in read_frames(frames, root)], notes


def test_twelve_bits_in_sixteen_are_as_bright_as_their_twin(tmp_path):
    for name, share in (("a/f2.PNG", 1), ("a/f10.TIF", 0.5), ("b/f1.tiff", 0.01)):
        save(tmp_path / name, np.rint(RAMP / 255 * 4095 * share).astype(np.uint16))
    for stray in (".DS_Store", "a/Thumbs.db", "a/._f2.PNG"):
        (tmp_path / stray).write_bytes(b"\0")
    found, (note,) = greys(tmp_path)
    np.testing.assert_allclose(found, [RAMP / 255 * share for share in (1, 0.5, 0.01)], atol=2e-4)
    assert "read as 12-bit" in note
    assert greys(tmp_path, 16)[0][0].max() == pytest.approx(4095 / 65535)
    with pytest.raises(InputError, match=r"f2\.PNG: a pixel is 4095.*lensless\.bit_depth"):
        greys(tmp_path, 10)


def test_depths_that_differ_by_person_are_noted_and_left_alone(tmp_path):
    save(tmp_path / "a/1.png", RAMP.astype(np.uint16) * 16)
    save(tmp_path / "b/1.png", RAMP.astype(np.uint16) * 257)
    found, (note,) = greys(tmp_path)
    assert [image.max() for image in found] == pytest.approx([4080 / 65535, 1])
    assert "«a» use only 12 bits" in note


def test_a_photograph_is_turned_as_its_viewer_turns_it(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 3  # upside down
    (tmp_path / "a").mkdir()
    Image.fromarray(RAMP[::-1, ::-1]).save(tmp_path / "a/1.JPG", quality=100, exif=exif)
    np.testing.assert_allclose(greys(tmp_path)[0][0], RAMP / 255, atol=0.01)


@given(
    pixels=arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9))),
    form=st.sampled_from(
        [(mode, suffix) for mode in ("L", "P", "RGB", "RGBA") for suffix in ("png", "BMP", "tif")]
    ),
)
def test_any_lossless_form_gives_the_same_levels(tmp_path_factory, pixels, form):
    root = tmp_path_factory.mktemp("property")
    (root / "a").mkdir()
    Image.fromarray(pixels).convert(form[0]).save(root / "a" / f"1.{form[1]}")
    np.testing.assert_allclose(greys(root)[0][0], pixels / 255, atol=1e-6)


def test_a_manifests_gaze_may_wrap_or_be_marked_as_lost(tmp_path):
    path = tmp_path / "frames.csv"
    path.write_text("path,person,frame,yaw,pitch\na,p,f10,330,0\nb,p,f2,-32768,1e8\n")
    frames = manifest.read(path).frames
    assert frames["frame"].tolist() == [1, 0]
    np.testing.assert_allclose(frames[GAZE], [[-0.5, 0, 0.75**0.5], [np.nan] * 3])
    path.write_text("path,person,gaze_x,gaze_y,gaze_z\na,p,0,0,0\nb,p,1e8,1e8,1e8\n")
    assert manifest.read(path).frames[GAZE].isna().all(axis=None)


def psf_of(defaults, path):
    notes = []
    optics = defaults.lensless.optics.model_copy(update={"psf": str(path)})
    return make_psf(optics, (64, 64), notes), notes


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("psf.npy", lambda path: np.save(path, PSF / 1e4)),
        ("psf.npy", lambda path: np.save(path, np.stack([PSF.astype(">i4")] * 3))),
        ("psf.npy", lambda path: np.save(path, np.dstack([PSF] * 3)[None])),
        ("psf.MAT", lambda path: savemat(path, {"h": PSF, "pitch": 2.2}, appendmat=False)),
        ("psf.mat", lambda path: savemat(path, {"PSF": PSF, "dark": RAMP}, do_compression=True)),
        ("psf.tif", lambda path: tifffile.imwrite(path, PSF.astype(np.uint16) * 16)),
    ],
)
def test_a_psf_is_the_same_in_any_file(defaults, tmp_path, name, write):
    save(tmp_path / "twin.png", PSF)
    write(tmp_path / name)
    (found, notes), (twin, _) = (psf_of(defaults, tmp_path / n) for n in (name, "twin.png"))
    np.testing.assert_allclose(found, twin, atol=1e-7)
    assert notes == []


@pytest.mark.parametrize(
    ("pixels", "words"),
    [
        (np.minimum(3.0 * PSF, 255).astype(np.uint8), "saturated"),
        (np.minimum(40.0 * PSF, 4095).astype(np.uint16), "saturated"),
        *(
            (colormaps[name](PSF, bytes=True), "colour-mapped")
            for name in ("viridis", "jet", "inferno", "hot", "turbo", "ocean")
        ),
        (np.pad([[200, 9]], 30).astype(np.uint8), "hot pixel"),
    ],
)
def test_a_psf_that_would_mislead_gets_a_warning(defaults, tmp_path, pixels, words):
    save(tmp_path / "psf.png", pixels)
    (note,) = psf_of(defaults, tmp_path / "psf.png")[1]
    assert words in note


@pytest.mark.parametrize("tint", [(1, 0, 0), (0.3, 1, 0.2), (1, 0.9, 0.6)])
def test_a_psf_in_coloured_light_gets_none(defaults, tmp_path, tint):
    save(tmp_path / "psf.png", (PSF[..., None] * np.array(tint)).astype(np.uint8))
    assert psf_of(defaults, tmp_path / "psf.png")[1] == []


def test_the_real_lenslets_are_known_to_be_saturated(defaults, real_data):
    (path,) = (p for p in (real_data / "lenslet").iterdir() if p.suffix)
    assert "saturated" in psf_of(defaults, path)[1][0]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize(
    ("name", "write", "words"),
    [
        ("psf.npy", lambda p: np.save(p, np.array([Trap(p.with_name("ran"))])), "array of numbers"),
        ("psf.npy", lambda p: p.write_bytes(pickle.dumps(Trap(p.with_name("ran")))), "numbers"),
        ("psf.npy", lambda p: np.save(p, PSF * 1j), "complex128"),
        ("psf.npy", lambda p: np.save(p, np.stack([PSF] * 5)), r"shape \(5, 100, 110\)"),
        ("psf.npy", lambda p: np.save(p, PSF * np.nan), "NaN"),
        ("psf.npy", lambda p: np.lib.format.open_memmap(p, "w+", "u1", (9000, 9000)), "limit"),
        ("psf.mat", lambda p: savemat(p, {"a": PSF, "b": PSF}), r"2 arrays .*\(a, b\)"),
        (
            "psf.mat",
            lambda p: savemat(p, {"a": np.zeros((999, 999))}, do_compression=True),
            "1 GiB",
        ),
        ("psf.mat", lambda p: p.write_bytes(b"MATLAB 7.3".ljust(124) + b"\0\2IM"), "format 7.3"),
    ],
)
def test_a_bad_array_is_refused_and_never_unpickled(
    defaults, tmp_path, monkeypatch, name, write, words
):
    monkeypatch.setattr(array_files, "MAX_BYTES", 10**6)
    write(tmp_path / name)
    with pytest.raises(InputError, match=f"{name}: .*{words}"):
        psf_of(defaults, tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_a_dng_gives_its_raw_image_and_never_its_preview(tmp_path):
    raw = np.random.default_rng(0).integers(0, 4096, (32, 48), np.uint16)
    version = [(50706, "B", 4, (1, 4, 0, 0), True)]
    with tifffile.TiffWriter(tmp_path / "psf.dng") as file:
        file.write(np.zeros((2, 5, 3), np.uint8), subifds=1, subfiletype=1, extratags=version)
        file.write(raw, photometric="cfa")
    np.testing.assert_array_equal(read_psf(tmp_path / "psf.dng"), raw)
    np.savez(tmp_path / "psf.npz", dark=raw * 0, psf=raw)
    np.testing.assert_array_equal(read_psf(tmp_path / "psf.npz"), raw)
    assert doubts_about(raw.view(np.uint8)) == [BYTE_PAIRS]
    assert BYTE_PAIRS not in doubts_about((raw // 16).astype(np.uint8))
