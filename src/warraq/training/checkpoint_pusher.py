"""Publish a run's checkpoints during training. Trainer's own pushes would omit the remote code and the card."""

import logging
from pathlib import Path

import torch
from accelerate import PartialState

from ..hub.models import publish_model
from ..hub.repository import Repository

logger = logging.getLogger(__name__)


class CheckpointPusher:
    """Publishes models to one Hub repository.

    Args:
        repo_id: The repository, as "user/name".
        public: Whether anyone can read it.
    """

    def __init__(self, repo_id: str, public: bool) -> None:
        self.repository = Repository(repo_id, "model", public)

    def push_checkpoint(self, directory: Path) -> None:
        """Publish the checkpoint in `directory` as a commit. A failure is logged, and does not stop training.

        Args:
            directory: The checkpoint's model directory.
        """
        try:
            # Loading the checkpoint must not advance the random generator that training uses.
            with torch.random.fork_rng(devices=[]):
                publish_model(directory, self.repository, f"Publish {directory.parent.name}, {directory.name}")
        except ValueError as error:
            logger.warning("Could not publish %s; training continues: %s", directory, error)

    def push_final_model(self, directory: Path) -> None:
        """Publish the finished model in `directory`, from the main process only.

        Args:
            directory: The finished model's directory.
        """
        if PartialState().is_main_process:
            publish_model(directory, self.repository)
