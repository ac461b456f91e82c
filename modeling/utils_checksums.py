"""SHA-256 checksums of a stored model's binary files, which detect damage that still parses."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

# The key, in config.json and processor_config.json, of a mapping from file names to checksums.
CHECKSUMS_KEY = "checksums"


def compute_checksum(path: Path) -> str:
    """Return the hexadecimal SHA-256 digest of the file at `path`.

    Args:
        path: The file to read.

    Returns:
        64 hexadecimal digits.
    """
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_checksums(config_path: Path, pattern: str) -> None:
    """Add to the JSON file at `config_path` the checksums of the files in its directory that match `pattern`.

    Args:
        config_path: The JSON file, which is rewritten.
        pattern: A glob pattern.
    """
    config = json.loads(config_path.read_bytes())
    config[CHECKSUMS_KEY] = {path.name: compute_checksum(path) for path in config_path.parent.glob(pattern)}
    config_path.write_text(json.dumps(config, indent=2, sort_keys=True) + "\n", encoding="utf-8")


def verify_checksum(path: Path, expected: str) -> None:
    """Raise `ValueError` unless the file at `path` has the checksum `expected`.

    Args:
        path: The file to read.
        expected: The stored result of `compute_checksum`.
    """
    if compute_checksum(path) != expected:
        raise ValueError(
            f"{path} does not match its stored checksum, so it is damaged or was edited; copy or download it again"
        )


def verify_checksums(directory: Path, checksums: Mapping[str, str] | None) -> None:
    """Verify the files of a stored model.

    Args:
        directory: The model's directory.
        checksums: The expected checksums by file name, or None for a model that was saved without them.

    Raises:
        ValueError: A file does not match its checksum.
    """
    for name, expected in (checksums or {}).items():
        verify_checksum(directory / Path(name).name, expected)
