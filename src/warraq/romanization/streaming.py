"""Romanize the results of a model while they stream."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from ..modeling.decoding_results import WindowResult
from .rendering import romanize_vocalised_text

# No rule looks across punctuation, so the text up to it can be romanized alone.
_UP_TO_LAST_PUNCTUATION = re.compile(r".*[.,;:!?،؛؟]\s", re.DOTALL)
# A longer text without punctuation is cut at the end of a window.
_MAX_PENDING_LENGTH = 1 << 16


def romanize_results(
    results: Iterable[tuple[int, WindowResult]], scheme: str, case_endings: bool
) -> Iterator[tuple[int, WindowResult]]:
    """Romanize vocalised results.

    Args:
        results: Each window's result, with the index of its text.
        scheme: A key of `SCHEMES`.
        case_endings: Whether to write the case endings of nouns and adjectives.

    Yields:
        Results whose texts join to the romanized text. The end of one window may move to the next result.
    """
    for text_index, indexed_results in groupby(results, itemgetter(0)):
        pending = ""
        for _, result in indexed_results:
            pending += result.text
            match = _UP_TO_LAST_PUNCTUATION.match(pending)
            length = match.end() if match else 0
            if len(pending) - length > _MAX_PENDING_LENGTH:
                length = len(pending)
            yield text_index, result._replace(text=romanize_vocalised_text(pending[:length], scheme, case_endings))
            pending = pending[length:]
        yield text_index, result._replace(text=romanize_vocalised_text(pending, scheme, case_endings), source_length=0)
