"""Convert one file, from its input path to its output path."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, tee
from operator import itemgetter
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

import orjson
from tqdm import tqdm

from ..documents import FORMATS, TEXT, Document, Selection, SkippedWords, read_documents, resolve_format
from ..documents.conversion import encode_output, extract_texts
from ..documents.output_files import atomic_write
from ..documents.spans import rewrite_documents
from ..documents.text_files import read_chunks
from ..modeling.decoding_results import WindowResult, shift_word_offsets
from .jobs import Job
from .tasks import Task

_SPOOL_SIZE = 1 << 20
_PROGRESS_DELAY_SECONDS = 1


@dataclass(frozen=True)
class ConversionSettings:
    """How files are read and written.

    Attributes:
        selection: Which text to convert, and where the result goes.
        encoding: The value of `--encoding`.
        as_json: Whether to write JSON with each word's details instead of the input's format.
    """

    selection: Selection
    encoding: str | None = None
    as_json: bool = False


class JobResult(NamedTuple):
    """The outcome of one job.

    Attributes:
        succeeded: Whether the output was written whole.
        message: One line for standard error: the cause of a failure, or the count of unconverted words.
        lacks_line_end: Whether the output ends within a line.
    """

    succeeded: bool
    message: str | None = None
    lacks_line_end: bool = False


def create_progress_bar(show_progress: bool | None, **tqdm_arguments: Any) -> tqdm:
    """Return a progress bar that is shown at once (True), never (False), or once the work takes a second (None).

    Args:
        show_progress: The value of `--progress` or `--no-progress`, or None.
        **tqdm_arguments: Passed to `tqdm`.

    Returns:
        The progress bar.
    """
    delay = 0 if show_progress else _PROGRESS_DELAY_SECONDS
    return tqdm(delay=delay, disable=show_progress is False, **tqdm_arguments)


def _create_file_progress_bar(job: Job, show_progress: bool | None) -> tqdm:
    # A bar would garble text that is written to, or typed at, the same terminal.
    writes_to_terminal = job.output_path is None and sys.stdout.isatty()
    reads_from_terminal = job.input_path is None and sys.stdin.isatty()
    if show_progress is None and (writes_to_terminal or reads_from_terminal):
        show_progress = False
    description = job.input_path.name if job.input_path else None
    byte_count = job.input_path.stat().st_size if job.input_path else 0
    return create_progress_bar(show_progress, desc=description, total=byte_count or None, unit="B", unit_scale=True)


def _format_json(results: Iterable[WindowResult], source: str | None = None) -> Iterator[str]:
    """Yield one line of JSON for a text. Words are written as they arrive, while the text is spooled."""
    with SpooledTemporaryFile(_SPOOL_SIZE, "w+", encoding="utf-8", errors="surrogatepass") as text_file:
        # The opening is withheld, so that a file that fails at once writes nothing.
        opening = '{"words": ['
        separator = ""
        for result in shift_word_offsets(results):
            # `orjson` is faster, but rejects the unpaired surrogates that a text, unlike a word, can hold.
            text_file.write(json.dumps(result.text, ensure_ascii=False)[1:-1])
            if result.words:
                yield opening + separator + orjson.dumps(result.words)[1:-1].decode()
                opening = ""
                separator = ", "
        yield opening + '], "text": "'
        text_file.seek(0)
        while chunk := text_file.read(_SPOOL_SIZE):
            yield chunk
    yield '"}\n' if source is None else f'", "source": {json.dumps(source, ensure_ascii=False)}}}\n'


@dataclass(frozen=True)
class FileConverter:
    """Runs a task on files. It may be shared between threads.

    Attributes:
        task: The model and its options.
        settings: How files are read and written.
    """

    task: Task
    settings: ConversionSettings

    def _convert_plain_text(self, job: Job, progress_bar: tqdm) -> Iterator[str]:
        chunks = read_chunks(job.input_path, self.settings.encoding, progress_bar.update)
        results = map(itemgetter(1), self.task.stream_results([chunks]))
        return _format_json(results) if self.settings.as_json else (result.text for result in results)

    def _run_texts(self, texts: Iterable[str], progress_bar: tqdm | None) -> Iterator[list[WindowResult]]:
        """Yield the results of each text's windows, and advance `progress_bar` by their characters."""
        for _, indexed_results in groupby(self.task.stream_results([text] for text in texts), itemgetter(0)):
            results = []
            for _, result in indexed_results:
                results.append(result)
                if progress_bar is not None:
                    progress_bar.update(result.source_length)
            yield results

    def _convert_documents(self, documents: Iterable[Document], progress_bar: tqdm | None) -> Iterator[str | bytes]:
        def convert_texts(texts: Iterable[str]) -> Iterator[str]:
            for results in self._run_texts(texts, progress_bar):
                yield "".join(result.text for result in results)

        if not self.settings.as_json:
            yield from rewrite_documents(documents, convert_texts)
            return
        sources, texts = tee(extract_texts(documents))
        for results, source in zip(self._run_texts(texts, progress_bar), sources, strict=True):
            yield from _format_json(results, source)

    def _convert(self, job: Job, progress_bar: tqdm, skipped: SkippedWords) -> Iterator[str | bytes]:
        format_name = resolve_format(job.input_path, job.format_name)
        file_format = FORMATS[format_name]
        selection = self.settings.selection
        if selection.new_column and not file_format.is_table:
            raise ValueError("is not a CSV, TSV or .xlsx table, so it cannot take --add-column")
        if format_name == TEXT:
            return self._convert_plain_text(job, progress_bar)

        on_read = progress_bar.update if file_format.is_streamed else None
        documents = read_documents(job.input_path, format_name, self.settings.encoding, selection, on_read, skipped)
        if file_format.is_streamed:
            return self._convert_documents(documents, None)
        # The whole file is parsed before the model runs, so progress is measured in characters of text.
        all_documents = list(documents)
        progress_bar.total = sum(len(text) for document in all_documents for text in document.texts)
        progress_bar.unit = "char"
        return self._convert_documents(all_documents, progress_bar)

    def is_output_current(self, job: Job) -> bool:
        """Return whether the output file of `job` already holds exactly what the job would write.

        Args:
            job: A job that has an output path.

        Returns:
            True if the job would change nothing.
        """
        assert job.output_path
        try:
            chunks = self._convert(job, create_progress_bar(False), SkippedWords(self.task.word_pattern))
            with job.output_path.open("rb") as file:
                return all(file.read(len(block)) == block for block in map(encode_output, chunks)) and not file.read(1)
        except (OSError, ValueError):
            return False

    def run_job(self, job: Job, show_progress: bool | None = False) -> JobResult:
        """Convert one file. An error in that file is returned, so that the other files can still be converted.

        Args:
            job: The input and the output.
            show_progress: See `create_progress_bar`.

        Returns:
            The outcome.
        """
        skipped = SkippedWords(self.task.word_pattern)
        last_byte = b"\n"
        try:
            with _create_file_progress_bar(job, show_progress) as progress_bar:
                chunks = self._convert(job, progress_bar, skipped)
                with atomic_write(job.output_path, [job.input_path]) as file:
                    for block in map(encode_output, chunks):
                        file.write(block)
                        last_byte = block[-1:] or last_byte
        except BrokenPipeError:
            raise
        except OSError as error:
            return JobResult(False, f"{error.filename or job.input_name}: {error.strerror or error}")
        except ValueError as error:
            details = skipped.format_message()
            return JobResult(False, f"{job.input_name}: {error}" + (f" ({details})" if details else ""))
        message = skipped.format_message()
        return JobResult(True, message and f"{job.input_name}: {message}", last_byte != b"\n")
