"""Resolve a model name to the directory of its checkpoint."""

from os import PathLike
from pathlib import Path

from ..modeling.utils_formats import DIACRITIZATION, TRANSLITERATION

_CHECKPOINTS_DIRECTORY = Path(__file__).parents[1] / "checkpoints"
_DEFAULT_MODELS = {TRANSLITERATION: "transliterator", DIACRITIZATION: "diacritizer"}

ModelName = str | PathLike[str] | None


def list_packaged_models() -> list[str]:
    """Return the names of the models in the package."""
    return sorted(path.parent.name for path in _CHECKPOINTS_DIRECTORY.glob("*/config.json"))


def checkpoint_path(name: str) -> str:
    """Locate a model in the package, for `pipeline(task, model=...)` or `from_pretrained`.

    Args:
        name: The model's name, such as "transliterator", "diacritizer" or "lstm-attention".

    Returns:
        The path of its directory.
    """
    names = list_packaged_models()
    if name not in names:
        raise ValueError(f"the package has no model called {name!r}; choose from {', '.join(names)}")
    return str(_CHECKPOINTS_DIRECTORY / name)


def resolve_checkpoint(model: ModelName, task: str) -> Path:
    """Find a checkpoint, and download it if it is on the Hub.

    Args:
        model: A directory, the name of a model in the package, a Hub repository, or None for the default.
        task: The task whose default model None stands for.

    Returns:
        A local directory.

    Raises:
        FileNotFoundError: `model` is none of these.
    """
    if model is None:
        return _CHECKPOINTS_DIRECTORY / _DEFAULT_MODELS[task]
    if Path(model).is_dir():
        return Path(model)
    if model in list_packaged_models():
        return _CHECKPOINTS_DIRECTORY / model
    # A mistyped local path must not be sent to the Hub.
    is_repository_id = isinstance(model, str) and model.count("/") == 1 and not model.startswith(("/", ".", "~"))
    if not is_repository_id or Path(model).parent.is_dir():
        raise FileNotFoundError(f"there is no model directory {model}")

    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(str(model), allow_patterns=["*.json", "*.safetensors", "*.npz"]))
    except (OSError, ValueError) as error:
        raise FileNotFoundError(f"{model} is neither a directory nor a model that the Hub could supply") from error
