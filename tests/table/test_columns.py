import gzip

import numpy as np
import pandas as pd
import pytest

from gazeleak.io.errors import InputError
from gazeleak.table.columns import Choice, read_data
from gazeleak.table.data import prepare


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "person": np.repeat(["007", "7", "NA", "Zoë"], 12),
            "session": np.tile(np.repeat(["a", "b"], 6), 4),
            "frame": np.tile(np.arange(6), 8),
            "e1": rng.normal(size=48).round(4),
            "e2": rng.normal(size=48).round(4),
        }
    )


def read(path, **choice):
    return read_data(path, Choice(**choice))


def by_id(path):
    prepared = prepare(read(path))
    return pd.DataFrame(prepared.surface.values, prepared.surface.ids).sort_index()


SAVERS = {
    "index": lambda t, path: t.to_csv(path),
    "shuffled": lambda t, path: t.sample(frac=1, random_state=0).to_csv(path),
    "european": lambda t, path: t.to_csv(
        path, sep=";", decimal=",", encoding="cp1252", index=False
    ),
    "utf-16": lambda t, path: t.rename(columns=str.upper).to_csv(path, sep="\t", encoding="utf-16"),
    "gzip": lambda t, path: path.write_bytes(gzip.compress(f"Title\n\n{t.to_csv()}".encode())),
    "parquet": lambda t, path: t.sample(frac=1, random_state=0).to_parquet(path),
    "lists": lambda t, path: (
        t.iloc[:, :3].assign(v=t.iloc[:, 3:].to_numpy().tolist()).to_parquet(path)
    ),
    "seconds": lambda t, path: (
        t.assign(time=t["frame"] / 30).drop(columns="frame")[::-1].to_csv(path)
    ),
    "dates": lambda t, path: t.assign(frame=pd.to_datetime(t["frame"], unit="s"))[::-1].to_csv(
        path
    ),
}


@pytest.mark.parametrize("form", SAVERS)
def test_an_ordinary_file_reads_as_its_clean_twin(table, tmp_path, form):
    table.to_csv(tmp_path / "clean", index=False)
    SAVERS[form](table, tmp_path / "other")
    assert read(tmp_path / "other").samples["person"].nunique() == 4
    pd.testing.assert_frame_equal(by_id(tmp_path / "other"), by_id(tmp_path / "clean"))


def test_ids_and_clocks_are_left_out_unless_they_are_named(table, tmp_path):
    rng = np.random.default_rng(1)
    more = {"subject_id": 1, "path": "a.png", "Timestamp (ms)": 5, "counter": np.arange(48)}
    more |= {"elapsed": 0.1 * table["frame"], "dwell_time": rng.random(48), "token_id": 3}
    table.assign(**more).to_csv(path := tmp_path / "t.csv", index=False)
    data = read(path)
    assert data.columns["left out"] == ["subject_id", "path", "timestamp", "counter", "elapsed"]
    assert (data.columns["numbers"], data.columns["tokens"]) == (
        ["e1", "e2", "dwell_time"],
        ["token_id"],
    )
    assert "subject_id" in data.notes[0]
    assert read(path, columns=["e?,counter"], exclude=["e2"]).columns["numbers"] == [
        "e1",
        "counter",
    ]


def test_a_name_alone_neither_hides_a_feature_nor_makes_it_a_token(table, tmp_path):
    rng = np.random.default_rng(2)
    more = {"asymmetry_index": rng.random(48), "aoi_dwell_ms": rng.integers(0, 5, 48)}
    more |= {"gaze_bin": rng.permutation(48), "subjectID": 3, "tokens": [[1, 2], [2, 2]] * 24}
    table.assign(**more).to_parquet(path := tmp_path / "t.parquet")
    data = read(path)
    assert data.columns["numbers"] == ["e1", "e2", "asymmetry_index", "aoi_dwell_ms", "gaze_bin"]
    assert (data.columns["left out"], data.tokens) == (["subjectid"], 2)
    assert "«aoi_dwell_ms, gaze_bin»" in data.notes[1]
    assert "left out" not in read(path, include=["subjectID"]).columns
    chosen = read(path, columns=["e1"], categorical=["aoi_dwell_ms"]).columns
    assert (chosen["numbers"], chosen["tokens"], len(chosen["left out"])) == (
        ["e1"],
        ["aoi_dwell_ms"],
        5,
    )


def test_tokens_are_categories_however_they_are_written(table, tmp_path):
    table.assign(cell=["7", "7.0", "NA", "", "x", "70"] * 8).to_csv(path := tmp_path / "t.csv")
    data = read(path, columns=["cell"], categorical=["*"])
    assert pd.factorize(data.values[:6, 0])[0].tolist() == [0, 0, 1, 1, 2, 3]
    assert prepare(data).surface.metadata == {"kind": "token", "vocabulary": 4}


@pytest.mark.parametrize(
    ("change", "choice", "words"),
    [
        (lambda t: t.assign(note="x"), {}, "row 2, column 'note'.*--categorical note"),
        (lambda t: t.assign(e1=np.inf), {}, "row 2, column 'e1'"),
        (lambda t: t.rename(columns={"session": "session_id"}), {}, "Use --session session_id"),
        (lambda t: t.rename(columns={"person": "who"}), {}, "lacks the column 'person'"),
        (lambda t: t, {"renamed": {"session": "day"}}, "--session.*matches 'day'"),
        (lambda t: t, {"columns": ["e3"]}, "matches 'e3'"),
        (lambda t: t, {"categorical": ["*"]}, "'e1'.*hardly repeat"),
        (lambda t: t.iloc[:, :3], {}, "no column is left"),
        (lambda t: t.assign(frame=t["frame"].where(t.index != 4)), {}, "row 6, column 'frame'"),
        (
            lambda t: t.assign(session=t["session"].where(t.index != 4)),
            {},
            "row 6, column 'session'",
        ),
    ],
)
def test_a_doubtful_table_is_refused(table, tmp_path, change, choice, words):
    change(table).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match=words):
        read(tmp_path / "t.csv", **choice)


def test_untidy_rows_and_columns_change_nothing(tmp_path):
    rng = np.random.default_rng(0)
    clean = pd.DataFrame({"person": ["007", "7", "NA", "Zoë"] * 6, "time": np.arange(24) // 4})
    clean[["a", "b"]] = rng.normal(size=(24, 2)).round(3)
    clean.loc[[3, 9], "a"] = np.nan
    untidy = pd.concat([clean, clean[:5]]).fillna({"a": -32768}).sample(frac=1, random_state=0)
    untidy = untidy.rename(columns={"time": "Time ms", "a": "emb[0]", "b": "emb[1]"})
    clean.to_csv(tmp_path / "clean.csv", index=False)
    untidy.reset_index(names="Unnamed: 0").to_excel(tmp_path / "untidy.xlsx")
    twin, found = (
        prepare(read_data(tmp_path / name, Choice(columns=columns)))
        for name, columns in (("clean.csv", ()), ("untidy.xlsx", ["*0", "*1"]))
    )
    assert len(found.surface.ids) == 24
    np.testing.assert_array_equal(found.surface.take(twin.surface.ids), twin.surface.values)


def trials(clock, times):
    """Two people, each with three trials of ten rows."""
    values = np.random.default_rng(0).normal(size=60)
    return pd.DataFrame({"person": np.repeat(["a", "b"], 30), clock: times, "e": values})


def test_a_clock_per_trial_does_not_deal_the_trials_into_one_another(tmp_path):
    path, times = tmp_path / "table.csv", np.tile(np.arange(10) * 20.0, 6) + np.arange(60) / 100
    trials("time_ms", times).to_csv(path)
    assert read(path).samples["frame"].tolist() == list(range(60))
    assert read(path).columns["left out"] == ["time_ms"]
    trials("time", times).to_csv(path)
    assert "The column time starts again" in read(path).notes[0]
    for order in (np.random.default_rng(0).permutation(60), np.r_[15:60, :15]):
        trials("time_ms", order).to_csv(path)
        assert (read(path).samples["frame"].tolist(), read(path).notes) == (order.tolist(), [])


def test_a_sentinel_is_no_place_in_time(tmp_path):
    trials("time", [*range(59), -32768]).to_csv(tmp_path / "table.csv")
    with pytest.raises(InputError, match="row 61, column 'time': '-32768' is missing"):
        read(tmp_path / "table.csv")


def test_only_a_first_column_of_whole_numbers_is_readrs_index(table, tmp_path):
    table.rename(columns={"e1": "-1"}).to_csv(tmp_path / "table.csv", index=False)
    assert read(tmp_path / "table.csv").columns["numbers"] == ["_1", "e2"]
    table[::-1].to_csv(tmp_path / "table.csv", index_label="...1")
    assert read(tmp_path / "table.csv").columns["numbers"] == ["e1", "e2"]


def test_a_parquet_file_with_too_many_rows_is_refused_before_it_is_read(tmp_path, monkeypatch):
    pd.DataFrame({"person": ["a", "b"] * 6, "x": 0.5}).to_parquet(tmp_path / "t.parquet")
    monkeypatch.setattr("gazeleak.io.arrow_tables.MAX_ROWS", 11)
    monkeypatch.delattr("pyarrow.parquet.ParquetFile.read")
    with pytest.raises(InputError, match="over 11 rows"):
        read_data(tmp_path / "t.parquet", Choice())


def test_a_damaged_parquet_file_is_refused_without_a_traceback(tmp_path, table):
    table.to_parquet(path := tmp_path / "t.parquet", compression=None)
    whole, refused = path.read_bytes(), 0
    for place in range(0, len(whole), 11):
        path.write_bytes(whole[:place] + b"\xff" * 4 + whole[place + 4 :])
        try:
            read_data(path, Choice())
        except InputError:
            refused += 1
    assert refused > 50


def test_a_row_of_totals_gets_a_note(tmp_path, table):
    table.loc[len(table)] = ["Total", None, 0, *table[["e1", "e2"]].sum()]
    table.to_csv(tmp_path / "a.csv", index=False)
    assert any("summary" in note for note in read_data(tmp_path / "a.csv", Choice()).notes)
