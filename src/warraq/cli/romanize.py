"""`warraq romanize`."""

import argparse
from functools import partial

from ..modeling.utils_formats import TRANSLITERATION
from ..romanization import DEFAULT_SCHEME, SCHEMES, TRANSLITERATION_OPTIONS
from ..romanization.streaming import romanize_results
from .convert import add_conversion_options, convert_files
from .tasks import TaskSettings


def run_romanization(arguments: argparse.Namespace) -> int:
    """Romanize the files that a command line names.

    Args:
        arguments: The parsed command line.

    Returns:
        The exit status: 1 if any file or directory failed, and otherwise 0.
    """
    settings = TaskSettings(
        task=TRANSLITERATION,
        model=arguments.model,
        options={**TRANSLITERATION_OPTIONS, "glossary": arguments.glossary},
        option_files=(arguments.glossary,) if arguments.glossary else (),
        any_script=arguments.any_script,
        postprocess=partial(romanize_results, scheme=arguments.scheme, case_endings=arguments.case_endings),
    )
    return convert_files(arguments, settings)


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    """Add the `romanize` subcommand to `subparsers`.

    Args:
        subparsers: The subcommands of the `warraq` parser.
    """
    parser = subparsers.add_parser("romanize", help="write Judeo-Arabic or Arabic text in Latin letters")
    parser.set_defaults(run=run_romanization, json=False)
    add_conversion_options(parser)
    parser.add_argument("--scheme", choices=SCHEMES, default=DEFAULT_SCHEME, help="the scheme (default: %(default)s)")
    parser.add_argument("--case-endings", action="store_true", help="write the case endings of nouns and adjectives")
    parser.add_argument("--glossary", metavar="FILE", help="two columns of words and your readings or vocalisations")
