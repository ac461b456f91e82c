"""Train a model from a recipe.

python train.py recipes/transliterator.toml
accelerate launch train.py recipes/transliterator.toml

Run the same command again to resume.
"""

import argparse
import logging
import sys
from pathlib import Path

logger = logging.getLogger("warraq")


def parse_arguments(argv: list[str] | None) -> argparse.Namespace:
    """Parse `argv`, or the command line if it is None.

    Args:
        argv: The arguments, without the program's name.

    Returns:
        The parsed options.
    """
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recipe", type=Path, help="a TOML file; see docs/training.md")
    parser.add_argument("-o", "--output", type=Path, help="the output directory (default: runs/RECIPE)")
    parser.add_argument("--reduced", action="store_true", help="use the recipe's smaller settings, for a CPU")
    parser.add_argument(
        "--minutes", type=float, default=float("inf"), help="save a checkpoint and stop after this time"
    )
    parser.add_argument("--push-to-hub", metavar="USER/REPO", help="publish every checkpoint, and then the model")
    parser.add_argument("--public", action="store_true", help="make that repository public")
    return parser.parse_args(argv)


def main(argv: list[str] | None = None) -> None:
    """Run the training command with `argv`, or with the command line if it is None."""
    arguments = parse_arguments(argv)
    logging.basicConfig(format="%(message)s")
    logger.setLevel(logging.INFO)

    # Imported here so that --help does not wait for torch.
    from warraq.training.checkpoint_pusher import CheckpointPusher
    from warraq.training.recipe import read_recipe
    from warraq.training.run import train

    output_directory = arguments.output or Path("runs", arguments.recipe.stem)
    try:
        recipe = read_recipe(arguments.recipe, arguments.reduced)
        pusher = CheckpointPusher(arguments.push_to_hub, arguments.public) if arguments.push_to_hub else None
        checkpoint_hook = pusher.push_checkpoint if pusher else None
        model_directory = train(recipe, output_directory, arguments.minutes, checkpoint_hook)
        if pusher and model_directory:
            pusher.push_final_model(model_directory)
    except (OSError, ValueError) as error:
        sys.exit(f"train.py: {error}")
    if model_directory:
        logger.info("The model is in %s", model_directory)
    else:
        logger.info("Stopped at the time limit. Run the same command to resume.")


if __name__ == "__main__":
    main()
