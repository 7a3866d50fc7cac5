"""The same embeddings, in each form in which people save them."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from safetensors.torch import save_file

from gazeleak.api import InputError, audit
from gazeleak.table.columns import Choice, read_data

# Eighths are exact in bfloat16, and NumPy prints 40 of them on several lines.
VALUES = np.random.default_rng(0).integers(-60, 60, (48, 40)).astype(np.float32) / 8
PEOPLE = np.repeat(["007", "7", "Zoë"], 16)


def table(column):
    return pd.DataFrame({"person": PEOPLE, "embedding": list(column)})


def arrow(column):
    return pa.table({"person": PEOPLE, "embedding": column})


WITH_PEOPLE = {
    "a.npz": lambda path: np.savez_compressed(path, embedding=VALUES, person=PEOPLE),
    "a.feather": lambda path: table(VALUES).to_feather(path),
    "a.jsonl": lambda path: table(VALUES.tolist()).to_json(path, orient="records", lines=True),
    "lists.csv": lambda path: table(VALUES.tolist()).to_csv(path, index=False),
    "numpy.csv": lambda path: table(VALUES).to_csv(path, index=False),
    "scalars.csv": lambda path: table(map(list, VALUES)).to_csv(path, index=False),
    "torch.csv": lambda path: table(map(repr, torch.tensor(VALUES))).to_csv(path, index=False),
    "batch.parquet": lambda path: pq.write_table(arrow(VALUES[:, None].tolist()), path),
    "tensor.parquet": lambda path: pq.write_table(
        arrow(pa.FixedShapeTensorArray.from_numpy_ndarray(VALUES.reshape(48, 5, 8))), path
    ),
    "folder": lambda path: table(VALUES).to_parquet(path, partition_cols=["person"]),
}
WITHOUT = {
    "a.npy": lambda path: np.save(path, VALUES[:, None].astype(">f2")),
    "a.safetensors": lambda path: save_file({"e": torch.tensor(VALUES).bfloat16()}, path),
}


def assert_right(data):
    order = data.samples["person"].argsort(kind="stable")
    assert data.samples["person"][order].tolist() == PEOPLE.tolist()
    np.testing.assert_array_equal(data.values[order], VALUES)
    assert data.tokens == 0


@pytest.mark.parametrize("name", WITH_PEOPLE)
def test_a_file_with_its_people(tmp_path, name):
    WITH_PEOPLE[name](tmp_path / name)
    assert_right(read_data(tmp_path / name, Choice()))


@pytest.mark.parametrize("name", WITHOUT)
@pytest.mark.parametrize("heading", ["", "Person\n", "person;age\n"])
def test_an_array_with_a_file_of_labels(tmp_path, name, heading):
    WITHOUT[name](path := tmp_path / name)
    rows = [f"{person};30" if "age" in heading else person for person in PEOPLE]
    (labels := tmp_path / "labels.csv").write_text(heading + "\n".join(rows))
    assert_right(read_data(path, Choice(labels=labels)))
    labels.write_text(heading + "\n".join(rows[1:]))
    with pytest.raises(InputError, match=r"it has 47 rows, and .* has 48"):
        read_data(path, Choice(labels=labels))
    with pytest.raises(InputError, match="--labels"):
        read_data(path, Choice())


@pytest.mark.parametrize(
    ("name", "write", "words"),
    [
        ("a.pt", lambda path: torch.save(torch.tensor(VALUES), path), "a pickle.*numpy.save"),
        ("a.pkl", lambda path: path.write_bytes(pickle.dumps(VALUES)), "a pickle.*numpy.save"),
        ("a.npy", lambda path: np.save(path, VALUES.astype(object)), "a pickle"),
        ("a.npz", lambda path: np.savez(path, a=VALUES, person=PEOPLE[1:]), "one number of rows"),
        ("a.csv", lambda path: table(np.tile(VALUES, 30)).to_csv(path), "cut short"),
        ("c.csv", lambda path: table(["(1,5)", "2,5"] * 24).to_csv(path), "row 3.*no list"),
        ("b.csv", lambda path: table([[1.5, 2]] * 47 + [[1]]).to_csv(path), "row 49.*1 numbers"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, name, write, words):
    write(tmp_path / name)
    with pytest.raises(InputError, match=words) as refusal:
        read_data(tmp_path / name, Choice())
    assert "--categorical" not in str(refusal.value)


@pytest.mark.parametrize("name", [name for name in WITH_PEOPLE if not name.endswith("csv")])
def test_the_limit_on_rows_holds_for_every_format(tmp_path, monkeypatch, name):
    WITH_PEOPLE[name](tmp_path / name)
    for module in ("io.arrow_tables", "table.array_files"):
        monkeypatch.setattr(f"gazeleak.{module}.MAX_ROWS", 47)
    with pytest.raises(InputError, match="over 47 rows"):
        read_data(tmp_path / name, Choice())


@pytest.mark.parametrize(
    ("name", "limit", "words"),
    [
        ("a.parquet", "io.arrow_tables.MAX_BYTES", "1 GiB of text"),
        ("a.feather", "io.arrow_tables.MAX_BYTES", "1 GiB of text"),
        ("a.feather", "io.arrow_tables.MOST_UNPACKED", "it has over"),
        ("a.jsonl", "io.arrow_tables.MAX_VALUES", "it has over"),
        ("a.csv", "io.lists.MAX_CELLS", "numbers in its lists"),
    ],
)
def test_what_would_swell_in_memory_is_refused_first(tmp_path, monkeypatch, name, limit, words):
    """One long name in every row, a key of its own in each record, or a list in each cell."""
    rows = table([str([1.0] * 40).replace(",", "")] * 48).assign(person=["x" * 40, "y" * 40] * 24)
    rows["person"] = rows["person"].astype("category")
    rows.to_parquet(tmp_path / "a.parquet")
    rows.to_feather(tmp_path / "a.feather")
    rows.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "a.jsonl").write_text("".join(f'{{"person": 1, "v{i}": 1}}\n' for i in range(48)))
    monkeypatch.setattr(f"gazeleak.{limit}", 1000)
    with pytest.raises(InputError, match=words):
        read_data(tmp_path / name, Choice())


def test_a_json_array_is_named(tmp_path):
    table(VALUES.tolist()).to_json(tmp_path / "a.json", orient="records", indent=1)
    with pytest.raises(InputError, match=r"one JSON array.*JSON Lines"):
        read_data(tmp_path / "a.json", Choice())


def test_a_printed_pair_that_repeats_stays_one_token(tmp_path):
    table([(0.5, 1), (0.5, 2), (1.5, 1)] * 16).to_csv(tmp_path / "a.csv", index=False)
    data = read_data(tmp_path / "a.csv", Choice(categorical=["embedding"]))
    assert (data.tokens, data.values.ravel().tolist()) == (1, [0, 1, 2] * 16)


def test_amounts_cannot_pass_as_tokens(tmp_path):
    WITH_PEOPLE["lists.csv"](tmp_path / "a.csv")
    with pytest.raises(InputError, match="lists of fractions"):
        read_data(tmp_path / "a.csv", Choice(categorical=["embedding"]))
    with pytest.raises(InputError, match="hardly ever repeat"):
        audit(list(map(str, VALUES.tolist())), PEOPLE, categorical=True, budget=0.5)
