"""Write files and directories atomically, and validate output paths before any work starts."""

import errno
import os
import stat
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from .formats import is_known_extension

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_BITS_PER_PERMISSION_CLASS = 3


def _stat_regular_file(path: Path | None, stream_name: str = "stdin") -> os.stat_result | None:
    """Return the status of `path`, or of the standard stream if it is None. Return None unless it is a regular file."""
    try:
        status = path.stat() if path else os.fstat(getattr(sys, stream_name).fileno())
    except (OSError, ValueError, AttributeError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _check_writable(path: Path) -> None:
    # A rename ignores the permissions of the file that it replaces, and `os.access` is always true for root.
    if path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & _WRITE_BITS):
        raise PermissionError(errno.EACCES, "is write-protected, and was not replaced", str(path))


def check_output_paths(input_paths: Iterable[Path | None], output_paths: Iterable[Path | None]) -> None:
    """Reject outputs that would destroy a file.

    Files are compared by inode, so links and shell redirections count.

    Args:
        input_paths: Every file that the command reads. None is standard input.
        output_paths: Every file that it writes. None is standard output.

    Raises:
        ValueError: An output is also an input.
        PermissionError: An output is write-protected.
    """
    input_statuses = filter(None, map(_stat_regular_file, input_paths))
    input_ids = {(status.st_dev, status.st_ino) for status in input_statuses}
    for path in dict.fromkeys(output_paths):
        status = _stat_regular_file(path, "stdout")
        if status and (status.st_dev, status.st_ino) in input_ids:
            raise ValueError(f"{path or 'standard output'} is an input, and would be overwritten; give -o another path")
        if path:
            _check_writable(path)


def check_output_extension(path: Path, allowed: Collection[str]) -> None:
    """Reject an output path whose extension names another format than its content will have.

    Args:
        path: The output file. An extension that names no document format is accepted.
        allowed: The lower-case extensions, with their dots, that match the content.

    Raises:
        ValueError: The extension contradicts the content.
    """
    if is_known_extension(path.suffix) and path.suffix.lower() not in allowed:
        raise ValueError(
            f"{path}: the extension {path.suffix} contradicts the content of the output; use {' or '.join(allowed)}"
        )


@contextmanager
def atomic_output_path(path: Path) -> Iterator[Path]:
    """Create or replace a file or directory only once all of it is written.

    Args:
        path: The destination. Missing parents are created. A directory can replace only an empty directory.

    Yields:
        A temporary path with the same name, at which the caller creates the file or directory. Other users cannot
        read it. It is renamed to `path` on success, and removed on failure.
    """
    _check_writable(path)
    destination = Path(os.path.realpath(path))
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        staging_directory = TemporaryDirectory(prefix=".warraq-", suffix=".partial", dir=destination.parent)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    with staging_directory as directory_name:
        temporary_path = Path(directory_name) / destination.name
        yield temporary_path
        if temporary_path.is_dir() and destination.is_dir():
            destination.rmdir()  # Windows cannot rename onto an empty directory.
        temporary_path.replace(destination)


def _compute_permission_mask(status: os.stat_result, group_id: int) -> int:
    """Return the widest mode that gives a file of group `group_id` no more users than the file with `status` has."""
    mask = stat.S_IMODE(status.st_mode)
    if status.st_gid != group_id:
        mask &= ~stat.S_IRWXG | ((mask & stat.S_IRWXO) << _BITS_PER_PERMISSION_CLASS)
    return mask | stat.S_IRWXU


@contextmanager
def atomic_write(path: Path | None, source_paths: Iterable[Path | None] = ()) -> Iterator[BinaryIO]:
    """Open `path` for atomic writing. A file that is replaced keeps its mode, within the limit of `source_paths`.

    Args:
        path: The destination, or None for standard output.
        source_paths: The files that the content comes from, with None for standard input. The output gives the group
            and other users no permission that one of these denies.

    Yields:
        A binary file.
    """
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.exists() and not path.is_file():
        # A device or a pipe cannot be replaced.
        with path.open("wb") as file:
            yield file
        return
    with atomic_output_path(path) as temporary_path:
        with temporary_path.open("wb") as file:
            yield file
        new_status = temporary_path.stat()
        mode = stat.S_IMODE((_stat_regular_file(path) or new_status).st_mode)
        for source_status in filter(None, map(_stat_regular_file, source_paths)):
            mode &= _compute_permission_mask(source_status, new_status.st_gid)
        if mode != stat.S_IMODE(new_status.st_mode):
            temporary_path.chmod(mode)
