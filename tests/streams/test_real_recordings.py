import numpy as np
import pandas as pd
import pytest
import yaml

from gazeleak import angles
from gazeleak.config.home import HOME
from gazeleak.streams import geometry
from gazeleak.streams.cleaning import selection
from gazeleak.streams.readers import holoassist
from gazeleak.streams.readers.manifest import read_manifest
from gazeleak.streams.readers.named_files import read_eyenavgs, read_gear
from recordings import index_of, settings


def test_holoassists_annotations_give_the_papers_counts(defaults, real_data):
    people = {}
    for rule in ("prefix", "number"):
        events = holoassist.read_annotations(
            real_data / "holoassist" / "annotations-trainval.json.gz", rule
        )
        kept = events[~selection.rare_actions(events, defaults.streams.labels)].assign(dropped=None)
        for table, counts in ((events, (12542, 1758, 403)), (kept, (10212, 1754, 85))):
            assert (len(table), table["recording"].nunique(), table["action"].nunique()) == counts
        people[rule] = kept.loc[~selection.rare_people(kept), "person"].nunique()
    assert people == {"prefix": 323, "number": 206}


def test_a_real_holoassist_pose_is_upright_and_looks_down_at_the_table(real_data):
    head = geometry.to_matrices(
        holoassist.read_head(real_data / "holoassist" / "R007-7July-DSLR.Pose_sync.txt").values
    )
    assert -70 < angles.to_angles(head[:, :, 2])[1].mean() < -20
    assert np.abs(head[:, 1, 0]).mean() < 0.15  # the line between the ears is level


def linked(tmp_path, folder, patterns):
    for path in (path for pattern in patterns for path in folder.glob(pattern)):
        link = tmp_path / path.relative_to(folder)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(path)
    return tmp_path


def documented_format(name):
    """The mapping that docs/data.md gives for a data set."""
    block = (HOME / "docs" / "data.md").read_text().split(f"# {name}\n")[1].split("```")[0]
    return settings(**yaml.safe_load(block)["streams"]).format


@pytest.mark.parametrize(
    ("name", "read", "patterns"),
    [
        ("gear", read_gear, ["0[57]_*"]),
        ("eyenavgs", read_eyenavgs, ["alameda/user2[14]_*", "t[ra]*n/user2[14]_*"]),
    ],
)
def test_a_manifest_with_a_mapping_expresses_each_real_set(
    real_data, tmp_path, name, read, patterns
):
    corpus = read(linked(tmp_path, real_data / name, patterns))
    corpus.segments[["path", "person", "session", "recording", "action"]].to_csv(
        tmp_path / "m.txt", index=False
    )
    ours, mapped = (
        index_of(corpus),
        index_of(read_manifest(tmp_path / "m.txt", documented_format(name))),
    )
    pd.testing.assert_frame_equal(ours.samples, mapped.samples)
    np.testing.assert_array_equal(ours.segments, mapped.segments)

    # In the right frame the eye stays near the middle of its orbit, wherever the head points.
    yaw, pitch = angles.to_angles(np.concatenate(ours.segments)[:, :3])
    assert np.nanquantile(np.hypot(yaw, pitch), 0.95) < 32
    assert -18 < np.nanmean(pitch) < 0
    if name == "eyenavgs":
        assert set(ours.samples["action"]) == {"alameda", "train"}
        frozen = ours.account.dropna(subset="left_out")
        assert frozen[["path", "left_out"]].values.tolist() == [
            ["alameda/user24_alameda.csv.gz", "its gaze is frozen"]
        ]
