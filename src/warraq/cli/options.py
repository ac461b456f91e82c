"""Arguments that several subcommands share, and their conversion to typed settings."""

import argparse
from dataclasses import Field, fields
from typing import Any

from ..documents import FORMATS
from ..modeling.task_options import OPTIONS_CLASSES
from .tasks import TaskSettings

MODEL_HELP = "a directory, a Hub repository or a name in the package (default: the package's model for the task)"


def _validate_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError) as error:
        raise argparse.ArgumentTypeError(f"unknown text encoding {name!r}") from error
    return name


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add `--model` and `--encoding` to `parser`.

    Args:
        parser: The parser of one subcommand.
    """
    parser.add_argument("--model", help=MODEL_HELP)
    add_encoding_option(parser)


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    """Add `--encoding` to `parser`.

    Args:
        parser: The parser of one subcommand.
    """
    parser.add_argument(
        "--encoding",
        type=_validate_encoding,
        help="the encoding of input without a byte-order mark (default: the one that it declares, or else utf-8)",
    )


def add_input_options(parser: argparse.ArgumentParser) -> None:
    """Add the model options to `parser`, and those that select the text of an input file."""
    add_model_options(parser)
    parser.add_argument("--format", choices=FORMATS, help="the input format (default: by extension, or else text)")
    parser.add_argument(
        "--field",
        "--column",
        dest="fields",
        action="append",
        default=[],
        metavar="NAME",
        help='a key in JSON, or a column by name or number; may be repeated (default: "text", or else all)',
    )
    parser.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether a table has a header row (default: decided from its content)",
    )
    parser.add_argument(
        "--sheet",
        dest="sheets",
        action="append",
        default=[],
        metavar="NAME",
        help="a sheet of a workbook; may be repeated (default: those that have the columns)",
    )
    parser.add_argument("--any-script", action="store_true", help="accept a file that has no word for this task")


def _get_option_fields(*tasks: str) -> list[Field[Any]]:
    """Return the fields of the tasks' options that have a flag. Each command decides `return_words` itself."""
    options = {option.name: option for task in tasks for option in fields(OPTIONS_CLASSES[task])}
    return [option for name, option in options.items() if name != "return_words"]


def add_task_options(parser: argparse.ArgumentParser, *tasks: str) -> None:
    """Add a flag for each field of the options of some tasks.

    A boolean field becomes `--name` if it is false by default, and `--no-name` if it is true. A field whose default is
    None takes a file.

    Args:
        parser: The parser of a subcommand.
        *tasks: Keys of `OPTIONS_CLASSES`.
    """
    for option in _get_option_fields(*tasks):
        flag = option.name.replace("_", "-")
        description = option.metadata["help"].replace("%", "%%")
        if option.default is True:
            parser.add_argument(f"--no-{flag}", dest=option.name, action="store_false", help=f"do not {description}")
        elif option.default is False:
            parser.add_argument(f"--{flag}", action="store_true", help=description)
        elif option.default is None:
            parser.add_argument(f"--{flag}", metavar="FILE", help=description)
        else:
            parser.add_argument(
                f"--{flag}",
                type=type(option.default),
                choices=option.metadata.get("choices"),
                default=option.default,
                help=f"{description} (default: %(default)s)",
            )


def get_task_settings(arguments: argparse.Namespace, task: str, return_words: bool = False) -> TaskSettings:
    """Collect the settings of a task from a parsed command line.

    Args:
        arguments: The result of a parser with `add_input_options` and `add_task_options`.
        task: A key of `OPTIONS_CLASSES`.
        return_words: Whether results include each word's offsets and alternatives.

    Returns:
        The settings.
    """
    option_fields = _get_option_fields(task)
    options = {option.name: getattr(arguments, option.name) for option in option_fields}
    file_names = [options[option.name] for option in option_fields if option.default is None]
    return TaskSettings(
        task=task,
        model=arguments.model,
        options=options | {"return_words": return_words},
        option_files=tuple(filter(None, file_names)),
        any_script=arguments.any_script,
    )
