"""The one reader of images, and the writer of TIFF stacks."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
from PIL import Image, ImageOps, UnidentifiedImageError

from gazeleak.arrays import Array, FloatArray
from gazeleak.io import mpiigaze
from gazeleak.io.atomic import atomic_path
from gazeleak.io.errors import bad_input, decoding
from gazeleak.io.text import MAX_BYTES
from gazeleak.io.versions import FORMAT_VERSION, VERSION_KEY

MAX_PIXELS = 64_000_000
TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
PILLOW_FORMATS = ("PNG", "JPEG", "BMP", "TIFF")
PNG_BIT_DEPTH_AT = 24
LUMA = np.array([0.299, 0.587, 0.114], dtype=np.float32)  # ITU-R BT.601
CLASSIC_TIFF_BYTES = 2**32 - 2**26

# A damaged file is reported once, as an InputError, rather than also in tifffile's words.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)

PageReader = Callable[[int | None], Array]


@contextmanager
def open_image(path: Path) -> Iterator[PageReader]:
    """Yield a function from a page number to its pixels, (h, w) or (h, w, 3), as stored.

    The page `None` means the only one: a stack is refused rather than read as its first page.
    """
    with ExitStack() as stack:
        with _explained(path):
            file = stack.enter_context(path.open("rb"))
            magic = file.read(4)
            file.seek(0)
            tiff = stack.enter_context(tifffile.TiffFile(file)) if magic in TIFF_MAGIC else None
            day = mpiigaze.day_pages(path) if magic == mpiigaze.MAGIC else None
            pages = len(tiff.pages) if tiff else 1 if day is None else len(day)

        def read(page: int | None) -> Array:
            if page is None and pages > 1:
                raise bad_input(path, f"it holds {pages} pages", "Name one, or save it alone")
            if (page or 0) >= pages:
                raise bad_input(
                    path,
                    f"page {page or 0} is missing: it has {pages}, counted from 0, or is truncated",
                    "Correct the page, or copy the file again",
                )
            if day is not None:
                return np.asarray(day[page or 0])
            with _explained(path):
                return _checked(path, _tiff_page(path, tiff, page or 0) if tiff else _pillow(path))

        yield read


def read_image(path: Path) -> Array:
    """The pixels of a single image."""
    with open_image(path) as read:
        return read(None)


def read_pages(places: Iterable[tuple[Path, int | None]]) -> Iterator[Array]:
    """The pixels at each (file, page), opening a file once for a run of its pages."""
    for path, run in groupby(places, key=lambda place: place[0]):
        with open_image(path) as read:
            for _, page in run:
                yield read(page)


def full_scale(dtype: np.dtype[np.generic]) -> float:
    """The value of white: the top of an integer type, and 1 for floats."""
    return float(2 ** (8 * dtype.itemsize) - 1) if dtype.kind == "u" else 1.0


def to_sixteen_bits(pixels: Array, bits: int) -> Array:
    """Pixels that fill only the lowest `bits` of their 16, scaled so that white is at the top."""
    if bits == 16 or pixels.dtype != np.uint16:
        return pixels
    return np.asarray(np.rint(pixels * (full_scale(pixels.dtype) / (2**bits - 1))), np.uint16)


def to_grey(pixels: Array) -> FloatArray:
    """Grey levels (h, w) from 0 to 1, scaled by the bit depth and never by the content."""
    values = pixels.astype(np.float32) / np.float32(full_scale(pixels.dtype))
    if values.ndim == 2:
        return values
    if (values == values[..., :1]).all():
        return values[..., 0]
    return values @ LUMA


def write_stack(
    path: Path, pages: Iterable[tuple[str, Array]], total_bytes: int, metadata: Mapping[str, object]
) -> None:
    """Write (name, pixels) as an uncompressed multi-page TIFF, which any viewer opens."""
    description = "\n".join(
        f"{k}={v}" for k, v in {VERSION_KEY: FORMAT_VERSION, **metadata}.items()
    )
    with (
        atomic_path(path) as partial,
        tifffile.TiffWriter(partial, bigtiff=total_bytes > CLASSIC_TIFF_BYTES) as writer,
    ):
        for name, pixels in pages:
            writer.write(
                pixels,
                photometric="rgb" if pixels.ndim == 3 else "minisblack",
                description=f"sample_id={name}\n{description}",
                metadata=None,
            )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises on a damaged file into a message."""
    with decoding(path, "the image is truncated or damaged", "Copy the file again"):
        try:
            yield
        except FileNotFoundError:
            raise bad_input(path, "there is no such file", "Correct the path") from None
        except Image.DecompressionBombError:
            cause = f"it is over the limit of {MAX_PIXELS:,} pixels"
            raise bad_input(path, cause, "Shrink it") from None
        except UnidentifiedImageError:
            cause = "it is not a PNG, JPEG, BMP or TIFF image, or is truncated"
            raise bad_input(path, cause, "Replace the file") from None


def _tiff_page(path: Path, tiff: tifffile.TiffFile, number: int) -> Array:
    page, kinds = tiff.pages[number].aspage(), tifffile.PHOTOMETRIC
    raw = kinds.CFA, kinds.LINEAR_RAW
    if page.is_dng:  # whose first picture is mostly a small preview
        inside = [each.aspage() for each in (page, *(page.pages or ()))]
        if not (raws := [each for each in inside if each.photometric in raw]):
            raise bad_input(path, "it is a DNG file without its raw image", "Save it again")
        page = max(raws, key=lambda each: each.size)
    check_size(path, page.imagewidth, page.imagelength)
    if page.nbytes > MAX_BYTES:
        raise bad_input(path, "one page of it unpacks to more than 1 GiB", "Shrink it")
    ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))
    if max(ends) > tiff.filehandle.size:
        raise EOFError("its pixels run past the end of the file")
    is_plain = page.photometric in (kinds.MINISBLACK, kinds.MINISWHITE, kinds.RGB, *raw)
    if not is_plain or page.bitspersample < 8:
        return _pillow(path, number)  # palettes, other colour spaces, and few grey levels
    pixels = page.asarray()
    if page.photometric == kinds.MINISWHITE:
        pixels = (full_scale(pixels.dtype) - pixels).astype(pixels.dtype)
    return np.moveaxis(pixels, 0, -1) if page.axes == "SYX" else pixels


def _pillow(path: Path, page: int = 0) -> Array:
    with (
        warnings.catch_warnings(action="ignore"),
        Image.open(path, formats=PILLOW_FORMATS) as image,
    ):
        image.seek(page)
        check_size(path, *image.size)
        image.load()
        if image.format == "PNG" and (data := path.read_bytes())[PNG_BIT_DEPTH_AT] == 16:
            return np.asarray(imagecodecs.png_decode(data))  # Pillow cuts colour to 8 bits
        upright = ImageOps.exif_transpose(image)  # as any viewer shows it
        return np.asarray(upright.convert("L" if image.mode in ("1", "L", "LA") else "RGB"))


def check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise bad_input(
            path, f"it has {width}x{height} pixels, over the limit of {MAX_PIXELS:,}", "Shrink it"
        )


def _checked(path: Path, pixels: Array) -> Array:
    if pixels.ndim == 3 and pixels.shape[2] <= 4:
        pixels = pixels[..., 0] if pixels.shape[2] < 3 else pixels[..., :3]  # drops alpha
    elif pixels.ndim != 2:
        raise bad_input(path, f"its shape {pixels.shape} is not grey or RGB", "Convert it")
    if pixels.dtype.kind == "f":
        if not np.isfinite(pixels).all():
            raise bad_input(path, "some pixels are NaN or infinite", "Repair the image")
    elif pixels.dtype.kind != "u" or pixels.dtype.itemsize > 2:
        raise bad_input(path, f"its pixels are {pixels.dtype}", "Save it with 8 or 16 bits")
    return pixels
