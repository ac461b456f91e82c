"""`warraq transliterate` and `warraq diacritize`."""

import argparse
import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from ..documents import FORMATS, TEXT, Selection, read_documents
from ..documents.formats import WORKBOOK_FORMATS
from ..documents.output_files import check_output_paths
from ..modeling.task_base import get_backend_thread_count
from ..modeling.text_corrections import load_corrections
from ..modeling.utils_formats import DIACRITIZATION, TRANSLITERATION
from ..modeling.utils_threads import map_in_threads
from .file_converter import ConversionSettings, FileConverter, JobResult, create_progress_bar
from .jobs import Job, Plan, plan_jobs, resolve_path
from .options import add_input_options, add_task_options, get_task_settings
from .tasks import Task, TaskSettings

# A file below this size is about one batch, so it cannot use several threads by itself.
_SMALL_FILE_BYTES = 100_000


def _print_message(message: str) -> None:
    # Unlike `print`, this does not break a progress bar.
    tqdm.write(f"warraq: {message}", file=sys.stderr)


def _check_options_apply(jobs: Sequence[Job], arguments: argparse.Namespace) -> None:
    if jobs and arguments.fields and not any(FORMATS[job.format_name or TEXT].has_fields for job in jobs):
        raise ValueError(f"{jobs[0].input_name}: has no fields or columns to select; if it should, name its --format")
    if jobs and arguments.sheets and not any(job.format_name in WORKBOOK_FORMATS for job in jobs):
        raise ValueError(f"{jobs[0].input_name}: is not a workbook, so it cannot take --sheet")
    if len(jobs) > 1 and getattr(arguments, "corrections", None):
        raise ValueError(f"--corrections belongs to one file, and there are {len(jobs)} inputs")
    if len(jobs) > 1 and arguments.jobs > 1 and jobs[0].output_path is None:
        raise ValueError(f"--jobs {arguments.jobs} needs -o with a directory")


def _check_shadowed_files(plan: Plan, converter: FileConverter) -> None:
    """Protect the files in an output directory that is inside an input directory, since they may be sources."""
    unrelated_paths = set(plan.shadowed_paths)
    for job in plan.jobs:
        if unrelated_paths and job.output_path and resolve_path(job.output_path) in unrelated_paths:
            if not converter.is_output_current(job):
                raise ValueError(
                    f"{job.output_path} is in an input directory, and would be overwritten; "
                    "give -o a path outside the input, or delete the file if it is an earlier result"
                )
            unrelated_paths.remove(resolve_path(job.output_path))
    if unrelated_paths:
        plan.warnings.append(
            f"left out {len(unrelated_paths):,} that are in the output directory, such as {min(unrelated_paths)}"
        )


def _migrate_corrections(
    settings: TaskSettings, job: Job, arguments: argparse.Namespace, selection: Selection
) -> TaskSettings:
    """Return `settings` with any format-1 corrections mapped to the current text of the input file."""
    corrections = load_corrections(settings.options.get("corrections"))
    path = job.input_path
    if not (corrections and corrections.version == 1 and path and path.is_file()):
        return settings
    # The template engine would slow the start of every other run.
    from ..review import read_review_source
    from ..review.format_1 import create_offset_migration, migrate_corrections

    try:
        text = read_review_source(read_documents(path, job.format_name, arguments.encoding, selection)).text
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    migration = create_offset_migration(
        path.read_bytes(), path.name, text, settings.task, arguments.format, arguments.encoding, arguments.fields
    )
    corrections = migrate_corrections(corrections, migration, text, settings.task)
    return replace(settings, options={**settings.options, "corrections": corrections})


def _get_file_size(job: Job) -> int | None:
    """Return the size of the input, or None unless the job reads a regular file and writes a file."""
    if job.input_path and job.output_path and job.input_path.is_file():
        return job.input_path.stat().st_size
    return None


def _run_jobs(
    converter: FileConverter, jobs: Sequence[Job], process_count: int, show_progress: bool | None
) -> Generator[JobResult, None, None]:
    """Yield the result of each job: first those that run concurrently, then the others in order."""
    sizes = {job: size for job in jobs if len(jobs) > 1 and (size := _get_file_size(job)) is not None}
    if process_count > 1 and sizes:
        # Importing `multiprocessing` would slow the start of every other run.
        from .process_pool import run_jobs_in_processes

        concurrent_jobs = list(sizes)
        results = run_jobs_in_processes(converter, concurrent_jobs, min(process_count, len(sizes)))
    else:
        concurrent_jobs = [job for job, size in sizes.items() if size < _SMALL_FILE_BYTES]
        thread_count = get_backend_thread_count(converter.task.runner.backend)
        results = map_in_threads(converter.run_job, concurrent_jobs, thread_count)
    if concurrent_jobs:
        yield from create_progress_bar(show_progress, iterable=results, total=len(concurrent_jobs), unit="file")

    finished_jobs = set(concurrent_jobs)
    for job in jobs:
        if job not in finished_jobs:
            result = converter.run_job(job, show_progress)
            # The last word of one file must not join the first word of the next.
            if job.output_path is None and job is not jobs[-1] and result.lacks_line_end:
                sys.stdout.buffer.write(b"\n")
            yield result


def run_conversion(arguments: argparse.Namespace) -> int:
    """Convert the files that a command line names.

    Args:
        arguments: The parsed command line.

    Returns:
        The exit status: 1 if any file or directory failed, and otherwise 0.
    """
    return convert_files(arguments, get_task_settings(arguments, arguments.task, return_words=arguments.json))


def convert_files(arguments: argparse.Namespace, task_settings: TaskSettings) -> int:
    """Run a task on the files that a command line names.

    Args:
        arguments: The result of a parser with `add_conversion_options`, and with `json`.
        task_settings: The task, its model and its options.

    Returns:
        The exit status: 1 if any file or directory failed, and otherwise 0.
    """
    plan = plan_jobs(arguments.files, arguments.output, arguments.format, arguments.json)
    _check_options_apply(plan.jobs, arguments)
    input_paths = [*(job.input_path for job in plan.jobs), *map(Path, task_settings.option_files)]
    check_output_paths(input_paths, [job.output_path for job in plan.jobs])

    selection = Selection(
        fields=arguments.fields,
        new_column=arguments.add_column,
        keep_hebrew=task_settings.options.get("keep_hebrew", False),
        has_header=arguments.header,
        sheets=arguments.sheets,
    )
    if len(plan.jobs) == 1:
        task_settings = _migrate_corrections(task_settings, plan.jobs[0], arguments, selection)
    converter = FileConverter(Task(task_settings), ConversionSettings(selection, arguments.encoding, arguments.json))
    _check_shadowed_files(plan, converter)
    for message in [*plan.warnings, *plan.errors]:
        _print_message(message)

    has_failures = bool(plan.errors)
    with closing(_run_jobs(converter, plan.jobs, arguments.jobs, arguments.progress)) as results:
        for result in results:
            has_failures |= not result.succeeded
            if result.message:
                _print_message(result.message)
    return int(has_failures)


def _parse_process_count(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"must be a positive integer, got {value!r}")
    return int(value)


def add_conversion_options(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that name the files to convert, and say how they are read and written.

    Args:
        parser: The parser of one subcommand.
    """
    parser.add_argument("files", nargs="*", metavar="FILE", help="files or directories (default, or -: standard input)")
    parser.add_argument(
        "-o", "--output", metavar="PATH", help="a file, or a directory for several files (default: standard output)"
    )
    add_input_options(parser)
    parser.add_argument("--add-column", metavar="NAME", help="put the result in a new column, and keep the source")
    parser.add_argument(
        "-j",
        "--jobs",
        type=_parse_process_count,
        default=1,
        metavar="N",
        help="convert several files in N processes (default: one process, on up to four cores)",
    )
    parser.add_argument(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="show a progress bar on standard error (default: when the work takes over a second)",
    )


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    """Add the `transliterate` and `diacritize` subcommands to `subparsers`.

    Args:
        subparsers: The subcommands of the `warraq` parser.
    """
    for name, task, description in (
        ("transliterate", TRANSLITERATION, "write Judeo-Arabic text in Arabic script"),
        ("diacritize", DIACRITIZATION, "add vowels to Arabic text"),
    ):
        parser = subparsers.add_parser(name, help=description)
        parser.set_defaults(run=run_conversion, task=task)
        add_conversion_options(parser)
        parser.add_argument("--json", action="store_true", help="write JSON with each word's offsets and alternatives")
        add_task_options(parser, task)
