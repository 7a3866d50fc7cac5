"""The catalogue of readers. A new one is a file in its study's readers/, and an entry here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReaderInfo:
    """`code` is the `module:function` in the study's readers/ that reads a source.

    The function is given the config's `path`, and then the study's section named by `options`.
    `files` are patterns for all that it reads in that folder, so that a change to them is seen.
    """

    code: str
    files: tuple[str, ...] = ()
    options: str | None = None


CSV, NESTED_CSV = ("*.csv", "*.csv.gz"), ("*/*.csv", "*/*.csv.gz")
FRAME_READERS = {
    "synthetic": ReaderInfo("", options="synthetic"),  # rendered, not read
    "manifest": ReaderInfo("manifest:read"),
    "folders": ReaderInfo("folders:read"),
    "openeds2020": ReaderInfo("openeds2020:read", options="openeds2020"),
    "openeds2019": ReaderInfo(
        "openeds2019:read", ("OpenEDS_*_userID_mapping_to_images.json",), "openeds2019"
    ),
    "mpiigaze": ReaderInfo(
        "mpiigaze:read",
        tuple(f"{top}p[0-9]*/day[0-9]*.mat" for top in ("Data/Normalized/", "Normalized/", "")),
        "mpiigaze",
    ),
}
RECORDING_READERS = {
    "synthetic": ReaderInfo("synthetic:generate", options="synthetic"),
    "manifest": ReaderInfo("manifest:read_manifest", options="format"),
    "stream_folders": ReaderInfo("folders:read_folders", ("*/*", "*/*/*"), "format"),
    "gazebase": ReaderInfo(
        "named_files:read_gazebase", ("**/S_????_S?_???.csv", "**/S_????_S?_???.csv.gz")
    ),
    "gear": ReaderInfo("named_files:read_gear", CSV),
    "eyenavgs": ReaderInfo("named_files:read_eyenavgs", NESTED_CSV),
    "gazebasevr": ReaderInfo("named_files:read_gazebasevr", CSV + NESTED_CSV),
    "holoassist": ReaderInfo(
        "holoassist:read_holoassist",
        (
            *("*/Export_py/Eyes/Eyes_sync.txt", "*/Export_py/Head/Head_sync.txt"),
            *("*annotation*.json", "*annotation*.json.gz"),
        ),
        "holoassist",
    ),
}
