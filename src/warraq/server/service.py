"""The models that the server has loaded, and the work that it does with them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from fastapi import HTTPException
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from ..documents import FORMATS, Document, Selection, read_documents, resolve_format
from ..documents.conversion import encode_output
from ..documents.glossaries import parse_glossary
from ..documents.spans import rewrite_documents
from ..inference.checkpoint import ModelName, resolve_checkpoint
from ..inference.runner import Runner, load_runner
from ..modeling.task_options import OPTIONS_CLASSES
from ..modeling.text_corrections import load_corrections
from ..modeling.utils_formats import DIACRITIZATION, TRANSLITERATION
from ..review import ReviewSource, detect_task, has_task_words, read_review_source
from ..review.format_1 import OffsetMigration, create_offset_migration, migrate_corrections
from ..romanization import TRANSLITERATION_OPTIONS as ROMANIZATION_OPTIONS
from ..romanization import romanize_vocalised_text
from .scheduling import Scheduler
from .schemas import FILE_OPTIONS_SCHEMAS, FileRequest

_SCRIPT_NAMES = {TRANSLITERATION: "Hebrew", DIACRITIZATION: "Arabic"}


@contextmanager
def translate_errors(prefix: str = "") -> Iterator[None]:
    """Turn the package's errors into responses: 422 for bad input, after `prefix`, and 503 for missing data.

    Args:
        prefix: The text to put before the error's message.
    """
    try:
        yield
    except ValueError as error:
        raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, f"{prefix}{error}") from error
    except OSError as error:
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, str(error)) from error


@dataclass(frozen=True)
class FileJob:
    """An uploaded file that has been parsed, with its validated settings.

    Attributes:
        filename: Its name, without any directory.
        documents: Its parts.
        source: Their texts.
        task: The task to run.
        options: Keyword arguments for the task's runner.
        romanization: The scheme in which to romanize the result, or None.
        migration: How the offsets of format-1 corrections map to `source`, if they differ and were requested.
    """

    filename: str
    documents: list[Document]
    source: ReviewSource
    task: str
    options: dict[str, Any]
    romanization: str | None
    migration: OffsetMigration | None = None


def _parse_options(request: FileRequest) -> dict[str, Any]:
    try:
        return FILE_OPTIONS_SCHEMAS[request.task].model_validate_json(request.options).model_dump()
    except ValidationError as error:
        details = [item | {"loc": ("body", "options", *item["loc"])} for item in error.errors()]
        raise RequestValidationError(details) from error


def _read_upload(request: FileRequest, content: bytes, filename: str, keep_hebrew: bool) -> list[Document]:
    format_name = resolve_format(Path(filename), request.format)
    if request.add_column and not FORMATS[format_name].is_table:
        raise ValueError(f"is not a table, so it cannot take add_column={request.add_column!r}")
    if request.field and not FORMATS[format_name].has_fields:
        raise ValueError(f"has no fields or columns, so it cannot take field={request.field[0]!r}")
    try:
        "a".encode(request.encoding or "utf-8")
    except LookupError as error:
        raise ValueError(f"encoding={request.encoding!r} is not a known text encoding") from error
    selection = Selection(
        request.field, request.add_column, keep_hebrew, has_header=request.header, sheets=request.sheet
    )
    return list(read_documents(content, format_name, request.encoding, selection))


def prepare_file_job(request: FileRequest, for_editor: bool = False) -> FileJob:
    """Parse the uploads of `request` and validate its settings, or raise an exception for status 422.

    Args:
        request: The form.
        for_editor: Whether the result goes to the editor, which may hold format-1 corrections for the file.

    Returns:
        The job.
    """
    content = request.file.file.read()
    filename = Path(request.file.filename or "text.txt").name
    all_options = _parse_options(request)
    keep_hebrew = request.task != DIACRITIZATION and all_options["keep_hebrew"]
    with translate_errors(f"{filename}: "):
        documents = _read_upload(request, content, filename, keep_hebrew)
        source = read_review_source(documents)
        task = request.task or detect_task(source.texts)
        if not has_task_words(source.texts, task):
            raise ValueError(f"has no text in {_SCRIPT_NAMES[task] if request.task else 'Hebrew or Arabic'} script")

    options = {option.name: all_options[option.name] for option in OPTIONS_CLASSES[task].get_task_fields()}
    if request.romanization and task == TRANSLITERATION:
        options |= ROMANIZATION_OPTIONS
    with translate_errors():
        if request.glossary:
            options["glossary"] = parse_glossary(request.glossary.file.read(), request.glossary.filename or "glossary")
        corrections = load_corrections(request.corrections.file.read()) if request.corrections else None
        migration = None
        if for_editor or (corrections and corrections.version == 1):
            migration = create_offset_migration(
                content, filename, source.text, task, request.format, request.encoding, request.field
            )
        if corrections:
            options["corrections"] = migrate_corrections(corrections, migration, source.text, task)
        OPTIONS_CLASSES[task].from_keywords(**options)
    return FileJob(filename, documents, source, task, options, request.romanization, migration)


class Service:
    """The server's models, which are loaded at start-up.

    Args:
        models: At most one model for each task, to use instead of the default.

    Attributes:
        runners: The runner of each task.
        scheduler: Runs their calls.
    """

    def __init__(self, models: Sequence[ModelName]) -> None:
        self.runners: dict[str, Runner] = {}
        for model in models:
            runner = Runner(resolve_checkpoint(model, TRANSLITERATION))
            if self.runners.setdefault(runner.task, runner) is not runner:
                raise ValueError(f"model={str(model)!r} is a second model for {runner.task}")
        for task in OPTIONS_CLASSES.keys() - self.runners.keys():
            self.runners[task] = load_runner(None, task)
        self.scheduler = Scheduler()

    def romanize(self, texts: list[str], scheme: str, case_endings: bool, **options: Any) -> list[dict[str, Any]]:
        """Return the result of `warraq.romanize` for each of `texts`, in the form that a pipeline returns.

        Args:
            texts: The source texts.
            scheme: The name of the romanization scheme.
            case_endings: Whether to write case endings.
            **options: Further options of transliteration.

        Returns:
            A dictionary with `text` for each text.
        """
        results = self.runners[TRANSLITERATION](texts, **ROMANIZATION_OPTIONS, **options)
        return [{"text": romanize_vocalised_text(result["text"], scheme, case_endings)} for result in results]

    def convert_file(self, job: FileJob) -> bytes:
        """Return the file of `job`, converted, in its own format.

        Args:
            job: A result of `prepare_file_job`.

        Yields:
            The bytes of the converted file.
        """

        def convert_texts(texts: Iterable[str]) -> Iterator[str]:
            results = self.runners[job.task].stream(([text] for text in texts), **job.options)
            for _, group in groupby(results, itemgetter(0)):
                text = "".join(result.text for _, result in group)
                yield romanize_vocalised_text(text, job.romanization, False) if job.romanization else text

        with translate_errors(f"{job.filename}: "):
            return b"".join(map(encode_output, rewrite_documents(job.documents, convert_texts)))
