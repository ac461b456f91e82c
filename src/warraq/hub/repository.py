"""A repository on the Hub, with errors that say what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id


def validate_repository_name(name: str) -> None:
    """Raise `ValueError` unless `name` is a repository name that the Hub accepts.

    Args:
        name: The name that the user gave.
    """
    message = f"invalid repository name {name!r}; expected USER/REPO, with only letters, digits, '-', '_' and '.'"
    try:
        validate_repo_id(name)
    except HFValidationError as error:
        raise ValueError(message) from error
    # The library's pattern accepts a final line break.
    if not name.isprintable():
        raise ValueError(message)


@contextmanager
def _translate_hub_errors(name: str) -> Iterator[None]:
    try:
        yield
    # The client lets the errors of its HTTP library through, and wraps those of an upload.
    except Exception as error:
        cause = error if hasattr(error, "response") else error.__cause__ or error
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise ValueError(
                f"the Hub refused to write to {name} ({status}): your token needs write access to it"
            ) from error
        raise ValueError(f"could not publish to {name}: {' '.join(str(cause).split())}") from error


class Repository:
    """A repository that the user can write to. The constructor creates it and checks that, before any long work.

    Args:
        name: "USER/REPO".
        repo_type: "model" or "dataset".
        public: Make a new repository public, and allow an existing one to be.

    Attributes:
        name: The repository's full name.
        files: The paths that it had when it was opened.

    Raises:
        ValueError: The name is invalid, there is no token with write access, or the repository is unexpectedly public.
    """

    def __init__(self, name: str, repo_type: str, public: bool) -> None:
        validate_repository_name(name)
        if not get_token():
            raise ValueError("publishing needs a Hugging Face token: run `hf auth login`, or set HF_TOKEN")
        self.api = HfApi()
        self.repo_type = repo_type
        with _translate_hub_errors(name):
            self.url = self.api.create_repo(name, repo_type=repo_type, private=not public, exist_ok=True)
            self.name = self.url.repo_id
            # `create_repo` ignores a refusal if the repository exists and can be read.
            self.api.auth_check(self.name, repo_type=repo_type, write=True)
            info = self.api.model_info(self.name) if repo_type == "model" else self.api.dataset_info(self.name)
        self.is_public = not info.private
        self.files = [file.rfilename for file in info.siblings or ()]
        if self.is_public and not public:
            raise ValueError(f"{self.name} exists and is public; to publish there, pass --public")

    def upload(self, directory: Path, message: str, delete_patterns: list[str]) -> None:
        """Make one commit.

        Args:
            directory: The files to add or replace.
            message: The commit message.
            delete_patterns: Remove the repository's other files that match any of these.
        """
        with _translate_hub_errors(self.name):
            self.api.upload_folder(
                repo_id=self.name,
                repo_type=self.repo_type,
                folder_path=directory,
                commit_message=message,
                delete_patterns=delete_patterns,
            )

    def __str__(self) -> str:
        return f"{self.url} ({'public' if self.is_public else 'private'})"
