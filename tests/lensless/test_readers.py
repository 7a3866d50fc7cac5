import json

import numpy as np
import pytest
from scipy.io import savemat

from gazeleak.audit.protocols import make_folds
from gazeleak.config.load import load_config
from gazeleak.io.errors import InputError
from gazeleak.lensless.readers import folders, mpiigaze, openeds2019, openeds2020
from gazeleak.lensless.readers.index import check_images, to_samples
from gazeleak.lensless.samples import GAZE, read_frames
from gazeleak.plan.survey import survey_frames
from trees import openeds2020 as write_openeds2020
from trees import save

DOT = np.zeros((4, 4), np.uint8)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def listed(reader, root, **options):
    """A reader's frames, which must be just the images that the run's fingerprint covers."""
    source = reader.__name__.rpartition(".")[2]
    section = {"frames": {"source": source, "path": str(root)}} | (
        {source: options} if options else {}
    )
    settings = load_config({"lensless": section}).lensless
    listing = reader.read(root, getattr(settings, source, None))
    check_images(listing.frames, root, listing.notes)
    surveyed = {
        path
        for path in survey_frames(settings).files.paths
        if path.suffix.lower() in (".png", ".mat")
    }
    assert {root / name for name in listing.frames["path"]} == surveyed
    return to_samples(listing.frames), listing


def test_openeds2020_joins_labels_by_frame_and_calls_clips_recordings(tmp_path):
    truth = write_openeds2020(tmp_path, clips=3, frames=9)
    (tmp_path / "train" / "sequences" / "7301" / "._003.png").write_text("macOS")
    samples, listing = listed(openeds2020, tmp_path)
    np.testing.assert_allclose(samples[GAZE], truth[GAZE])
    assert samples["frame"].tolist() == list(range(3, 12)) * 3
    assert samples["person"].tolist() == samples["recording"].tolist()
    assert samples["session"].isna().all()
    assert listing.identity == "recording"


def test_the_choice_of_clips_is_seeded_and_prefers_train(tmp_path):
    write_openeds2020(tmp_path, clips=8, frames=1)
    write_openeds2020(tmp_path, clips=2, frames=1, split="test")

    def chosen(**options):
        return set(listed(openeds2020, tmp_path, **options)[0]["recording"])

    assert chosen(clips=3) < chosen(clips=4) != chosen(clips=4, seed=1)
    assert {clip[:4] for clip in chosen(clips=8)} == {"trai"}
    assert len(chosen(clips=360)) == 10


def test_a_table_of_people_makes_clips_their_recordings(tmp_path):
    write_openeds2020(tmp_path, clips=4, frames=2, first=11)
    (tmp_path / "who.csv").write_text("Clip;Person;Session\n13;007;b\ntrain/0011;007;a\n0012;7;a\n")
    samples, listing = listed(openeds2020, tmp_path, people=str(tmp_path / "who.csv"))
    assert samples[["person", "session", "recording"]].drop_duplicates().to_numpy().tolist() == [
        ["007", "a", "train/0011"],
        ["007", "b", "train/0013"],
        ["7", "a", "train/0012"],
    ]
    assert listing.identity == "person"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (
            "who.csv",
            "clip,person\n7301,a\n",
            "row 2, column 'clip': '7301' could be train/7301, test",
        ),
        ("who.csv", "clip,person\n9,a\n", "'9' is not a clip"),
        ("who.csv", "clip,person\n7302,a\ntrain/7302,b\n", "row 3.*listed twice"),
        ("train/labels/7302.txt", "3,0,0,1\n003,0,0,1\n", "row 2: frame 3 is labelled twice"),
        ("train/labels/7302.txt", "3,0,0,9\n", "row 1: its gaze is not a unit vector"),
        ("train/labels/7302.txt", "3,0,0\n", "row 1: it has 3 cells"),
        ("train/sequences/7302/003 copy.png", "", "not a frame number"),
        ("train/sequences/7302/3.png", "", "not a frame number of its own"),
    ],
)
def test_doubtful_openeds2020_input_is_refused(tmp_path, name, text, words):
    write_openeds2020(tmp_path, clips=2, frames=1)
    write_openeds2020(tmp_path, clips=1, frames=1, split="test")
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=words):
        listed(openeds2020, tmp_path, people=str(tmp_path / name) if name == "who.csv" else None)


def test_openeds2019_takes_its_people_from_the_mappings(tmp_path):
    for split, person in (("train", "U111"), ("test", "U7")):
        entry = {"id": person, "sequence_images": ["10.png", "9.png", "11.png"]}
        entry |= {"semantic_segmenation_images": ["0.png"], "generative_images": []}
        (tmp_path / f"OpenEDS_{split}_userID_mapping_to_images.json").write_text(
            json.dumps([entry])
        )
        save(tmp_path / "Semantic_Segmentation_Dataset" / split / "images" / "0.png", DOT)
        for name in entry["sequence_images"]:
            save(tmp_path / "Sequence_Dataset" / split / name, DOT)
    samples, _ = listed(openeds2019, tmp_path, frames=2)
    assert samples["person"].tolist() == ["U7", "U7", "U111", "U111"]
    assert samples["path"].tolist()[:2] == [f"Sequence_Dataset/test/{n}.png" for n in (9, 10)]
    assert samples[["session", "recording", *GAZE]].isna().all(axis=None)
    assert len(listed(openeds2019, tmp_path, subset="segmentation")[0]) == 2
    with pytest.raises(InputError, match="no folder Generative_Dataset"):
        listed(openeds2019, tmp_path, subset="generative")


def write_day(path, frames):
    """Both eyes look 10 degrees along yaw and 5 along pitch, and have a bright left edge."""
    yaw, pitch = np.radians([10, 5])
    gaze = [-np.cos(pitch) * np.sin(yaw), -np.sin(pitch), -np.cos(pitch) * np.cos(yaw)]
    images = np.zeros((frames, 36, 60), np.uint8)
    images[:, :, 0] = 100 + np.arange(frames)[:, None]
    eye = {"image": images, "gaze": np.tile(gaze, (frames, 1)), "pose": np.zeros((frames, 3))}
    path.parent.mkdir(parents=True, exist_ok=True)
    savemat(path, {"data": {"left": eye, "right": eye}, "filenames": ["0001.jpg"]})


def test_mpiigaze_mirrors_right_eyes_and_makes_days_sessions(tmp_path):
    for person in ("p00", "p01"):
        for day, frames in (("day01", 9), ("day02", 1)):
            write_day(tmp_path / "Data" / "Normalized" / person / f"{day}.mat", frames)
    samples, _ = listed(mpiigaze, tmp_path, frames_per_day=5)
    assert samples["sample_id"].nunique() == len(samples) == 2 * 2 * (5 + 1)
    assert samples["frame"].tolist()[:12:2] == [0, 2, 4, 6, 8, 0]
    for row, image in zip(samples.itertuples(), read_frames(samples, tmp_path), strict=True):
        is_left = row.eye == "left"
        assert (row.yaw, row.pitch) == pytest.approx((10 if is_left else -10, 5))
        assert image[0, 0 if is_left else -1] == 100 + row.frame
    ((fold,),) = make_folds("cross_session", samples, [0], 0.1)
    assert set(samples.set_index("sample_id").loc[list(fold.evaluation), "session"]) == {"day02"}
    assert set(listed(mpiigaze, tmp_path, eyes="right")[0]["eye"]) == {"right"}


def test_a_truncated_day_is_named(tmp_path):
    write_day(path := tmp_path / "p00" / "day01.mat", 3)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(InputError, match=r"day01\.mat: it is not a MATLAB file"):
        listed(mpiigaze, tmp_path)


def test_folders_name_people_and_sessions(tmp_path):
    root = tmp_path / "eyes"
    for name in ("007/mon/f10.PNG", "007/mon/f2.png", "007/tue/f1.png", "7/mon/f1.png"):
        save(root / name, DOT)
    for name in ("007/mon/Thumbs.db", "007/.DS_Store", "007/mon/._f2.png", "7/consent.txt"):
        (root / name).write_text("")
    samples, listing = listed(folders, root)
    assert samples["path"].tolist() == [
        "007/mon/f2.png",
        "007/mon/f10.PNG",
        "007/tue/f1.png",
        "7/mon/f1.png",
    ]
    assert samples["session"].tolist() == ["mon", "mon", "tue", "mon"]
    assert samples["recording"].isna().all()
    assert any("«7/consent.txt»" in note for note in listing.notes)
    save(root / "7" / "f1.png", DOT)
    with pytest.raises(InputError, match=r"7/f1\.png: it is not in a folder person/session"):
        listed(folders, root)


@pytest.mark.parametrize("reader", [folders, openeds2020, openeds2019, mpiigaze])
def test_a_wrong_folder_is_named(tmp_path, reader):
    with pytest.raises(InputError, match="nowhere: it"):
        listed(reader, tmp_path / "nowhere")


def test_openeds2019_passes_over_masks_and_packed_sequences(tmp_path):
    for split, name in (("train", "1.png"), ("test", "2.npy")):
        entry = {"id": split, "sequence_images": ["9.png"], "generative_images": [name]}
        (tmp_path / f"OpenEDS_{split}_userID_mapping_to_images.json").write_text(
            json.dumps([entry])
        )
    save(tmp_path / "Generative_Dataset" / "train" / "1.png", DOT)
    (tmp_path / "Sequence_Dataset").mkdir()
    (tmp_path / "Sequence_Dataset" / "train_1.tar.gz").touch()
    assert listed(openeds2019, tmp_path)[0]["path"].tolist() == ["Generative_Dataset/train/1.png"]
    with pytest.raises(InputError, match=r"only packed parts\. Unpack"):
        listed(openeds2019, tmp_path, subset="sequence")
