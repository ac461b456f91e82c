"""Judeo-Arabic in Arabic script, and medieval Arabic with its vowels."""

from typing import Any

from .api import arabic_readings, diacritize, transliterate
from .bible import find_citations
from .inference.checkpoint import checkpoint_path
from .romanization import romanize
from .search import search_key, to_arabic_regex, to_judeo_arabic

__version__ = "0.5.0"

__all__ = [
    "__version__",
    "arabic_readings",
    "checkpoint_path",
    "diacritize",
    "find_citations",
    "romanize",
    "search_key",
    "to_arabic_regex",
    "to_judeo_arabic",
    "transliterate",
]

_TORCH_EXPORTS = ("DataCollatorForDiacritization", "DataCollatorForTransliteration")


def __getattr__(name: str) -> Any:
    """Import the names that need torch on first use, so that the command and the API start without it."""
    if name not in _TORCH_EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import pipelines

    return getattr(pipelines, name)
