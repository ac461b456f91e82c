"""`warraq review`: write the editor, with a file's result, as one offline page."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from ..documents import Selection, read_documents, resolve_format
from ..documents.output_files import atomic_write, check_output_extension, check_output_paths
from ..inference.checkpoint import resolve_checkpoint
from ..inference.runner import Runner
from ..modeling.text_corrections import load_corrections
from ..modeling.utils_formats import DIACRITIZATION, TRANSLITERATION
from .options import add_input_options, add_task_options, get_task_settings
from .tasks import Task

_PROGRESS_DELAY_SECONDS = 1


def run(arguments: argparse.Namespace) -> int:
    """Write the page that `arguments` describe, and return the exit status.

    Args:
        arguments: The parsed command line.

    Returns:
        The exit status of the process.
    """
    # The template engine would slow the start of every other command.
    from ..review import ReviewDataBuilder, describe_skipped_words, detect_task, read_review_source, render_page
    from ..review.format_1 import create_offset_migration

    input_path = Path(arguments.file)
    output_path = Path(arguments.output)
    option_paths = [Path(name) for name in (arguments.glossary, arguments.corrections) if name]
    check_output_extension(output_path, allowed=(".html", ".htm"))
    check_output_paths([input_path, *option_paths], [output_path])
    selection = Selection(
        fields=arguments.fields,
        keep_hebrew=arguments.keep_hebrew and arguments.task != DIACRITIZATION,
        has_header=arguments.header,
        sheets=arguments.sheets,
    )
    content = input_path.read_bytes()
    try:
        documents = list(
            read_documents(content, resolve_format(input_path, arguments.format), arguments.encoding, selection)
        )
    except ValueError as error:
        raise ValueError(f"{input_path}: {error}") from error
    source = read_review_source(documents)

    task_name = arguments.task
    if not task_name and arguments.model:
        task_name = Runner(resolve_checkpoint(arguments.model, TRANSLITERATION)).task
    settings = get_task_settings(arguments, task_name or detect_task(source.texts), return_words=True)
    # Corrections enter the page as decisions, not as the model's result, so that its exports include them.
    load_corrections(arguments.corrections)
    task = Task(replace(settings, options={**settings.options, "corrections": None}))
    options = task.runner.processor.create_options(**task.options)
    builder = ReviewDataBuilder(input_path.name, source, task.name, options)
    total = sum(map(len, source.texts))
    with tqdm(desc=input_path.name, total=total, unit="char", unit_scale=True, delay=_PROGRESS_DELAY_SECONDS) as bar:
        try:
            for text_index, result in task.stream_results([text] for text in source.texts):
                builder.add_result(text_index, result)
                bar.update(result.source_length)
        except ValueError as error:
            raise ValueError(f"{input_path}: {error}") from error
    migration = create_offset_migration(
        content, input_path.name, source.text, task.name, arguments.format, arguments.encoding, arguments.fields
    )
    data = builder.build(find_citations=arguments.citations or arguments.edition, migration=migration)
    if arguments.corrections:
        data["corrections"] = json.dumps(json.loads(Path(arguments.corrections).read_bytes()))
    with atomic_write(output_path, [input_path]) as file:
        file.write(render_page(data))

    if message := describe_skipped_words(documents, task.name):
        print(f"warraq: {input_path}: {message}", file=sys.stderr)
    return 0


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    """Add the `review` subcommand to `subparsers`.

    Args:
        subparsers: The subcommands of the `warraq` parser.
    """
    parser = subparsers.add_parser("review", help="write an offline page in which to check and correct a result")
    parser.set_defaults(run=run)
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("-o", "--output", metavar="PAGE", required=True, help="the HTML file to write")
    parser.add_argument(
        "--task", choices=[TRANSLITERATION, DIACRITIZATION], help="(default: that of --model, or else by the script)"
    )
    add_input_options(parser)
    add_task_options(parser, TRANSLITERATION, DIACRITIZATION)
