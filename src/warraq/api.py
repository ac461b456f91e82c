"""The Python API."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

from .inference.checkpoint import ModelName
from .inference.runner import load_runner
from .modeling.task_options import DiacritizationOptions, TaskOptions, TransliterationOptions
from .modeling.utils_formats import DIACRITIZATION, TRANSLITERATION
from .search import rank_readings

Texts = TypeVar("Texts", str, list[str])
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS_PLACEHOLDER = "**options: The task's options."


def _document_options(options_class: type[TaskOptions]) -> Callable[[Function], Function]:
    """Replace `**options` by the fields of `options_class` in a function's signature and docstring."""
    options = [option for option in fields(options_class) if option.name != "return_words"]

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        for option in options:
            parameters.append(inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=option.default))
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        descriptions = "\n    ".join(f"{option.name}: {option.metadata['help']}." for option in options)
        function.__doc__ = (inspect.getdoc(function) or "").replace(_OPTIONS_PLACEHOLDER, descriptions)
        return function

    return decorate


def _convert_texts(task: str, model: ModelName, text: Texts, options: dict[str, Any]) -> Texts:
    if "return_words" in options:
        raise TypeError("return_words is an option of the pipeline; this function returns only text")
    texts = [result["text"] for result in load_runner(model, task)(text, **options)]
    return texts[0] if isinstance(text, str) else texts


@_document_options(TransliterationOptions)
def transliterate(text: Texts, *, model: ModelName = None, **options: Any) -> Texts:
    """Write the Judeo-Arabic words of a text in Arabic script, and keep everything else in place.

    Args:
        text: A string of any length, or a list of strings, which are read independently.
        model: A directory or a Hub repository. The default is the transliterator in the package.
        **options: The task's options.

    Returns:
        A string for a string, and otherwise a list of strings.
    """
    return _convert_texts(TRANSLITERATION, model, text, options)


@_document_options(DiacritizationOptions)
def diacritize(text: Texts, *, model: ModelName = None, **options: Any) -> Texts:
    """Add vowels, sukun and shadda to the Arabic words of a text. Every input character is kept, in order.

    Args:
        text: A string of any length, or a list of strings, which are read independently.
        model: A directory, a Hub repository, or the name of a model in the package. The default is "diacritizer".
        **options: The task's options.

    Returns:
        A string for a string, and otherwise a list of strings.
    """
    return _convert_texts(DIACRITIZATION, model, text, options)


def arabic_readings(query: str, count: int = 5, *, model: ModelName = None, marks: bool = False) -> list[str]:
    """Rank the Arabic readings of a Judeo-Arabic word or phrase.

    Args:
        query: One word or a few.
        count: The maximum number of readings. An unambiguous word has fewer.
        model: A directory or a Hub repository. The default is the transliterator in the package.
        marks: Whether readings that differ only in shadda or tanwin count as different.

    Returns:
        The readings, best first.
    """
    if count < 1:
        raise ValueError(f"count must be at least 1, got {count}")
    [result] = load_runner(model, TRANSLITERATION)([query], keep_hebrew=False, marks=marks, return_words=True)
    return rank_readings(query, result["words"], count)
