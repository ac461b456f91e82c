"""The steps before and after a network, which are the same for every backend."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, Generic, TypeVar

from .decoding_confidence import CalibratorFactory
from .decoding_corrections import attach_corrections
from .decoding_results import WindowResult, WordDecoder, join_window_results, render_windows
from .task_options import TaskOptions, TransliterationOptions
from .task_vowels import DiacritizerStream, add_vowels
from .text_quotations import AnnotatorFactory, attach_quotations
from .text_windows import Window
from .utils_arrays import Array, ModelInputs
from .utils_threads import get_thread_count, map_in_threads

WINDOWS_PER_BATCH = 1024
_WORDS_PER_BATCH = 8000  # a larger batch is no faster, and each thread holds one

ModelOutputs = Mapping[str, Array]
Backend = Callable[[ModelInputs], ModelOutputs]
Options = TypeVar("Options", bound=TaskOptions)


def get_backend_thread_count(backend: Backend) -> int:
    """Return how many batches to run at once: several if `backend.uses_one_core`, and one for torch.

    Args:
        backend: The backend that runs the network.

    Returns:
        A thread count of at least 1.
    """
    return get_thread_count() if getattr(backend, "uses_one_core", False) else 1


def validate_texts(texts: object) -> Iterator[list[str]]:
    """Check the type of a caller's input.

    Args:
        texts: A string, or an iterable of strings.

    Yields:
        Each text as a list of one chunk.

    Raises:
        TypeError: An item is not a string, or `texts` is a mapping or a table, whose iteration gives its keys.
    """
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise TypeError(f"expected text as str or a list of str, got {type(texts).__name__}; pass one of its columns")
    is_collection = isinstance(texts, Iterable) and not isinstance(texts, str | bytes)
    for text in texts if is_collection else [texts]:  # type: ignore[attr-defined]
        if not isinstance(text, str):
            raise TypeError(f"expected text as str, got {type(text).__name__}")
        yield [text]


def _batch_windows(windows: Iterable[tuple[int, Window]], batch_size: int) -> Iterator[list[tuple[int, Window]]]:
    """Group indexed windows into batches of at most `batch_size` windows and about `_WORDS_PER_BATCH` words."""
    batch = []
    word_count = 0
    for text_index, window in windows:
        batch.append((text_index, window))
        word_count += len(window.words)
        if word_count >= _WORDS_PER_BATCH or len(batch) >= batch_size:
            yield batch
            batch = []
            word_count = 0
    if batch:
        yield batch


class TaskProcessor(Generic[Options]):
    """Turns text into a network's inputs, and its outputs into text. Each task has a subclass."""

    name: str
    options_class: type[Options]
    confidence_model: CalibratorFactory | None

    def split_windows(self, chunks: Iterable[str]) -> Iterator[Window]:
        """Split one text, given in `chunks` of any size, into at least one window.

        Args:
            chunks: Consecutive parts of the text.

        Returns:
            The windows, in order.
        """
        raise NotImplementedError

    def encode(self, windows: Sequence[Window], options: Options) -> ModelInputs:
        """Return the network's input arrays for `windows`, by the names of the parameters of its `forward`.

        Args:
            windows: The windows of one batch.
            options: The task's options.

        Returns:
            The inputs of one batch.
        """
        raise NotImplementedError

    def create_decoder(self, windows: Sequence[Window], outputs: ModelOutputs, options: Options) -> WordDecoder:
        """Return the decoder of the network's `outputs` for `windows`, which have at least one word.

        Args:
            windows: The windows of one batch.
            outputs: The network's output arrays.
            options: The task's options.

        Returns:
            A decoder that indexes the words of all windows consecutively.
        """
        raise NotImplementedError

    def create_options(self, **keywords: Any) -> Options:
        """Return this task's validated options, from a caller's `keywords`."""
        return self.options_class.from_keywords(**keywords)

    def decode(self, windows: Sequence[Window], outputs: ModelOutputs, options: Options) -> Iterator[WindowResult]:
        """Turn the network's outputs into text.

        Args:
            windows: The windows that were passed to `encode`.
            outputs: The network's output arrays by name, and its inputs, which a confidence model reads. They are not
                read if no window has a word.
            options: The options that were passed to `encode`.

        Returns:
            One result for each window.
        """
        has_words = any(window.words for window in windows)
        decoder = self.create_decoder(windows, outputs, options) if has_words else None
        return render_windows(windows, decoder, options.return_words)

    def run_batch(
        self, backend: Backend, options: Options, batch: list[tuple[int, Window]]
    ) -> list[tuple[int, WindowResult]]:
        """Run a `batch` of windows on `backend`, and return each result with its window's text index.

        Args:
            backend: The backend that runs the network.
            options: The task's options.
            batch: (text index, window) pairs.

        Returns:
            (text index, result) pairs, in the same order.
        """
        text_indices, windows = zip(*batch, strict=True)
        has_words = any(window.words for window in windows)
        inputs = self.encode(windows, options) if has_words else {}
        outputs = {**inputs, **backend(inputs)} if has_words else {}
        return list(zip(text_indices, self.decode(windows, outputs, options), strict=True))

    def stream(
        self,
        texts: Iterable[Iterable[str]],
        backend: Backend,
        options: Options,
        batch_size: int = WINDOWS_PER_BATCH,
        diacritizer: DiacritizerStream | None = None,
        create_annotator: AnnotatorFactory | None = None,
    ) -> Iterator[tuple[int, WindowResult]]:
        """Run texts lazily, batching across them.

        Args:
            texts: Independent texts, each as an iterable of chunks.
            backend: Runs the network on one batch.
            options: The result of `create_options`.
            batch_size: The maximum number of windows in a batch.
            diacritizer: The second model, which `vowels=True` requires.
            create_annotator: The search for Bible quotations, which `citations=True` requires.

        Returns:
            Each window's result in order, with the index of its text. Every text has at least one.
        """
        text_windows = map(self.split_windows, texts)
        if isinstance(options, TransliterationOptions) and options.citations:
            if create_annotator is None:
                raise ValueError(
                    "citations, translate_quotations and edition require the Bible index of the warraq package: "
                    "`pip install warraq`, `import warraq.pipelines`, and load the pipeline without trust_remote_code"
                )
            annotate = create_annotator(options.translate_quotations, options.vowels)
            text_windows = map(partial(attach_quotations, annotate=annotate), text_windows)
        windows: Iterator[tuple[int, Window]] = (
            (index, window) for index, group in enumerate(text_windows) for window in group
        )
        if options.corrections:
            windows = attach_corrections(windows, self.name, options.corrections, options.glossary)
        batches = _batch_windows(windows, batch_size)
        run_batch = partial(self.run_batch, backend, options)
        results = chain.from_iterable(map_in_threads(run_batch, batches, get_backend_thread_count(backend)))
        if isinstance(options, TransliterationOptions) and options.vowels:
            if diacritizer is None:
                raise ValueError("vowels=True requires a diacritizer")
            return add_vowels(results, diacritizer, options)
        return results

    def process_texts(
        self,
        texts: str | Iterable[str],
        backend: Backend,
        options: Options,
        batch_size: int = WINDOWS_PER_BATCH,
        diacritizer: DiacritizerStream | None = None,
        create_annotator: AnnotatorFactory | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Run whole texts lazily.

        Args:
            texts: A string, or an iterable of strings.
            backend: Runs the network on one batch.
            options: The result of `create_options`.
            batch_size: The maximum number of windows in a batch.
            diacritizer: The second model, which `vowels=True` requires.
            create_annotator: The search for Bible quotations, which `citations=True` requires.

        Yields:
            For each text, a dictionary with `text`, and with `words` if `options.return_words` is set.
        """
        results = self.stream(validate_texts(texts), backend, options, batch_size, diacritizer, create_annotator)
        for _, group in groupby(results, key=itemgetter(0)):
            yield join_window_results(map(itemgetter(1), group), options.return_words)
