"""Plan which files a command reads, and where the result of each goes."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..documents import FORMATS, TEXT, detect_format
from ..documents.formats import is_known_extension
from ..documents.output_files import check_output_extension

STANDARD_STREAM = "-"
# Hidden files, and the lock files of Word and Excel.
_IGNORED_PREFIXES = (".", "~$")
_JSON_EXTENSIONS = (*FORMATS["json"].extensions, *FORMATS["jsonl"].extensions)


class Job(NamedTuple):
    """One file to convert.

    Attributes:
        input_path: The file, or None for standard input.
        output_path: Its destination, or None for standard output.
        format_name: The format that `--format` or the extension names, if any.
    """

    input_path: Path | None
    output_path: Path | None
    format_name: str | None

    @property
    def input_name(self) -> str:
        """The name of the input in messages."""
        return str(self.input_path or "standard input")


@dataclass
class Plan:
    """The work of one command.

    Attributes:
        jobs: The files to convert, in order.
        shadowed_paths: The resolved paths of files that are both in an input directory and in the output directory.
            Each is either a source or the result of an earlier run, so it is neither converted nor changed.
        warnings: Messages about files that were left out.
        errors: Messages about directories and links that could not be read.
    """

    jobs: list[Job] = field(default_factory=list)
    shadowed_paths: set[Path] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def resolve_path(path: Path) -> Path:
    """Return `path` without symbolic links. Unlike `Path.resolve`, this accepts a loop of links.

    Args:
        path: A path, which need not exist.

    Returns:
        The absolute path.
    """
    return Path(os.path.realpath(path))


def _walk_directory(directory: Path, errors: list[str], ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield the files under `directory`, following links. Append to `errors` what cannot be read."""
    resolved_directory = resolve_path(directory)
    if resolved_directory in ancestors:
        return  # A link to a directory that is already being walked.
    try:
        paths = sorted(path for path in directory.iterdir() if not path.name.startswith(_IGNORED_PREFIXES))
    except OSError as error:
        errors.append(f"{directory}: {error.strerror}")
        return
    for path in paths:
        try:
            path.stat()
        except OSError as error:
            errors.append(f"{path}: {error.strerror}")
            continue
        if path.is_dir():
            yield from _walk_directory(path, errors, ancestors | {resolved_directory})
        elif path.is_file():
            yield path


def _find_input_files(directory: Path, output_path: Path | None, accept_any_extension: bool, plan: Plan) -> list[Path]:
    paths = list(_walk_directory(directory, plan.errors))
    resolved_output = output_path and resolve_path(output_path)
    if resolved_output and not resolve_path(directory).is_relative_to(resolved_output):
        shadowed = {path: real for path in paths if (real := resolve_path(path)).is_relative_to(resolved_output)}
        plan.shadowed_paths.update(shadowed.values())
        paths = [path for path in paths if path not in shadowed]

    input_paths = [path for path in paths if accept_any_extension or detect_format(path)]
    other_paths = sorted(set(paths) - set(input_paths))
    if other_paths:
        extensions = ", ".join(sorted({path.suffix.lower() or "none" for path in other_paths}))
        plan.warnings.append(
            f"{directory}: left out {len(other_paths):,} in formats that Warraq does not read ({extensions}), "
            f"such as {other_paths[0].name}"
        )
    if not input_paths and not plan.errors:
        example = f", only others such as {other_paths[0].name}" if other_paths else ""
        raise ValueError(f"{directory} holds no file in a format that Warraq reads{example}")
    return input_paths


def _check_output_format(job: Job, as_json: bool, job_count: int) -> None:
    file_format = FORMATS[job.format_name or TEXT]
    if job.output_path is None:
        if file_format.is_binary and not as_json and (job_count > 1 or sys.stdout.isatty()):
            raise ValueError(f"{job.input_name} is converted to a {file_format.extensions[0]} file, which needs -o")
        return
    if as_json:
        check_output_extension(job.output_path, _JSON_EXTENSIONS)
        return
    if job.input_path and job.input_path.suffix.lower() == job.output_path.suffix.lower():
        return
    allowed_formats = [file_format]
    if job.format_name is None:
        # Input of no stated format passes through with its markup, so it may be in any text format.
        allowed_formats = [entry for entry in FORMATS.values() if not entry.is_binary]
    elif job.format_name == TEXT:
        allowed_formats.append(FORMATS["markdown"])
    elif not file_format.is_binary:
        allowed_formats.append(FORMATS[TEXT])
    check_output_extension(job.output_path, [extension for entry in allowed_formats for extension in entry.extensions])


def _get_output_paths(
    relative_paths: list[Path | None], output: str | None, needs_directory: bool, as_json: bool
) -> list[Path | None]:
    if output is None:
        return [None] * len(relative_paths)
    output_path = Path(output)
    if not (needs_directory or output_path.is_dir() or output.endswith(("/", "\\"))):
        return [output_path]
    if None in relative_paths:
        raise ValueError(f"standard input has no file name to use in the directory {output}; give -o a file")
    if output_path.is_file():
        raise ValueError(f"-o {output} is a file, and several inputs need a directory")
    extra_extension = ".json" if as_json else ""
    output_paths = [output_path / f"{path}{extra_extension}" for path in relative_paths]
    for path, input_count in Counter(map(resolve_path, output_paths)).items():
        if input_count > 1:
            raise ValueError(f"{input_count} inputs have the same name, and would replace each other as {path}")
    return list(output_paths)


def plan_jobs(input_names: Sequence[str], output: str | None, format_name: str | None, as_json: bool) -> Plan:
    """Expand directories, and assign each input its output path.

    Args:
        input_names: Files and directories. "-", or no name at all, is standard input.
        output: A file or a directory. "-" or None is standard output.
        format_name: The format of every input, or None to go by their extensions.
        as_json: Whether results are JSON instead of the format of their input.

    Returns:
        The plan.

    Raises:
        ValueError: The inputs do not fit `output`, or a directory has no file to convert.
    """
    plan = Plan()
    output = None if output == STANDARD_STREAM else output
    named_paths = [None if name == STANDARD_STREAM else Path(name) for name in input_names or [STANDARD_STREAM]]
    needs_directory = len(named_paths) > 1
    input_paths: list[Path | None] = []
    relative_paths: list[Path | None] = []  # within the output directory
    for path in named_paths:
        if path and path.is_dir():
            needs_directory = True
            base_name = resolve_path(path).name if len(named_paths) > 1 else ""
            for file_path in _find_input_files(path, Path(output) if output else None, bool(format_name), plan):
                input_paths.append(file_path)
                relative_paths.append(base_name / file_path.relative_to(path))
        else:
            input_paths.append(path)
            relative_paths.append(path and Path(path.name))

    output_paths = _get_output_paths(relative_paths, output, needs_directory, as_json)
    for input_path, output_path in zip(input_paths, output_paths, strict=True):
        job = Job(input_path, output_path, format_name or (detect_format(input_path) if input_path else None))
        # A file in an unsupported format gets its own, more useful error when it is read.
        if job.format_name or not (input_path and is_known_extension(input_path.suffix)):
            _check_output_format(job, as_json, len(input_paths))
        plan.jobs.append(job)
    return plan
