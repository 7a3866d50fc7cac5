import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from gazeleak.io import parquet, surface_files, tensors
from gazeleak.io.errors import InputError


def test_a_surface_is_plain_parquet_with_its_metadata(tmp_path):
    path, values = tmp_path / "s.parquet", np.arange(6, dtype=np.float32).reshape(3, 2)
    batches = [(["a", "b"], values[:2]), (["c"], values[2:])]
    surface_files.write_surface(path, batches, {"kind": "vector", "boundary": "internal", "n": 3})
    table = pq.read_table(path)
    assert table.to_pydict() == {"sample_id": ["a", "b", "c"], "value": [[0, 1], [2, 3], [4, 5]]}
    assert table.schema.metadata[b"format_version"] == b"2"
    surface = surface_files.read_surface(path, only=["c", "a"])
    assert surface.take(["c", "a"]).tolist() == [[4, 5], [0, 1]]
    assert surface.metadata == {"kind": "vector", "boundary": "internal", "n": 3}
    with pytest.raises(KeyError):
        surface.take(["b"])


def test_a_write_that_fails_midway_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "s.parquet"
    surface_files.write_skipped(path, "no labels", {})

    def batches():
        yield ["a"], np.zeros((1, 2))
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        surface_files.write_surface(path, batches(), {})
    assert surface_files.read_surface(path).reason == "no labels"
    assert list(tmp_path.iterdir()) == [path]


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "FORMAT_VERSION", 99)
    monkeypatch.setattr(tensors, "FORMAT_VERSION", 99)
    surface_files.write_skipped(tmp_path / "s", "none", {})
    tensors.write_bundle(tmp_path / "b", {}, {})
    for read, name in ((surface_files.read_surface, "s"), (tensors.read_bundle, "b")):
        with pytest.raises(InputError, match=r"format version 99.*Upgrade"):
            read(tmp_path / name)


def test_shards_read_as_one_array(tmp_path):
    whole = np.arange(42, dtype=np.float32).reshape(7, 2, 3)
    paths = [tmp_path / f"{i}.npy" for i in range(3)]
    for path, part in zip(paths, np.array_split(whole, 3), strict=True):
        tensors.write_rows(path, part.shape, part)
    rows = np.array([6, 0, 3, 2, 3])
    np.testing.assert_array_equal(tensors.Shards(paths)[rows], whole[rows])


@pytest.mark.parametrize("group", [1, 4, 100])
@pytest.mark.parametrize("rows", [slice(0, 10), slice(3, 9), slice(4, 8), slice(5, 5)])
def test_some_rows_are_read_as_they_are_among_all(tmp_path, monkeypatch, group, rows):
    monkeypatch.setattr(parquet, "GROUP_ROWS", group)
    frame = pd.DataFrame({"id": list("abcdefghij"), "value": [np.nan, *range(9)]})
    parquet.write_frame(path := tmp_path / "s.parquet", frame, {})
    pd.testing.assert_frame_equal(parquet.read_frame(path)[0], frame)
    pd.testing.assert_frame_equal(parquet.read_rows(path, {10: rows}.get), frame[rows])


def test_a_damaged_file_is_refused_and_never_gives_other_values(tmp_path):
    path, values = tmp_path / "s.parquet", np.random.default_rng(0).random((40, 2), np.float32)
    surface_files.write_surface(path, [([f"s{i}" for i in range(40)], values)], {"n": 3})
    whole, refusals = path.read_bytes(), []
    for place in range(0, len(whole), 5):
        path.write_bytes(whole[:place] + b"\xff" * 8 + whole[place + 8 :])
        try:
            np.testing.assert_array_equal(surface_files.read_surface(path).values, values)
        except InputError as error:
            refusals.append(str(error))
    assert len(refusals) > len(whole) / 10
    assert all(text.startswith(str(path)) and "\n" not in text for text in refusals)
