"""The entry point of the `warraq` command."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from . import align, convert, evaluate, finetune, publish, review, romanize, serve
from .signals import SIGNAL_STATUS_OFFSET, exit_on_termination
from .tasks import reduce_garbage_collection

# Each has `add_parser(subparsers)`, which sets the default `run` to a function from arguments to an exit status.
_COMMAND_MODULES = (convert, romanize, serve, review, align, finetune, publish, evaluate)
_SIGPIPE = 13  # Windows has no `signal.SIGPIPE`.


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of the command line, with every subcommand."""
    parser = argparse.ArgumentParser(prog="warraq", description="Transliterate Judeo-Arabic, and vocalise Arabic.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _COMMAND_MODULES:
        module.add_parser(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. Invalid input gives one line on standard error instead of a traceback.

    Args:
        argv: The arguments, without the program's name. None means those of the process.

    Returns:
        The exit status.
    """
    reduce_garbage_collection()
    arguments = build_parser().parse_args(argv)
    try:
        with exit_on_termination():
            return arguments.run(arguments)
    except BrokenPipeError:
        # The consumer closed the pipe. Without this, the flush at exit would raise the error again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return SIGNAL_STATUS_OFFSET + _SIGPIPE
    except KeyboardInterrupt:
        return SIGNAL_STATUS_OFFSET + signal.SIGINT
    except (OSError, ValueError) as error:
        message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        print(f"warraq: {message}", file=sys.stderr)
        return 1
