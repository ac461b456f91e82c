"""A model's repository: its files, the code that runs it where Warraq is not installed, and its card."""

from pathlib import Path
from tempfile import TemporaryDirectory

from transformers import AutoModel, AutoProcessor

from .. import pipelines  # noqa: F401  (registers the Auto classes)
from ..inference.export import export_model
from ..inference.provenance import Provenance
from ..modeling.utils_formats import TASKS
from .cards import build_model_card
from .repository import Repository, validate_repository_name

# The kinds of file that an earlier model may have left in a repository.
_MODEL_FILE_PATTERNS = ["*.json", "*.npz", "*.py", "*.safetensors"]


def write_model_repository(model_directory: Path, repo_id: str, directory: Path) -> None:
    """Write the files of a model repository.

    Args:
        model_directory: The model. It is loaded and saved again, so no other file in that directory is published.
        repo_id: The repository's name, for the card.
        directory: The output directory.
    """
    validate_repository_name(repo_id)
    model = AutoModel.from_pretrained(model_directory)
    processor = AutoProcessor.from_pretrained(model_directory)
    export_model(model, processor, directory)
    provenance = Provenance.read(model_directory)
    provenance.write(directory)
    card = build_model_card(repo_id, TASKS[model.config.model_type], processor.has_lexicon, provenance)
    card.save(directory / "README.md")


def publish_model(model_directory: Path, repository: Repository, message: str = "Publish the model") -> None:
    """Upload a model in one commit, which also removes the files of an earlier model.

    Args:
        model_directory: The model.
        repository: The destination.
        message: The commit message.
    """
    with TemporaryDirectory() as directory:
        write_model_repository(model_directory, repository.name, Path(directory))
        repository.upload(Path(directory), message, _MODEL_FILE_PATTERNS)
