"""A task with the model and options that a command line gives it."""

import gc
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..documents.glossaries import load_glossary
from ..inference.checkpoint import resolve_checkpoint
from ..inference.runner import Runner
from ..modeling.decoding_results import WindowResult
from ..modeling.text_arabic import ARABIC_WORD
from ..modeling.text_hebrew import HEBREW_WORD
from ..modeling.utils_formats import DIACRITIZATION, TRANSLITERATION

_LETTER = re.compile(r"[^\W\d_]")
_GC_THRESHOLD = 200_000

IndexedResults = Iterator[tuple[int, WindowResult]]


def reduce_garbage_collection() -> None:
    """Collect less often in this process. The default rescans the word caches, and a run creates few cycles."""
    gc.set_threshold(_GC_THRESHOLD)


class _TaskInput(NamedTuple):
    script: str
    word_pattern: re.Pattern[str]
    command: str


_TASK_INPUTS = {
    TRANSLITERATION: _TaskInput("Hebrew", HEBREW_WORD, "transliterate"),
    DIACRITIZATION: _TaskInput("Arabic", ARABIC_WORD, "diacritize"),
}


@dataclass(frozen=True)
class TaskSettings:
    """What a command line says about a task.

    Attributes:
        task: "transliteration" or "diacritization".
        model: A directory, a Hub repository or a name in the package. None is the task's default model.
        options: Keyword arguments for the task's options class.
        option_files: The files that `options` name, which no output may replace.
        any_script: Whether to accept a file that has letters but no word in the task's script.
        postprocess: Applied to the results of each file. Worker processes receive it, so it must be picklable.
    """

    task: str
    model: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    option_files: tuple[str, ...] = ()
    any_script: bool = False
    postprocess: Callable[[IndexedResults], IndexedResults] | None = None


class Task:
    """A loaded model, with validated options.

    Args:
        settings: The task, its model and its options.

    Attributes:
        name: The name of the task.
        options: `settings.options`, with the glossary loaded.
        checkpoint: The model's local directory.
        runner: Runs the model.
        word_pattern: Matches a word in the script that the task reads.
    """

    def __init__(self, settings: TaskSettings) -> None:
        self.settings = settings
        self.name = settings.task
        self.options = {**settings.options, "glossary": load_glossary(settings.options.get("glossary"))}
        self.checkpoint = resolve_checkpoint(settings.model, self.name)
        self.runner = Runner(self.checkpoint, self.name)
        self.word_pattern = _TASK_INPUTS[self.name].word_pattern
        # An invalid option is reported once, and not as an error of each file.
        self.runner.processor.create_options(**self.options)

    def _check_script(self, texts: Iterable[Iterable[str]]) -> Iterator[Iterator[str]]:
        """Yield `texts`, then raise `ValueError` if they had letters but no word that this task reads."""
        accepted_tasks = {self.name, DIACRITIZATION} if self.options.get("vowels") else {self.name}
        matching_tasks: set[str] = set()
        has_letters = False

        def inspect_chunks(chunks: Iterable[str]) -> Iterator[str]:
            nonlocal has_letters
            for chunk in chunks:
                if matching_tasks.isdisjoint(accepted_tasks) and _LETTER.search(chunk):
                    has_letters = True
                    for task, task_input in _TASK_INPUTS.items():
                        if task_input.word_pattern.search(chunk):
                            matching_tasks.add(task)
                yield chunk

        yield from map(inspect_chunks, texts)
        if has_letters and matching_tasks.isdisjoint(accepted_tasks):
            advice = "".join(f"use `warraq {_TASK_INPUTS[task].command}`, or " for task in matching_tasks)
            script = _TASK_INPUTS[self.name].script
            raise ValueError(f"has no text in {script} script; {advice}pass it through with --any-script")

    def stream_results(self, texts: Iterable[Iterable[str]]) -> Iterator[tuple[int, WindowResult]]:
        """Run the task on the texts of one file.

        Args:
            texts: Each text as a sequence of chunks.

        Returns:
            The result of each window, with the index of its text.
        """
        results = self.runner.stream(texts if self.settings.any_script else self._check_script(texts), **self.options)
        return self.settings.postprocess(results) if self.settings.postprocess else results
