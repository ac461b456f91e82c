"""`warraq align`: pair the words of a text and its edition."""

import argparse
import json
import sys
from pathlib import Path

from ..documents.output_files import atomic_write, check_output_extension, check_output_paths
from ..inference.runner import load_runner
from ..modeling.text_arabic import ARABIC_WORD
from ..modeling.text_hebrew import HEBREW_WORD
from ..modeling.utils_formats import TRANSLITERATION
from .gold_options import read_gold_text
from .options import add_model_options


def run_align(arguments: argparse.Namespace) -> int:
    """Run the command with its parsed `arguments`, and return the exit status.

    Args:
        arguments: The parsed command line.

    Returns:
        The exit status of the process.
    """
    # This imports `datasets`, which would slow the start of every other command.
    from ..alignment import align_texts

    input_paths = [arguments.source, arguments.target]
    if arguments.output:
        check_output_paths(input_paths, [arguments.output])
        check_output_extension(arguments.output, (".jsonl", ".json"))
    source = read_gold_text(arguments.source, arguments.encoding, HEBREW_WORD)
    target = read_gold_text(arguments.target, arguments.encoding, ARABIC_WORD)
    alignment = align_texts([(source, target)], load_runner(arguments.model, TRANSLITERATION))
    with atomic_write(arguments.output, input_paths) as file:
        file.writelines(f"{json.dumps(row, ensure_ascii=False)}\n".encode() for row in alignment.rows)
    print(alignment, file=sys.stderr)
    return 0


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    """Add the command to `subparsers`.

    Args:
        subparsers: The subcommands of the `warraq` parser.
    """
    parser = subparsers.add_parser("align", help="pair the words of a Judeo-Arabic text with an Arabic-script edition")
    parser.set_defaults(run=run_align)
    parser.add_argument("source", type=Path, metavar="JA", help="a file in Judeo-Arabic")
    parser.add_argument("target", type=Path, metavar="AR", help="a file with the edition")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="JSON Lines (default: standard output)")
    add_model_options(parser)
