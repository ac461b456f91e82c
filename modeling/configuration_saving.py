"""What configs, models, processors and pipelines share when they are saved, pushed and loaded."""

import json
from collections.abc import Mapping
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard
from transformers.dynamic_module_utils import custom_object_save
from transformers.utils import PushToHubMixin, cached_file
from transformers.utils.hub import create_and_tag_model_card

from .utils_checksums import CHECKSUMS_KEY, verify_checksum

PathName = str | PathLike[str]

# Remote code is loaded through this one module, which imports all the others. transformers caches only what the named
# module imports, so a model that was loaded through its own module could not save the pipeline's code again.
_ENTRY_MODULE = "pipeline_tasks"
_DOWNLOAD_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")
_PUSH_OPTIONS = ("commit_message", "commit_description", "create_pr", "private", "revision", "token")


def get_remote_reference(class_name: str) -> str:
    """Return the value by which `auto_map` or `custom_pipelines` refers to the class `class_name`.

    Args:
        class_name: A class that the entry module exports.

    Returns:
        A reference of the form "module.class".
    """
    return f"{_ENTRY_MODULE}.{class_name}"


def save_remote_code(directory: PathName) -> None:
    """Copy into `directory` the modules that run a model where Warraq is not installed.

    Args:
        directory: The model's directory, which is created if it is missing.
    """
    Path(directory).mkdir(parents=True, exist_ok=True)
    custom_object_save(import_module(f"{__package__}.{_ENTRY_MODULE}").WindowPipeline, directory)


def select_download_options(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return those `keywords` of `from_pretrained` that `transformers.utils.cached_file` also takes.

    Args:
        keywords: The caller's keyword arguments.

    Returns:
        The subset that controls the download.
    """
    return {name: keywords[name] for name in _DOWNLOAD_OPTIONS if name in keywords}


def verify_stored_files(name_or_path: PathName, config_name: str, download_options: Mapping[str, Any]) -> None:
    """Verify the files whose checksums a stored configuration lists, if it exists and lists any.

    Args:
        name_or_path: A directory or a Hub repository.
        config_name: The name of the JSON file that holds the checksums.
        download_options: The result of `select_download_options`.

    Raises:
        ValueError: A file does not match its checksum.
    """
    path = cached_file(name_or_path, config_name, _raise_exceptions_for_missing_entries=False, **download_options)
    checksums = json.loads(Path(path).read_bytes()).get(CHECKSUMS_KEY, {}) if path else {}
    for name, expected in checksums.items():
        verify_checksum(Path(str(cached_file(name_or_path, Path(name).name, **download_options))), expected)


def push_saved_object(saved: PushToHubMixin, directory: PathName, keywords: Mapping[str, Any]) -> None:
    """Do the upload of `save_pretrained(push_to_hub=True)`.

    The base classes upload in the middle of saving, and would miss the files that a subclass adds.

    Args:
        saved: The object that was saved.
        directory: Where it was saved. Its name is the default `repo_id`.
        keywords: The keyword arguments of `save_pretrained`.
    """
    options = {name: keywords[name] for name in _PUSH_OPTIONS if name in keywords}
    saved.push_to_hub(keywords.get("repo_id") or Path(directory).resolve().name, **options)


def write_pipeline_tag(directory: PathName, repo_id: str, task: str, token: str | None) -> None:
    """Name the task in the card that is about to be uploaded, so that `pipeline(model=repo_id)` can infer it.

    Args:
        directory: The files to upload. Without a card there, that of the repository is used, or a new one.
        repo_id: The repository.
        task: The model's task.
        token: The Hub token, or None for the stored one.
    """
    path = Path(directory, "README.md")
    card = ModelCard.load(path) if path.is_file() else create_and_tag_model_card(repo_id, token=token)
    card.data["pipeline_tag"] = task
    card.save(path)
