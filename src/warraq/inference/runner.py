"""Load a checkpoint and run it on ONNX Runtime, without importing torch or transformers."""

import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load_file

from ..bible.notes import create_annotator
from ..documents.glossaries import load_glossary
from ..modeling.decoding_confidence import CONFIDENCE_KEY
from ..modeling.decoding_diacritics import DEFAULT_COUNT_BONUS
from ..modeling.decoding_results import WindowResult
from ..modeling.lexicon_arabic import ArabicLexicon
from ..modeling.lexicon_hebrew import HebrewLexicon
from ..modeling.lexicon_tables import LEXICON_FILE
from ..modeling.task_base import Backend, TaskProcessor
from ..modeling.task_diacritization import DiacritizationTask
from ..modeling.task_options import TaskOptions
from ..modeling.task_transliteration import TransliterationTask
from ..modeling.utils_arrays import Alphabet, Array
from ..modeling.utils_checksums import CHECKSUMS_KEY, verify_checksums
from ..modeling.utils_formats import DIACRITIZATION, TASKS, TRANSLITERATION, check_format, check_task
from .checkpoint import ModelName, resolve_checkpoint

_MAX_CACHED_RUNNERS = 4
# What the readers of JSON and safetensors files raise for a missing, truncated or corrupt file.
_LOAD_ERRORS = (OSError, ValueError, KeyError, SafetensorError)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _load_alphabet(directory: Path) -> Alphabet:
    return Alphabet(_read_json(directory / "tokenizer.json")["model"]["vocab"])


def _load_processor(directory: Path, task: str) -> TaskProcessor[Any]:
    config = _read_json(directory / "processor_config.json")
    verify_checksums(directory, config.get(CHECKSUMS_KEY))
    alphabet = _load_alphabet(directory)
    if task == TRANSLITERATION:
        target_alphabet = _load_alphabet(directory / "target_tokenizer")
        lexicon = HebrewLexicon.load(directory / LEXICON_FILE) if config["has_lexicon"] else None
        return TransliterationTask(
            alphabet,
            target_alphabet,
            lexicon,
            config["chunk_size"],
            config["num_ctc_beams"],
            config.get("adaptation"),
            config.get(CONFIDENCE_KEY),
        )
    arabic_lexicon = ArabicLexicon.load(directory / LEXICON_FILE) if config["has_lexicon"] else None
    count_bonus = config.get("count_bonus", DEFAULT_COUNT_BONUS)
    return DiacritizationTask(alphabet, arabic_lexicon, config["chunk_words"], config.get(CONFIDENCE_KEY), count_bonus)


def _load_weights(path: Path) -> dict[str, Array]:
    # NumPy knows bfloat16 only through ml_dtypes, which onnx imports, and does not count it as a floating-point type.
    return {
        name: array if array.dtype.kind == "f" else array.astype("float32") for name, array in load_file(path).items()
    }


def _load_backend(directory: Path, config: dict[str, Any]) -> Backend:
    # Imported here, so that the lexicon is decompressed meanwhile.
    from .backends import create_onnx_backend

    verify_checksums(directory, config.get(CHECKSUMS_KEY))
    return create_onnx_backend(config, _load_weights(directory / "model.safetensors"))


class Runner:
    """A loaded checkpoint. It can be called from several threads.

    Args:
        directory: The checkpoint's directory.
        task: The task that the model must perform, or None for either.

    Attributes:
        task: The model's task.
        processor: The steps before and after the network.
        backend: Runs the network on one batch.

    Raises:
        ValueError: The directory holds no intact model for `task`.
    """

    def __init__(self, directory: Path, task: str | None = None) -> None:
        try:
            config = _read_json(directory / "config.json")
            self.task = task or TASKS[config["model_type"]]
            check_task(config["model_type"], self.task)
            check_format(config["format_version"])
            with ThreadPoolExecutor(1) as pool:
                processor = pool.submit(_load_processor, directory, self.task)
                self.backend = _load_backend(directory, config)
                self.processor = processor.result()
        except _LOAD_ERRORS as error:
            raise ValueError(f"cannot load the model in {directory}: {error}") from error

    def _create_options(self, options: dict[str, Any]) -> TaskOptions:
        return self.processor.create_options(**options | {"glossary": load_glossary(options.get("glossary"))})

    def __call__(self, texts: str | Iterable[str], /, **options: Any) -> list[dict[str, Any]]:
        """Convert whole texts.

        Args:
            texts: A string, or an iterable of strings.
            **options: Fields of the task's class in `task_options`.

        Returns:
            For each text, a dictionary with `text`, and with `words` if `return_words` is set.
        """
        task_options = self._create_options(options)
        return list(
            self.processor.process_texts(
                texts,
                self.backend,
                task_options,
                diacritizer=stream_default_diacritizer,
                create_annotator=create_annotator,
            )
        )

    def stream(self, texts: Iterable[Iterable[str]], /, **options: Any) -> Iterator[tuple[int, WindowResult]]:
        """Convert texts of any length in bounded memory.

        Args:
            texts: Independent texts, each as an iterable of chunks.
            **options: Fields of the task's class in `task_options`.

        Returns:
            Each window's result in order, with the index of its text.
        """
        task_options = self._create_options(options)
        return self.processor.stream(
            texts, self.backend, task_options, diacritizer=stream_default_diacritizer, create_annotator=create_annotator
        )


# Resolving a repository sends a request to the Hub, so it is done once.
_resolve_checkpoint_once: Callable[..., Path] = lru_cache(maxsize=8)(resolve_checkpoint)


@lru_cache(maxsize=_MAX_CACHED_RUNNERS)
def _load_cached_runner(directory: Path, task: str, modification_times: tuple[int, ...]) -> Runner:
    """`modification_times` is part of the cache key, so that an overwritten checkpoint is loaded again."""
    return Runner(directory, task)


def load_runner(model: ModelName, task: str) -> Runner:
    """Load a model, or reuse it if it is among the last few that were loaded.

    Args:
        model: Anything that `resolve_checkpoint` accepts.
        task: The task that the model must perform.

    Returns:
        The model's runner.
    """
    if model is not None and Path(model).is_dir():
        directory = Path(model).resolve()
        modification_times = tuple(path.stat().st_mtime_ns for path in sorted(directory.iterdir()))
        return _load_cached_runner(directory, task, modification_times)
    return _load_cached_runner(_resolve_checkpoint_once(model, task), task, ())


def stream_default_diacritizer(texts: Iterable[Iterable[str]], /, **options: Any) -> Iterator[tuple[int, WindowResult]]:
    """Call `Runner.stream` of the default diacritizer, which is loaded on first use. `vowels=True` uses this."""
    return load_runner(None, DIACRITIZATION).stream(texts, **options)
