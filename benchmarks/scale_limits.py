"""Input past each stated limit, in each format, is refused under a cap on memory and time."""

import gzip
import io
import json
import multiprocessing
import resource
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import scipy.io
import tifffile
from PIL import Image

from gazeleak.config.load import load_config
from gazeleak.io.errors import InputError
from gazeleak.io.images import read_image
from gazeleak.lensless.optics.psf_files import read_psf
from gazeleak.streams.readers.manifest import read_manifest
from gazeleak.streams.readers.stream_files import read_stream
from gazeleak.table.columns import Choice, read_data
from gazeleak.table.data import check_size

MEMORY_CAP, SECONDS_CAP = 3 * 2**30, 20  # beyond what the imports take
ROWS, COLUMNS, SIDE, GIB = 20_000_001, 20_001, 8001, 2**30  # each just past its limit
FORMAT = load_config({}).streams.format
PEOPLE = ["a", "b"] * 4
Writer = Callable[[Path], Any]


def table(path: Path) -> None:
    data = read_data(path, Choice())
    check_size(data.values, data.tokens, path)


def stream(path: Path) -> None:
    read_stream(path, None, FORMAT)


def manifest(path: Path) -> None:
    read_manifest(path, FORMAT)


def text(header: str, line: str, count: int, path: Path) -> None:
    """Gzip's members follow each other, so one packed block can be repeated."""
    rows = min(count, max(1, 2**22 // len(line)))
    block = gzip.compress(line.encode() * rows)
    path.write_bytes(gzip.compress(header.encode()) + block * -(-count // rows))
    if path.name.endswith("_physio.tsv.gz"):
        columns = {"Columns": ["timestamp", "x_coordinate", "y_coordinate"]}
        path.with_suffix("").with_suffix(".json").write_text(json.dumps(columns))


def arrow(columns: Callable[[], dict[str, Any]], path: Path) -> None:
    stored = pa.table(columns())
    if path.suffix == ".feather":
        pyarrow.feather.write_feather(stored, path, compression="zstd", chunksize=len(stored))
    elif path.suffix == ".parquet":
        pq.write_table(stored, path, store_schema=False)
    else:
        path.mkdir()
        for number, start in enumerate((0, half := -(-len(stored) // 2))):
            pq.write_table(
                stored.slice(start, half), path / f"{number}.parquet", store_schema=False
            )


def lists(rows: int, width: int) -> dict[str, Any]:
    offsets = np.arange(rows + 1, dtype=np.int32) * width
    values = pa.ListArray.from_arrays(offsets, np.zeros(rows * width, np.float32))
    return {"person": np.arange(rows) % 2, "values": values}


def long_names() -> dict[str, Any]:
    names = pa.DictionaryArray.from_arrays(np.zeros(2_000_000, np.int32), ["x" * 5000])
    return {"person": names, "value": np.zeros(len(names))}


def npy_header(shape: tuple[int, ...]) -> bytes:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f4", "fortran_order": False, "shape": shape}
    )
    return header.getvalue()


def zeros(shape: tuple[int, ...], path: Path) -> None:
    """As a file with a hole, which takes no room."""
    size, start = 4 * int(np.prod(shape)), npy_header(shape)
    if path.suffix == ".safetensors":
        about = json.dumps({"x": {"dtype": "F32", "shape": shape, "data_offsets": [0, size]}})
        start = len(about).to_bytes(8, "little") + about.encode()
    with path.open("wb") as file:
        file.truncate(file.write(start) + size)


def npz(shape: tuple[int, ...], path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, array in [("person", np.arange(shape[0]) % 2), ("psf", np.zeros(shape, "i1"))]:
            with packed.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array)


def workbook(rows: int, padding: int, path: Path) -> None:
    """Each row has a cell in the last column. `padding` is the size of a further member."""
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.append(["person", "path", "time", "yaw", "pitch"])
    for row in range(2, rows + 2):
        sheet.cell(row, 16_384, 1)
    book.save(path)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr("xl/padding.xml", bytes(padding))


def cases() -> Iterator[tuple[str, Writer, list[Callable[[Path], Any]]]]:
    """A file's name, what writes it, and the readers that must refuse it."""
    every: list[Any] = [table, stream, manifest]
    names, few = "person,path,time,yaw,pitch", "a,b,1,2,3"
    wide = ",".join(f"v{number}" for number in range(COLUMNS))
    yield "bytes.csv.gz", partial(text, f"{names}\n", f"{few}{' ' * 1024}\n", 2**20), every
    yield "rows.csv.gz", partial(text, f"{names}\n", f"{few}\n", ROWS), every
    yield "cells.csv.gz", partial(text, f"{names}\n", f"{few}{',1' * 995}\n", 128_001), every
    yield "columns.csv.gz", partial(text, f"person,{wide}\n", f"a{',1' * COLUMNS}\n", 8), [table]
    listed = f"a,[{'1 ' * 1000}]\n"
    yield "lists.csv.gz", partial(text, "person,values\n", listed, 270_000), [table]
    yield "bytes.xlsx", partial(workbook, 1, GIB), every
    yield "cells.xlsx", partial(workbook, 8000, 0), every
    start = "** CONVERTED FROM a.edf using edfapi\nSAMPLES\tGAZE\tLEFT\n"
    yield "rows.asc.gz", partial(text, start, "1\t2\t3\t4\n", ROWS), [stream]
    yield "rows_physio.tsv.gz", partial(text, "", "1\t2\t3\n", ROWS), [stream]
    typed: list[Any] = [table, stream]
    yield "rows.jsonl.gz", partial(text, "", '{"person": 1}\n', ROWS), typed
    listed = f'{{"person": 1, "v": [{"1," * 1000}1]}}\n'
    yield "values.jsonl.gz", partial(text, "", listed, 270_000), typed
    keys = "".join(f'{{"v{number}": 1}}\n' for number in range(10 * COLUMNS))
    yield "columns.jsonl.gz", partial(text, "", keys, 1), typed
    shapes: dict[str, Callable[[], dict[str, Any]]] = {
        "rows": partial(lists, ROWS, 1),
        "values": partial(lists, 27_000, 10_000),
        "columns": lambda: {"person": PEOPLE, **dict.fromkeys(wide.split(","), np.zeros(8))},
        "text": long_names,
    }
    for name, columns in shapes.items():
        for suffix in (".parquet", ".feather", "_parts"):
            yield name + suffix, partial(arrow, columns), typed if "." in suffix else [table]
    yield "batch.feather", partial(arrow, partial(lists, 90_000, 10_000)), typed
    for name, shape in {"rows": (ROWS, 2), "values": (27_000, 10_000)}.items():
        yield f"{name}.npy", partial(zeros, shape), [table]
        yield f"{name}.safetensors", partial(zeros, shape), [table]
        yield f"{name}.npz", partial(npz, shape), [table]
    yield "columns.npz", partial(npz, (8, COLUMNS)), [table]
    yield "bytes.npz", partial(npz, (2**15 + 1, 2**15)), [table, read_psf]
    yield "pixels.npz", partial(npz, (SIDE, SIDE)), [read_psf]
    yield "pixels.npy", partial(zeros, (SIDE, SIDE)), [read_psf]
    for name, side in {"pixels.mat": SIDE, "bytes.mat": 2**15 + 1}.items():
        grid = {"psf": np.zeros((side, side), np.uint8, order="F")}
        yield name, partial(scipy.io.savemat, mdict=grid, do_compression=True), [read_psf]
    for suffix in ("png", "jpg", "bmp", "tiff"):
        yield f"pixels.{suffix}", Image.new("L", (SIDE, SIDE)).save, [read_image, read_psf]
    deep = partial(tifffile.imwrite, shape=(7000, 7000, 3), dtype="f8", photometric="rgb")
    yield "bytes.tiff", deep, [read_image]


def _capped(reader: Callable[[Path], Any], path: Path, answer: Connection) -> None:
    pages = int(Path("/proc/self/statm").read_text().split()[5])
    resource.setrlimit(resource.RLIMIT_DATA, (pages * resource.getpagesize() + MEMORY_CAP,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP,) * 2)
    try:
        reader(path)
        said = "it was accepted"
    except (InputError, MemoryError) as error:
        said = str(error).removeprefix(f"{path}: ")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    answer.send((said, time.process_time(), peak))


def limits(folder: Path) -> bool:
    """It needs Linux. A message must name the limit, and not some other fault of the file."""
    context, failures = multiprocessing.get_context("forkserver"), 0
    context.set_forkserver_preload([__name__, "torch"])
    for name, write, readers in cases():
        write(folder / name)
        for reader in readers:
            ours, theirs = context.Pipe()
            process = context.Process(target=_capped, args=(reader, folder / name, theirs))
            process.start()
            process.join()
            said, seconds, peak = ours.recv() if ours.poll() else ("it was stopped", np.nan, np.nan)
            holds = any(words in said for words in ("has over", "than 1 GiB", "the limit"))
            failures += not holds
            usage = f"{seconds:4.1f} s, {peak / 1e9:.1f} GB"
            print(f"  {'ok ' if holds else 'BAD'} {name}, {reader.__name__}: {usage}: {said[:90]}")
    return not failures
