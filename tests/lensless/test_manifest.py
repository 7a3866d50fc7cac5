import numpy as np
import pytest
from PIL import Image

from gazeleak.io.errors import InputError
from gazeleak.lensless.readers.index import check_images, to_samples
from gazeleak.lensless.readers.manifest import read as read_manifest
from gazeleak.lensless.roles import assign_roles
from gazeleak.lensless.samples import GAZE
from planted import gallery


def listing(tmp_path, text):
    (tmp_path / "frames.csv").write_text(text)
    return read_manifest(tmp_path / "frames.csv")


def test_frames_follow_the_natural_order_of_their_paths(tmp_path):
    text = "path,person\nb\\f10.png,7\nb\\f2.png,7\na/f1.png,007\n"
    samples = to_samples(listing(tmp_path, text).frames)
    assert samples["path"].tolist() == ["a/f1.png", "b/f2.png", "b/f10.png"]
    assert samples["frame"].tolist() == [0, 0, 1]
    assert samples[["session", "recording", *GAZE]].isna().all(axis=None)
    assert samples["sample_id"].nunique() == 3


def test_ids_depend_on_neither_row_order_nor_file_names(tmp_path):
    first = to_samples(listing(tmp_path, "path,person,frame\na,p,0\nb,p,1\n").frames)
    second = to_samples(listing(tmp_path, "path,person,frame\nx,p,1\ny,p,0\n").frames)
    assert first["sample_id"].tolist() == second["sample_id"].tolist()


@pytest.mark.parametrize(
    "gaze",
    [
        "yaw,pitch\na,p,30,0\nb,p,0,-30\nc,p,,",
        "yaw (rad),pitch (rad)\na,p,0.523599,0\nb,p,0,-0.523599\nc,p,NA,NA",
        "gaze_x,gaze_y,gaze_z\na,p,0.5,0,0.866\nb,p,0,-0.5,0.866\nc,p,,,",
    ],
)
def test_gaze_is_right_up_and_forward(tmp_path, gaze):
    frames = listing(tmp_path, f"path,person,{gaze}\n").frames
    expected = [[0.5, 0, 0.866], [0, -0.5, 0.866], [np.nan] * 3]
    np.testing.assert_allclose(frames[GAZE], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("path,person\na,p\nb,\n", "row 3, column 'person': the cell is empty"),
        ("path,person\na,p\nx/../a,q\n", "row 3: it has the image of row 2"),
        ("path,person,frame\na,p,1\nb,p,1\n", "row 3: it has the person.* of row 2"),
        ("path,person,role\na,p,train\nb,p,gallery\n", "row 3.*both 'train' and 'gallery'"),
        ("path,person,role\na,p,test\n", "'test' is not a role.*perhaps 'gallery'"),
        ("path,person,session\na,p,1\nb,p,\n", "row 3, column 'session'"),
        ("path,person,session\na,p,1\nb,p,NA\n", "row 3, column 'session'"),
        ("path,person,session\na,p,1\nb,p,1.0\n", "may or may not be the same session"),
        ("path,person,yaw,pitch (rad)\na,p,1,1\n", "different units"),
        ("path,person,sesion\na,p,1\n", "looks like 'session'"),
        ("path,person,yaw\na,p,1\n", "'pitch' is missing"),
        ("path,person,yaw,pitch\na,p,1,1\nb,p,1,\n", "row 3: only part"),
        ("path,person,yaw,pitch\na,p,150,1\n", "beyond 90"),
        ("path,person,gaze_x,gaze_y,gaze_z\na,p,0,0,2\n", "not a unit vector"),
        ("path,person,gaze_x,gaze_y,gaze_z\na,p,0,0,-1\n", "backwards"),
        ("path,person,gaze_x,gaze_y,gaze_z,yaw,pitch\na,p,0,0,1,9,0\n", "disagrees"),
    ],
)
def test_a_bad_manifest_is_refused_with_place_and_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=rf"frames\.csv.*{words}"):
        listing(tmp_path, text)


def test_doubts_become_notes(tmp_path):
    notes = listing(tmp_path, "path,person,yaw,pitch,age\na,p,0.2,0.1,31\nb,P,0,0,31\n").notes
    for note, words in zip(notes, ["not used: «age»", "only in case", "radians"], strict=True):
        assert words in note


def test_every_bad_image_is_reported_at_once_and_copies_are_noted(tmp_path):
    for name in "abc":
        Image.new("L", (12, 8), 9).save(tmp_path / f"{name}.png")
    frames, notes = listing(tmp_path, "path,person\na.png,p\nb.png,p\nc.png,p\n").frames, []
    assert check_images(frames, tmp_path, notes).size == (12, 8)
    assert notes[0].startswith("2 frames repeat")
    (tmp_path / "a.png").unlink()
    (tmp_path / "c.png").write_bytes((tmp_path / "b.png").read_bytes()[:45])
    with pytest.raises(
        InputError, match=r"row 2: .*a\.png.*no such file.*\n.*row 4: .*c\.png.*truncated"
    ):
        check_images(frames, tmp_path, [])


@pytest.mark.parametrize(
    ("people", "expected"),
    [(360, [288, 36, 36]), (240, [180, 24, 36]), (15, [5, 2, 8]), (3, [0, 0, 3])],
)
def test_counts_of_roles_follow_the_data(defaults, people, expected):
    frames = gallery(people, frames=8)
    roles = assign_roles(frames, defaults.lensless.split, "f.csv", [])
    assert [
        list(roles.values()).count(role) for role in ("train", "validation", "gallery")
    ] == expected
    assert assign_roles(frames[::-1], defaults.lensless.split, "f.csv", []) == roles


def test_people_with_too_few_frames_never_join_the_gallery(defaults):
    split = defaults.lensless.split
    frames = gallery(8, frames=8).query("person in ('p1', 'p6') or frame < 3")
    roles = assign_roles(frames, split, "f.csv", [])
    assert {person for person, role in roles.items() if role == "gallery"} == {"p1", "p6"}
    with pytest.raises(InputError, match="too few frames for p0, p2"):
        assign_roles(frames.assign(role="gallery"), split, "f.csv", [])
    with pytest.raises(InputError, match=r"f\.csv: too few frames"):
        assign_roles(frames.query("person != 'p1'"), split, "f.csv", [])


def test_named_roles_without_validation_borrow_from_train(defaults):
    frames, notes = gallery(5, frames=8), []
    frames["role"] = np.where(frames["person"] < "p2", "gallery", "train")
    roles = assign_roles(frames, defaults.lensless.split, "f.csv", notes)
    assert sorted(roles.values()) == ["gallery", "gallery", "train", "train", "validation"]
    assert len(notes) == 1
