"""The catalogue of eye trackers' exports. A new one is one entry here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Device:
    """`format` holds keys of `streams.format`. A device may have several entries, one per export.

    `header` holds patterns, between spaces, that must all be found in one of a file's first lines.
    By then that line is in lower case, and has lost all but its letters and digits.
    """

    name: str
    header: str
    format: Mapping[str, Any]


def _xyz(pattern: str, order: str = "xyz") -> list[str]:
    return [pattern.format(axis) for axis in order]


X_LEFT, UNITY = ["left", "up", "forward"], ["right", "up", "forward"]
NEON = {
    **{"time": "timestamp", "time_unit": "ns", "valid": "worn", "blink": "blink id"},
    **{"gaze": ["azimuth", "elevation"], "gaze_kind": "angles", "euler_order": "ZXY"},
    **{"head": _xyz("quaternion {}", "xyzw"), "head_axes": ["right", "forward", "up"]},
}
PRO_LAB = {
    **{"time": "Recording timestamp", "time_unit": "us", "rows": {"Sensor": "Eye Tracker"}},
    **{"gaze": _xyz("Gaze direction left {}"), "valid": "Validity left"},
}
ARIA = {
    **{"time": "tracking_timestamp_us", "time_unit": "us", "axes": X_LEFT},
    **{"gaze_kind": "tangent", "angle_unit": "rad"},
    **{"head": _xyz("q{}_world_device", "xyzw"), "head_axes": ["down", "left", "forward"]},
}
SMI = {"time_unit": "us", "gaze_kind": "pixels", "rows": {"Type": "SMP"}}

DEVICES = [  # the first that fits a file is taken
    Device(
        "pupil-core",
        "gazetimestamp confidence normposx",
        {"time": "gaze_timestamp", "valid": "confidence", "min_confidence": 0.6}
        | {"gaze": _xyz("gaze_point_3d_{}"), "gaze_kind": "point"}
        | {"axes": ["right", "down", "forward"]},
    ),
    Device("neon", "timestampns gazexpx azimuthdeg", NEON),
    Device("pupil-invisible", "timestampns gazexpx azimuthdeg", NEON),
    Device("tobii-pro-lab", "recordingtimestamp gazepoint3dx", PRO_LAB | {"axes": X_LEFT}),
    Device(
        "tobii-pro-lab",
        "recordingtimestamp gazedirectionleftx",
        PRO_LAB | {"axes": ["right", "down", "back"]},
    ),
    Device(
        "tobii-glasses-2",
        "ts gidx",
        {"time": "ts", "time_unit": "us", "gaze": _xyz("gd_{}"), "axes": X_LEFT, "eye": "eye"}
        | {"valid": "s", "valid_codes": [0], "rows": {"gd_x": "*"}},
    ),
    Device(
        "tobii-glasses-3",
        "typegaze timestamp data",
        {"time": "timestamp", "gaze": _xyz("data.eyeleft.gazedirection.{}"), "axes": X_LEFT}
        | {"rows": {"type": "gaze"}},
    ),
    Device(
        "aria",
        "trackingtimestampus (?<!left)(?<!right)yawradscpf",
        ARIA | {"gaze": ["yaw_rads_cpf", "pitch_rads_cpf"]},
    ),
    Device(
        "aria",
        "trackingtimestampus leftyawradscpf",
        ARIA | {"gaze": ["left_yaw_rads_cpf", "pitch_rads_cpf"]},
    ),
    Device(
        "vive",
        "eyevalidl gazedirectlx",
        {"time": "time_stamp", "time_unit": "ms", "valid": "eye_valid_L", "valid_codes": [31]}
        | {"gaze": _xyz("gaze_direct_L.{}"), "axes": X_LEFT}
        | {"head": _xyz("helmet_rot_{}", "yxz"), "head_axes": UNITY},
    ),
    Device(
        "pico",
        "timeline combineeyegazevectorx",
        {"time": "Timeline", "valid": "Left Eye Pose Status", "valid_codes": [52]}
        | {"gaze": _xyz("Combine Eye Gaze Vector.{}"), "head": _xyz("Head Rotation.{}", "yxz")},
    ),
    Device(
        "varjo",
        "rawtimestamp gazeforwardx",
        {"time": "raw_timestamp", "time_unit": "ns", "gaze": _xyz("gaze_forward_{}")}
        | {"valid": "status", "valid_codes": [2]},
    ),
    Device(
        "varjo",
        "capturetime combinedgazeforward",
        {"time": "CaptureTime", "time_unit": "ns", "gaze": ["CombinedGazeForward"]}
        | {"valid": "GazeStatus", "valid_codes": ["valid"], "head": ["HMDRotation"]},
    ),
    Device(
        "gazepoint",
        "time bpogx bpogy",
        {"gaze": ["BPOGX", "BPOGY"], "gaze_kind": "shares", "valid": "BPOGV"},
    ),
    Device("smi", "time type lporx", SMI | {"gaze": ["L POR X", "L POR Y"]}),
    Device("smi", "time type rporx", SMI | {"gaze": ["R POR X", "R POR Y"]}),
    Device(
        "eyelink",
        "^convertedfrom.+edf|^samplesgaze(left|right)",
        {"time_unit": "ms", "gaze": ["x", "y"], "gaze_kind": "pixels"},
    ),
    Device(
        "bids",
        "^bidscolumns xcoordinate",
        {"time": "timestamp", "time_unit": "ms"}
        | {"gaze": ["x_coordinate", "y_coordinate"], "gaze_kind": "pixels"},
    ),
    Device(
        "gazebase",
        "^nxyval",
        {"time": "n", "time_unit": "ms", "gaze": ["x", "y"], "gaze_kind": "angles"}
        | {"valid": "val", "valid_codes": [0]},
    ),
]
DEVICE_NAMES = list(dict.fromkeys(device.name for device in DEVICES))
