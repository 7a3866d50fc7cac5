"""Checks on a config file that YAML's own reading, and so Snakemake's, would not make."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from gazeleak.io.errors import InputError, bad_input, raise_all


def check_config_file(path: Path) -> None:
    """Refuse a file that is not a section of keys, or that repeats one and so loses settings."""
    if not path.is_file():
        raise bad_input(
            path, "there is no such config file", "Correct it; targets go before --configfile"
        )
    try:
        root = yaml.compose(path.read_text(encoding="utf-8"), Loader=yaml.SafeLoader)
    except (OSError, UnicodeDecodeError):  # Snakemake reads no other encoding
        raise bad_input(path, "it cannot be read as UTF-8", "Save it so") from None
    except yaml.MarkedYAMLError as error:
        place = f"{path}, line {error.problem_mark.line + 1}" if error.problem_mark else path
        raise bad_input(
            place, f"it is not YAML ({error.problem})", "Check its indentation"
        ) from None
    except yaml.YAMLError:
        raise bad_input(path, "it is not YAML", "Save it as plain text") from None
    if not isinstance(root, yaml.MappingNode):
        raise bad_input(path, "it holds no keys", "Give it at least one, such as 'name: mine'")
    raise_all(list(_repeats(path, root)))


def _repeats(path: Path, section: yaml.MappingNode) -> Iterator[InputError]:
    seen = set()
    for key, value in section.value:
        if str(key.value) in seen:
            place = f"{path}, line {key.start_mark.line + 1}"
            yield bad_input(place, f"the key '{key.value}' is given twice", "Join the two")
        seen.add(str(key.value))
        if isinstance(value, yaml.MappingNode):
            yield from _repeats(path, value)
