"""`warraq finetune`: adapt a model to a user's text."""

import argparse
import logging
import sys

from .gold_options import GoldFiles, add_gold_options
from .options import add_model_options


def run_finetune(arguments: argparse.Namespace) -> int:
    """Run the command with its parsed `arguments`, and return the exit status.

    Args:
        arguments: The parsed command line.

    Returns:
        The exit status of the process.
    """
    records = GoldFiles.from_arguments(arguments).load_records(arguments.split)

    # These import torch, which would slow the start of every other command.
    from accelerate import PartialState

    from ..finetuning import finetune

    logger = logging.getLogger("warraq.finetuning")
    handler = logging.StreamHandler(sys.stderr)
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        result = finetune(
            records, arguments.output, model=arguments.model, passes=arguments.passes, force=arguments.force
        )
    finally:
        logger.removeHandler(handler)
    if PartialState().is_main_process:
        print(result)
        print(f"The model is in {arguments.output}", file=sys.stderr)
    return 0


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    """Add the command to `subparsers`.

    Args:
        subparsers: The subcommands of the `warraq` parser.
    """
    parser = subparsers.add_parser("finetune", help="adapt a model to a new author or edition")
    parser.set_defaults(run=run_finetune)
    add_gold_options(parser)
    parser.add_argument("--split", default="train", help="the dataset's split (default: train)")
    parser.add_argument("-o", "--output", metavar="DIRECTORY", required=True, help="a new or empty directory")
    parser.add_argument("--passes", type=float, help="the number of epochs of gradient training (default: 8)")
    parser.add_argument("--force", action="store_true", help="keep the trained weights even if they show no gain")
    add_model_options(parser)
